"""The coarse conditions that the search starts from. Finalists' cuts are then chosen on a finer grid."""

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.causes.ladders import MOST_LEVELS
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.rules.bitsets import MISSING, OUTSIDE, WITHIN, Items

_TAILS = np.array([0.02, 0.06, 0.125, 0.25, 0.5])
_FEW_VALUES = 8


def coarse_items(dataset: Dataset) -> Items:
    """In the order of the columns' names, so that ties never depend on the order of the columns."""
    profile = profile_of(dataset)
    ordered, parts = profile.ordered, []

    def offer(columns: Ints, test: int, low: Floats | float, high: Floats | float) -> None:
        parts.append(np.stack([array.ravel() for array in np.broadcast_arrays(columns, test, low, high)]))

    is_new = np.column_stack([profile.present > 0, ordered[:, 1:] > ordered[:, :-1]])
    few = is_new.sum(axis=1) <= _FEW_VALUES
    many = np.flatnonzero(~few & ~dataset.is_category)[:, None]
    lows, highs, middles = (
        profile.quantiles(shares)[many[:, 0]] for shares in (_TAILS, 1 - _TAILS, np.array([0.375, 0.625, 1]))
    )
    # Readings that pile up at the top are cut just below it.
    below_top = np.nextafter(middles[:, 2:], -np.inf)
    offer(many, WITHIN, -np.inf, np.minimum(lows, below_top))
    offer(many, WITHIN, np.nextafter(np.minimum(highs, below_top), np.inf), np.inf)
    offer(many, OUTSIDE, lows[:, [0, 1, 2]], highs[:, [0, 1, 2]])
    offer(many, WITHIN, middles[:, :1], middles[:, 1:2])

    columns, places = np.nonzero(is_new & (few & ~dataset.is_category)[:, None])
    values = ordered[columns, places]
    offer(columns, WITHIN, values, values)
    inner = (places > 0) & (values < ordered[columns, profile.present[columns] - 1])
    offer(columns[inner], WITHIN, -np.inf, values[inner])
    offer(columns[inner], WITHIN, values[inner], np.inf)

    for column in np.flatnonzero(dataset.is_category):
        levels = np.arange(len(dataset.parameters[column].levels or ()), dtype=np.float64)
        counts = np.bincount(ordered[column, : profile.present[column]].astype(np.int64), minlength=len(levels))
        levels = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        offer(np.asarray(column), WITHIN, levels, levels)
    offer(np.flatnonzero(profile.present < ordered.shape[1]), MISSING, 0.0, 0.0)

    table = np.hstack(parts)
    table = table[:, np.lexsort((*table[:0:-1], dataset.name_rank[table[0].astype(np.int64)]))]
    first = np.concatenate([[True], (table[:, 1:] != table[:, :-1]).any(axis=0)])[: table.shape[1]]
    column, test, low, high = np.ascontiguousarray(table[:, first])
    return Items(column.astype(np.int64), test.astype(np.int64), low, high)
