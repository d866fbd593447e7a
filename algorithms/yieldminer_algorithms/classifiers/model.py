"""A trained classifier as a `Scorer`."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.classifiers.features import Features
from yieldminer_algorithms.classifiers.forms import Form, evaluate
from yieldminer_algorithms.data import Dataset, Parameter

_TILE_CELLS = 1_000_000


@dataclass(frozen=True)
class Classifier:
    features: Features
    form: Form
    threshold: float

    @property
    def parameters(self) -> list[Parameter]:
        return self.features.parameters

    def score(self, values: Floats) -> Floats:
        return evaluate(self.form, self.features.read(values))

    def score_dataset(self, dataset: Dataset) -> Floats:
        return self.score(self.features.readings(dataset))

    def contributions(self, values: Floats) -> Floats:
        """The mean of what a reading adds to an average unit, and what this unit would lose by an average reading.

        Either alone is blind to something: the first to causes that need two readings, the second to a unit with two
        causes. For a linear form both are the weight times the term.
        """
        X, count = self.features.read(values), len(values)
        own = self.features.owners[:, None] == np.arange(count)
        nothing = np.zeros((len(X), 1), dtype=bool)
        shown = np.hstack([own, nothing, ~own, ~nothing])
        raised, step = np.empty(values.shape), max(1, _TILE_CELLS // max(shown.size, 1))
        for start in range(0, X.shape[1], step):
            variants = shown[:, :, None] * X[:, None, start : start + step]
            flat = variants.reshape(len(X), shown.shape[1] * variants.shape[2])
            alone, without = evaluate(self.form, flat).reshape(2, count + 1, -1)
            raised[:, start : start + step] = (alone[:-1] - alone[-1] + without[-1] - without[:-1]) / 2
        return raised
