"""One parameter's distribution on both sides, over shared bins."""

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.comparison.result import Overlay
from yieldminer_algorithms.data import Parameter

BINS = 30
LEVELS = 12


def overlay(parameter: Parameter, readings: Floats, in_b: Flags) -> Overlay:
    present = ~np.isnan(readings)
    readings, in_b = readings[present], in_b[present]
    at, codes = np.unique(readings, return_inverse=True)
    if parameter.levels is None and len(at) > BINS:
        sides = [side for side in (readings[~in_b], readings[in_b]) if len(side)]
        ends = np.array([np.quantile(side, [0.005, 0.995]) for side in sides])
        low, high = (ends.min(), ends.max()) if np.ptp(ends) else (at[0], at[-1])
        edges = np.linspace(low, high, BINS + 1)
        at, codes = (edges[1:] + edges[:-1]) / 2, np.searchsorted(edges[1:-1], readings, side="right")
    shares = np.array([np.bincount(codes[side], minlength=len(at)) / max(side.sum(), 1) for side in (~in_b, in_b)])
    if parameter.levels is None:
        return Overlay(at.tolist(), (shares[0].tolist(), shares[1].tolist()))
    shown = np.sort(np.argsort(-np.abs(shares[0] - shares[1]), kind="stable")[:LEVELS])
    names = [parameter.levels[int(level)] for level in at[shown]]
    return Overlay(names, (shares[0, shown].tolist(), shares[1, shown].tolist()))
