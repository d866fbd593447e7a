"""The hierarchy of support vector machines, as a scikit-learn estimator."""

from collections.abc import Sequence
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, scale
from sklearn.svm import SVC
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.chart_patterns.features import LEAST_READINGS, WindowFits
from yieldminer_algorithms.chart_patterns.generator import generate
from yieldminer_algorithms.errors import InputError

KERNELS = ("linear", "poly", "rbf")
PAPER_C = 1.2
_FOLDS = 4


class ChartPatternClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names the pattern in each row, which is a window of readings. The labels may be anything.

    Two classes that mirror each other, such as a rising and a falling trend, form a family. One SVM per family tells it
    from the rest, and one per pair tells the direction: six for the usual six patterns. `families_` lists them, pairs
    first, and `machines_` holds the families' SVMs and then the pairs'.

    `features` is "shape" (fits of a line, a step and a sinusoid) or "raw". `kernel` is one of linear, poly and rbf, or
    a list with one for each SVM. With `C=None`, C and the RBF width are chosen by cross-validation.
    """

    def __init__(self, features: str = "shape", kernel: str | Sequence[str] = "rbf", C: float | None = 10.0) -> None:
        self.features = features
        self.kernel = kernel
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        if self.features not in ("shape", "raw"):
            raise InputError(f"features must be 'shape' or 'raw', not {self.features!r}.")
        if self.C is not None:
            check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y holds one class only ({self.classes_[0]}); at least two are needed.")
        self.level_ = float(np.median(X))
        shapes = self.features == "shape" and X.shape[1] >= LEAST_READINGS
        self.noise_ = float(np.median(WindowFits(X - self.level_).noise)) if shapes else None
        self._families = _families(X - self.level_, codes)
        self.families_ = [tuple(self.classes_[family].tolist()) for family in self._families]
        tasks = self._tasks(X, codes)
        kernels = [self.kernel] * len(tasks) if isinstance(self.kernel, str) else list(self.kernel)
        if len(kernels) != len(tasks) or not set(kernels) <= set(KERNELS):
            raise InputError(f"kernel must be linear, poly or rbf, or a list of {len(tasks)} of them.")
        self.machines_ = [_machine(kernel, self.C, *task) for kernel, task in zip(kernels, tasks, strict=True)]
        return self

    def predict(self, X: Any) -> Any:
        check_is_fitted(self, "machines_")
        whole, signed = self._inputs(validate_data(self, X, dtype=np.float64, reset=False))
        count = len(self._families)
        family = np.argmax([machine.decision_function(whole) for machine in self.machines_[:count]], axis=0)
        codes = np.array([members[0] for members in self._families])[family]
        for place, machine in enumerate(self.machines_[count:]):
            codes[(family == place) & machine.predict(signed)] = self._families[place][1]
        return self.classes_[codes]

    def accuracies(self, X: Any, y: Any) -> list[float]:
        """Each SVM's accuracy on its own two-class task, as the paper reports them."""
        tasks = self._tasks(validate_data(self, X, dtype=np.float64, reset=False), np.searchsorted(self.classes_, y))
        return [float(machine.score(*task)) for machine, task in zip(self.machines_, tasks, strict=True)]

    def _inputs(self, X: Floats) -> tuple[Floats, Floats]:
        """What the families' SVMs read, and what the pairs' do."""
        if self.noise_ is None:
            return X, X
        folded, signed = WindowFits(X - self.level_).features(self.noise_)
        # With no pair to tell it, the direction must be seen at the first level.
        return folded if len(self._families[0]) == 2 else np.hstack([folded, signed]), signed

    def _tasks(self, X: Floats, codes: Ints) -> list[tuple[Floats, Flags]]:
        whole, signed = self._inputs(X)
        members = [np.isin(codes, family) for family in self._families]
        pairs = [(rows, family[1]) for rows, family in zip(members, self._families, strict=True) if len(family) == 2]
        return [(whole, rows) for rows in members] + [(signed[rows], codes[rows] == last) for rows, last in pairs]


def _families(windows: Floats, codes: Ints) -> list[list[int]]:
    """Classes pair up when their mean windows nearly cancel. The pairs come first, the steepest leading."""
    sizes = np.bincount(codes)
    groups = [windows[codes == code] for code in range(len(sizes))]
    means = np.array([group.mean(axis=0) for group in groups])
    length = (means**2).sum(axis=1)
    clear = length > 3 * np.array([group.var(axis=0).sum() for group in groups]) / sizes
    sums = length + length[:, None] + 2 * means @ means.T
    other = sums.argmin(axis=1)
    pairs = [
        [code, int(other[code])]
        for code in np.argsort(-length - length[other], kind="stable").tolist()
        if code < other[code] and other[other[code]] == code and clear[code] and len(sizes) > 2
        if sums[code, other[code]] < length[code] / 2
    ]
    return pairs + [[code] for code in range(len(sizes)) if not any(code in pair for pair in pairs)]


def _machine(kernel: str, C: float | None, X: Floats, y: Flags) -> SVC:
    machine = SVC(kernel=kernel, C=C or 1, coef0=1)
    if C is not None or (folds := min(_FOLDS, y.sum(), (~y).sum())) < 2:
        return machine.fit(X, y)
    widths = [1, 0.25, 4, 16, 64, 256] if kernel == "rbf" else [1]
    grid = {"C": [10, 1], "gamma": [factor / (X.shape[1] * X.var() or 1) for factor in widths]}
    return GridSearchCV(machine, grid, cv=int(folds)).fit(X, y).best_estimator_


@cache
def ready_model(seed: int = 0) -> Pipeline:
    """Names windows of 60 readings in any unit and at any level. It is trained on the spot, on generated windows."""
    standardise = FunctionTransformer(scale, kw_args={"axis": 1})
    return make_pipeline(standardise, ChartPatternClassifier()).fit(*generate(300, seed, varied=True))
