"""Fitted score functions as plain values. Each maps terms by units to a score per unit; higher is worse."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats


@dataclass(frozen=True)
class Linear:
    weights: list[float]
    intercept: float

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(np.array(self.weights) @ X + self.intercept)


Form = Linear
