"""Groups of units that share their fate, and so are compared only with each other."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Ints
from yieldminer_algorithms.data import Units
from yieldminer_algorithms.data.units import RUN_LENGTH

_MOST_UNITS = 40
_PLACES = 6


@dataclass(frozen=True, eq=False)
class Strata:
    order: Ints
    """Row ids by stratum, and in production order within each."""
    stratum: Ints
    """A lot's units of one product; a large lot is cut into consecutive parts."""
    place: Ints
    """Where a unit stands in its lot: 0 for the first, and then by sixths."""
    stretch: Ints
    """A few consecutive units of a stratum, whose scrap may be one event."""
    within_lots: bool
    """False if a stratum spans several lots, whose totals are then no separate evidence."""

    @classmethod
    def of(cls, units: Units) -> "Strata":
        lot, count = units.lot, len(units)
        place, size = _place_in(lot, units.order)
        places = np.where(place == 0, 0, 1 + place * _PLACES // size)
        are_runs = units.lot_names is None and not units.lots_inferred
        if merged := are_runs and count < 40 * RUN_LENGTH:
            # The short runs of a small table would waste its few bad units.
            lot, places = units.periods(max(count // RUN_LENGTH, 1)), np.ones(count, dtype=np.int64)
        group = np.unique(lot * (units.product_group.max() + 1) + units.product_group, return_inverse=True)[1]
        stratum = _cut(group, units.order, _MOST_UNITS)
        stretch = _cut(stratum, units.order, max(1, min(_MOST_UNITS, count // 40)))
        return cls(units.order[np.argsort(stratum[units.order], kind="stable")], stratum, places, stretch, not merged)


def _place_in(group: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Each unit's place in its group, from 0, and its group's size."""
    sizes, place = np.bincount(group), np.empty(len(group), dtype=np.int64)
    place[order[np.argsort(group[order], kind="stable")]] = np.arange(len(group))
    return place - (np.cumsum(sizes) - sizes)[group], sizes[group]


def _cut(group: Ints, order: Ints, most: int) -> Ints:
    place, size = _place_in(group, order)
    parts = -(-np.bincount(group) // most)
    return np.asarray((np.cumsum(parts) - parts)[group] + place * parts[group] // size)
