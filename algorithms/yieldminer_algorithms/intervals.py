"""Estimates with 95% intervals that allow for units of a lot sharing their fate."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from yieldminer_algorithms.arrays import Floats, Ints


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def t_quantile(freedom: float) -> float:
    return float(stdtrit(max(freedom, 1), 0.975))


def clustered_variance(influence: Floats, lots: Ints) -> tuple[float, int]:
    """The variance of a sum of centred per-unit terms, and the number of lots that it rests on."""
    count = int(np.count_nonzero(np.bincount(lots)))
    return float((np.bincount(lots, influence) ** 2).sum()) * count / max(count - 1, 1), count


def mean_of(values: Floats, lots: Ints) -> Estimate:
    """Never narrower than it would be for independent units. For 0/1 values it is Wilson's interval."""
    size, mean = len(values), float(values.mean())
    variance, count = clustered_variance((values - mean) / size, lots)
    independent = float(values.var()) / size
    quantile = t_quantile((count if count > 1 else size) - 1)
    if not ((values == 0) | (values == 1)).all():
        margin = quantile * math.sqrt(max(variance, independent))
        return Estimate(mean, mean - margin, mean + margin)
    pull = quantile**2 * (max(variance / independent, 1) if independent else 1) / size
    margin = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
    return Estimate(
        mean, max((mean + pull / 2 - margin) / (1 + pull), 0), min((mean + pull / 2 + margin) / (1 + pull), 1)
    )
