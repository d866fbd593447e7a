"""Finds a column that gives the lots away although it is not named as the lot, wherever their units lie."""

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data.dataset import Dataset
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.data.sampling import sample_rows

_PROBED_UNITS = 2_000
_LEAST_LOTS = 20
_LARGEST_LOT = 0.1
_CANDIDATES = 30
_PAIRS = 100
_LEAST_FOLLOWERS = 2


def lot_key(dataset: Dataset) -> int | None:
    """A column of many repeated values, such that units which share one also share those of unrelated columns."""
    ordered = profile_of(dataset).ordered
    repeats = ordered[:, 1:] == ordered[:, :-1]
    distinct = 1 + (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1)
    repeated = (repeats[:, 1:] & ~repeats[:, :-1]).sum(axis=1)
    # A value that much of production shares is a setting or a product, and no lot.
    span = max(int(ordered.shape[1] * _LARGEST_LOT), 1)
    dominated = (ordered[:, span:] == ordered[:, :-span]).any(axis=1)
    usable = np.flatnonzero((distinct >= _LEAST_LOTS) & (2 * repeated >= distinct) & ~dominated)
    if not len(usable):
        return None
    # A coarsely rounded measurement has lone values in its tails; a lot's value is always repeated.
    candidates = usable[np.lexsort((dataset.name_rank[usable], -repeated[usable] / distinct[usable]))][:_CANDIDATES]
    values = dataset.collect(rows=sample_rows(len(dataset), _PROBED_UNITS))
    keys = [int(column) for column in candidates if _followers(values, column) >= _LEAST_FOLLOWERS]
    return max(keys, key=lambda column: distinct[column], default=None)


def _followers(values: Floats, key: int) -> int:
    """How many other columns are fixed by the key, without merely rising or falling with it."""
    order = np.argsort(values[key], kind="stable")
    steps = np.diff(values[key, order])

    def changes(places: Ints) -> Floats:
        places = places[sample_rows(len(places), _PAIRS)]
        return np.asarray(values[:, order[places + 1]] - values[:, order[places]])

    inside, across = changes(np.flatnonzero(steps == 0)), changes(np.flatnonzero(steps > 0))
    fixed = (np.abs(inside) > 0).sum(axis=1) <= 0.08 * (inside == 0).sum(axis=1)
    erratic = np.minimum((across > 0).sum(axis=1), (across < 0).sum(axis=1)) >= across.shape[1] / 6
    return int((fixed & erratic & (2 * (inside == 0).sum(axis=1) >= inside.shape[1])).sum())
