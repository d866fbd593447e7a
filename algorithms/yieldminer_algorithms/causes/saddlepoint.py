"""The tail of a sum over units that are drawn without replacement within strata.

The cumulant generating function is exact, from elementary symmetric polynomials; the tail is Barndorff-Nielsen's
saddlepoint formula, which stays accurate at p-values far too small to reach by permuting.
"""

import math

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.kernels import kernel

MOST_IN_STRATUM = 64
"""Larger strata could overflow."""


def tail_z(weights: Floats, drawn: Flags, odds: Floats, starts: Ints, *, lattice: bool) -> float:
    """The normal deviate of the chance that the drawn units' weights add up to at least what they do.

    Units are in stratum order, and `starts` ends with their number. Each stratum keeps its count of drawn units,
    and draws them in proportion to `odds`. `lattice` says that weights are 0 or 1; a tie then counts half (mid-p).
    No excess gives 0.
    """
    centred, counts, reach = _centre(weights, drawn, starts)
    observed = float(centred[drawn].sum()) - 0.5 * lattice
    base, slope, curvature = _cumulants(centred, odds, starts, counts, 0.0)
    if curvature < 1e-12 or observed - slope < 0.1 * math.sqrt(curvature):
        return 0.0
    low, high, tilt, value = 0.0, min(30.0, 500 / max(reach, 1e-9)), 0.0, base
    for _ in range(60):
        step = tilt + (observed - slope) / max(curvature, 1e-300)
        tilt = step if low < step < high else (low + high) / 2
        value, slope, curvature = _cumulants(centred, odds, starts, counts, tilt)
        if solved := abs(observed - slope) < 1e-3 * math.sqrt(max(curvature, 0)):
            break
        low, high = (tilt, high) if slope < observed else (low, tilt)
        if high - low < 1e-3 * high:
            break
    root = math.sqrt(max(2 * (tilt * observed - value + base), 1e-12))
    pull = 4 * math.sinh(tilt / 2) / (1 + math.exp(-tilt)) if lattice else tilt
    scaled = pull * math.sqrt(max(curvature, 0)) if solved else 0
    # At the very edge of what can be drawn the formula breaks down, and Chernoff's bound takes over.
    return max(root + math.log(max(scaled, 0.4) / root) / root if root > 1 else root, 0.0)


@kernel
def _centre(weights: Floats, drawn: Flags, starts: Ints) -> tuple[Floats, Ints, float]:
    """Shift each stratum by the least weight of its heaviest draw, so that the terms that matter stay near 1."""
    centred, counts, reach = np.zeros(len(weights)), np.zeros(len(starts) - 1, dtype=np.int64), 0.0
    ordered = np.empty(MOST_IN_STRATUM)
    for stratum in range(len(counts)):
        start, size, count = starts[stratum], starts[stratum + 1] - starts[stratum], 0
        for unit in range(size):
            count += drawn[start + unit]
            place = unit
            while place > 0 and ordered[place - 1] < weights[start + unit]:
                ordered[place] = ordered[place - 1]
                place -= 1
            ordered[place] = weights[start + unit]
        if 0 < count < size and ordered[0] > ordered[size - 1]:
            counts[stratum], heaviest = count, 0.0
            for unit in range(size):
                centred[start + unit] = weights[start + unit] - ordered[count - 1]
                heaviest += max(centred[start + unit], 0.0)
            reach = max(reach, heaviest)
    return centred, counts, reach


@kernel
def _cumulants(weights: Floats, odds: Floats, starts: Ints, counts: Ints, tilt: float) -> tuple[float, float, float]:
    """The generating function, up to a constant, and its first two derivatives."""
    value = slope = curvature = 0.0
    sums = np.empty((MOST_IN_STRATUM + 1, 3))
    for stratum in range(len(counts)):
        count = counts[stratum]
        if count == 0:
            continue
        sums[: count + 1] = 0.0
        sums[0, 0] = 1.0
        for unit in range(starts[stratum], starts[stratum + 1]):
            weight = weights[unit]
            term = odds[unit] * (math.exp(tilt * weight) if weight else 1.0)
            for size in range(count, 0, -1):
                plain, first, second = sums[size - 1, 0], sums[size - 1, 1], sums[size - 1, 2]
                sums[size, 0] += term * plain
                sums[size, 1] += term * (first + weight * plain)
                sums[size, 2] += term * (second + weight * (2 * first + weight * plain))
        mean = sums[count, 1] / sums[count, 0]
        value += math.log(sums[count, 0])
        slope += mean
        curvature += sums[count, 2] / sums[count, 0] - mean * mean
    return value, slope, curvature
