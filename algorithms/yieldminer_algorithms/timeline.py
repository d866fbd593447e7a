"""The outcome lot by lot: the data behind a chart over time."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.data import Units
from yieldminer_algorithms.data.units import ClockKind

_MOST_POINTS = 400
_LEAST_UNITS = {True: 20, False: 1}
"""For a rate, and for a measurement."""


@dataclass(frozen=True)
class Timeline:
    target: str
    is_rate: bool
    clock: ClockKind
    at: list[float]
    """A point is a lot, or several when there are many. Its marked units make a point of their own."""
    values: list[float]
    units: list[int]
    marked: list[bool]


def timeline_of(units: Units, marked: Flags | None = None, most: int = _MOST_POINTS) -> Timeline:
    outcome = units.outcome
    count = max(min(most, len(units) // _LEAST_UNITS[outcome.kind != "number"]), 1)
    point = 2 * units.periods(count) + (0 if marked is None else marked)
    sizes = np.bincount(point)
    used = np.flatnonzero(sizes)
    at, values = (np.bincount(point, column)[used] / sizes[used] for column in (units.clock, units.outcome.values))
    points = at.tolist(), values.tolist(), sizes[used].tolist(), (used % 2 == 1).tolist()
    return Timeline(outcome.name, outcome.kind != "number", units.clock_kind, *points)


def peaks(values: Floats, stretches: int, kinds: Ints | Flags | None = None) -> Ints:
    """The places, ascending, of the highest value of each kind in each of so many stretches: what a chart must keep."""
    group = np.arange(len(values)) * stretches // len(values) + (0 if kinds is None else stretches * kinds)
    falling = np.argsort(-values, kind="stable")
    return np.sort(falling[np.unique(group[falling], return_index=True)[1]])
