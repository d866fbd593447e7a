"""The mean and standard deviation of a subgroup's spread, in sigmas, for normal readings."""

import math
from functools import cache

import numpy as np
from scipy.special import ndtr

D2 = 1.128
"""The mean range of two."""


@cache
def range_moments(size: int) -> tuple[float, float]:
    """d2 and d3 by Tippett's integrals. d2 has the three decimals of the tables, so that limits match other tools'."""
    step = 0.025
    below = ndtr(np.arange(-8, 8, step))
    low, high = below[:, None], below
    mean = (1 - below**size - (1 - below) ** size).sum() * step
    spanned = np.triu(1 - high**size - (1 - low) ** size + (high - low) ** size)
    return round(float(mean), 3), math.sqrt((2 * spanned.sum() - spanned.trace()) * step**2 - mean**2)


def deviation_moments(size: int) -> tuple[float, float]:
    """c4 and c5."""
    mean = math.sqrt(2 / (size - 1)) * math.exp(math.lgamma(size / 2) - math.lgamma((size - 1) / 2))
    return mean, math.sqrt(max(1 - mean**2, 0))
