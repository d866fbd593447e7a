"""The candidate models that one set of units gives."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.classifiers.features import Features, features_of
from yieldminer_algorithms.classifiers.forms import Linear
from yieldminer_algorithms.classifiers.logistic import ridge_logistic
from yieldminer_algorithms.classifiers.model import Classifier
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.rare.path import l1_path, penalties_for
from yieldminer_algorithms.rare.result import RareOptions, Screening
from yieldminer_algorithms.rare.screen import screen

_REFITS = 12
_RIDGE = 0.02
"""Keeps a refit finite when the grades separate."""


@dataclass(frozen=True, eq=False)
class Family:
    """The penalised models, from the sparsest on; then the first one, two, ... terms to enter, refitted."""

    features: Features
    coefs: Floats
    """Models by terms, and then the intercept."""
    penalties: Floats
    """For a refit, the penalty at which its last term entered."""
    steps: int
    """How many of the models are penalised."""
    screening: Screening
    stand_ins: dict[str, list[str]]

    @property
    def sizes(self) -> Ints:
        return np.asarray(np.count_nonzero(self.coefs[:, :-1], axis=1))

    def terms(self, dataset: Dataset) -> Floats:
        return self.features.read(self.features.readings(dataset))

    def log_odds(self, X: Floats, models: Ints | slice = slice(None)) -> Floats:
        """Models by units."""
        return np.asarray(self.coefs[models, :-1] @ X + self.coefs[models, -1:])

    def like(self, other: "Family") -> Ints:
        """The models here that correspond to another family's: at the same step of the path, or of the same size."""
        refits = self.steps + np.arange(len(other.coefs) - other.steps)
        return np.append(np.minimum(np.arange(other.steps), self.steps - 1), np.minimum(refits, len(self.coefs) - 1))

    def classifier(self, model: int, threshold: float, shift: float) -> Classifier:
        used = np.flatnonzero(self.coefs[model, :-1])
        form = Linear(self.coefs[model, used].tolist(), float(self.coefs[model, -1]) + shift)
        return Classifier(self.features.keep(used), form, threshold + shift)


def family_of(dataset: Dataset, options: RareOptions, penalties: Floats | None = None) -> Family:
    """Scaling, screening and fitting all see these units alone."""
    published, is_bad = options.method == "paper", dataset.units.outcome.is_bad
    features, X = features_of(dataset, limited=not published)
    screened = screen(dataset, features, X, options.screen or ("relieff" if published else "correlation"), options)
    X = X[screened.kept]
    if penalties is None:
        penalties = penalties_for(X, is_bad, options.penalties, 1e-4 if published else 1e-3)
    path = l1_path(X, is_bad, penalties, options.max_terms)
    entry = (path[:, :-1] != 0).argmax(axis=0)
    used = np.flatnonzero(path[:, :-1].any(axis=0))
    used = used[np.lexsort((-np.abs(path[entry[used], used]), entry[used]))]
    refits = _refits(X[used], is_bad, 0 if published else min(_REFITS, options.max_terms, len(used)))
    stand_ins = {
        features.label(term): [features.label(copy) for copy in screened.copies.get(term, [])]
        for term in screened.kept[used].tolist()
    }
    return Family(
        features.keep(screened.kept[used]),
        np.vstack([path[:, np.append(used, -1)], refits]),
        np.append(penalties[: len(path)], penalties[entry[used[: len(refits)]]]),
        len(path),
        screened.summary,
        stand_ins,
    )


def _refits(X: Floats, is_bad: Flags, count: int) -> Floats:
    """The penalty that keeps idle terms out also shrinks the useful ones, which then tempts idle ones back in."""
    coefs, last = np.zeros((count, len(X) + 1)), None
    for size in range(1, count + 1):
        last = ridge_logistic(X[:size], is_bad, _RIDGE, None if last is None else np.insert(last, -1, 0))
        coefs[size - 1, :size], coefs[size - 1, -1] = last[:-1], last[-1]
    return coefs
