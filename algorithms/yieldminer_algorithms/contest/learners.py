"""The classifiers and their grids. A learner fits its whole grid at once, and shares work between the settings."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np
from sklearn.svm import SVC, LinearSVC

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.classifiers.forms import Form, Linear, Polynomial, Radial, multiplied, squared_distances
from yieldminer_algorithms.classifiers.logistic import ridge_logistic
from yieldminer_algorithms.contest.network import network
from yieldminer_algorithms.contest.result import Name
from yieldminer_algorithms.contest.trees import boosted, forest, pruned_trees
from yieldminer_algorithms.data.sampling import balanced_rows

_MOST_PRODUCTS = 120
_SVM_UNITS = 1_500

Grid = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Learner:
    method: Callable[[Floats, Flags, Grid, int], Iterable[Form]]
    grid: Grid
    """Simpler settings come first, and win ties."""

    @property
    def settings(self) -> list[dict[str, float]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def fit(self, X: Floats, is_bad: Flags, seed: int) -> list[Form]:
        """A form for each of `settings`. X is terms by units."""
        return list(self.method(X, is_bad, self.grid, seed))

    def only(self, setting: dict[str, float]) -> "Learner":
        return Learner(self.method, {name: (value,) for name, value in setting.items()})


def _tree(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterable[Form]:
    return pruned_trees(X, is_bad, grid.get("complexity", [0]))


def _boosting(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterator[Form]:
    for depth in grid["depth"]:
        yield from boosted(X, is_bad, int(depth), [int(stage) for stage in grid["trees"]])


def _forest(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterable[Form]:
    return [forest(X, is_bad, share, seed) for share in grid["share of terms"]]


def _network(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterable[Form]:
    return [network(X, is_bad, int(width), decay, seed) for width, decay in product(grid["width"], grid["decay"])]


def _radial_svm(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterator[Form]:
    rows = balanced_rows(is_bad.astype(np.int64), _SVM_UNITS, seed)
    points = X.T[rows]
    distances = squared_distances(points, points.T)
    for gamma in grid["gamma × terms"]:
        similarities = np.exp(-gamma / len(X) * distances)
        for C in grid["C"]:
            fitted = SVC(C=C, kernel="precomputed", class_weight="balanced").fit(similarities, is_bad[rows])
            centres, heights = points[fitted.support_].tolist(), fitted.dual_coef_[0].tolist()
            yield Radial(centres, heights, gamma / len(X), float(fitted.intercept_[0]))


def _linear_svm(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterator[Form]:
    for C in grid["C"]:
        fitted = LinearSVC(C=C, dual=False, class_weight="balanced").fit(X.T, is_bad)
        yield Linear(fitted.coef_[0].tolist(), float(fitted.intercept_[0]))


def _logistic(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterator[Form]:
    for degree in map(int, grid["degree"]):
        products = [[*terms, *[-1] * (degree - len(terms))] for terms in _products(len(X), degree)]
        design, coefs = multiplied(X, np.array(products)), None
        for ridge in grid["ridge"]:
            coefs = ridge_logistic(design, is_bad, ridge, coefs)
            yield Polynomial(products, coefs[:-1].tolist(), float(coefs[-1]))


def _products(count: int, degree: int) -> Iterator[tuple[int, ...]]:
    """Every product of up to `degree` terms; where a length has too many, only the powers."""
    for length in range(1, degree + 1):
        few = math.comb(count + length - 1, length) <= _MOST_PRODUCTS
        yield from combinations_with_replacement(range(count), length) if few else ((t,) * length for t in range(count))


def _qda(X: Floats, is_bad: Flags, grid: Grid, seed: int) -> Iterator[Form]:
    """Covariances are shrunk towards the identity, so a grade with no spread in some direction does no harm."""
    upper, identity = np.triu_indices(len(X) + 1), np.eye(len(X))
    products = np.where(np.transpose(upper) == len(X), -1, np.transpose(upper)).tolist()
    for shrinkage in grid["shrinkage"]:
        # The log-odds are a quadratic form in the terms and a final 1.
        square, constant = np.zeros((len(X) + 1, len(X) + 1)), 0.0
        for sign, own in ((1, X[:, is_bad]), (-1, X[:, ~is_bad])):
            covariance = (1 - shrinkage) * np.cov(own, bias=True) + shrinkage * identity
            centring = np.column_stack([identity, -own.mean(axis=1)])
            square -= sign * centring.T @ np.linalg.solve(covariance, centring) / 2
            constant += sign * (math.log(own.shape[1]) - float(np.linalg.slogdet(covariance)[1]) / 2)
        yield Polynomial(products, (square[upper] * np.where(upper[0] == upper[1], 1, 2)).tolist(), constant)


LEARNERS: dict[Name, Learner] = {
    "tree": Learner(_tree, {}),
    "pruned_tree": Learner(_tree, {"complexity": (0.1, 0.03, 0.01, 0.003, 0.001)}),
    "boosting": Learner(_boosting, {"depth": (2, 4), "trees": (30, 80, 200)}),
    "network": Learner(_network, {"width": (3, 8), "decay": (3, 0.1)}),
    "forest": Learner(_forest, {"share of terms": (0.2, 0.5)}),
    "radial_svm": Learner(_radial_svm, {"gamma × terms": (0.25, 1), "C": (0.3, 5, 100)}),
    "linear_svm": Learner(_linear_svm, {"C": (0.01, 1)}),
    "logistic": Learner(_logistic, {"degree": (1, 2, 3), "ridge": (10, 0.1)}),
    "qda": Learner(_qda, {"shrinkage": (0.5, 0.1, 0.01)}),
}
