"""How well a parameter's spread fits within its specification."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.errors import InputError

_BARS = 40


@dataclass(frozen=True)
class Capability:
    lower: float | None
    upper: float | None
    cp: float | None
    """None with one limit, as is `pp`."""
    cpk: float
    pp: float | None
    ppk: float
    outside: int
    edges: list[float]
    counts: list[int]


def capability_of(readings: Floats, sigma: float, lower: float | None = None, upper: float | None = None) -> Capability:
    """Cp and Cpk use `sigma`, the short-term one of a control chart; Pp and Ppk, that of all the readings."""
    readings = readings[np.isfinite(readings)]
    low, high = -np.inf if lower is None else lower, np.inf if upper is None else upper
    if low >= high or (lower is None and upper is None):
        raise InputError(f"Capability needs a spec limit, and the lower ({lower}) below the upper ({upper}).")
    mean, overall = float(readings.mean()), float(readings.std(ddof=1))
    width, room = high - low if high - low < np.inf else None, min(high - mean, mean - low)
    counts, edges = np.histogram(readings, min(_BARS, 1 + int(np.sqrt(len(readings)))))
    return Capability(
        lower,
        upper,
        width and width / (6 * sigma),
        room / (3 * sigma),
        width and width / (6 * overall),
        room / (3 * overall),
        int(((readings < low) | (readings > high)).sum()),
        edges.tolist(),
        counts.tolist(),
    )
