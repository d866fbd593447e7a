"""Parts of production for learning and testing: whole lots, in time order, each part with both grades."""

from dataclasses import replace

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.data import Dataset, MemoryBlocks, Outcome, Units
from yieldminer_algorithms.data.sampling import balanced_rows
from yieldminer_algorithms.data.terms import terms_of
from yieldminer_algorithms.errors import InputError

_MOST_READINGS = 20_000_000
_LEAST_ROWS = 2_000


def graded(dataset: Dataset) -> Dataset:
    """Pass and fail are fixed before any split; otherwise each part of a numeric target has its own worst fifth."""
    outcome = dataset.units.outcome
    grades = Outcome(outcome.name, "pass_fail", outcome.is_bad.astype(np.float64), outcome.bad)
    return replace(dataset, units=replace(dataset.units, outcome=grades))


def training_sample(dataset: Dataset, among: Flags, seed: int, most: int | None = None) -> tuple[Dataset, float]:
    """Units to learn from, in memory. Too many are thinned, the commoner grade first.

    Also gives what must be added to the sample's log-odds to make them those of production.
    """
    rows, is_bad = np.flatnonzero(among), dataset.units.outcome.is_bad
    size = min(max(_MOST_READINGS // len(terms_of(dataset)), _LEAST_ROWS), most or len(rows))
    rows = rows[balanced_rows(is_bad[rows].astype(np.int64), size, seed)]
    kept = np.bincount(is_bad[rows], minlength=2) / np.bincount(is_bad[among], minlength=2)
    sample = Dataset(dataset.parameters, dataset.units.take(rows), MemoryBlocks.split(dataset.collect(rows=rows)))
    return sample, float(np.log(kept[0] / kept[1]))


def earlier_part(units: Units, later_share: float, least: int) -> Flags:
    """The earliest lots. The cut moves if it must, to leave `least` lots of each grade before it and some after."""
    graded_lots = _lots_by_grade(units)
    if min(map(len, graded_lots)) <= least:
        raise _too_few(units, least + 1)
    wanted = int(units.lot[units.earlier(1 - later_share)].max())
    # Each side is given half of its due of either grade, where that can be done.
    for due in (0.5, 0):
        first = max(lots[max(least, int(due * (1 - later_share) * len(lots))) - 1] for lots in graded_lots)
        last = min(lots[-max(1, int(due * later_share * len(lots)))] for lots in graded_lots) - 1
        if first <= last:
            return np.asarray(units.lot <= min(max(wanted, first), last))
    raise InputError(
        "The good and the bad units come from different stretches of time, so no model can be tried on later lots. "
        "Add lots in which both occur, or check the time column."
    )


def folds_of(units: Units, most: int, least: int = 2) -> Ints:
    """Each unit's fold: stretches of time that share the rarer grade's lots equally. Few such lots give fewer folds."""
    rarer, commoner = sorted(_lots_by_grade(units), key=len)
    if len(rarer) < least:
        raise _too_few(units, least)
    passed = np.maximum(np.searchsorted(rarer, np.arange(units.lot_count), side="right") - 1, 0)
    for count in range(min(most, len(rarer)), least - 1, -1):
        fold = passed * count // len(rarer)
        if len(np.unique(fold[commoner])) == count:
            return np.asarray(fold[units.lot])
    # The grades keep to their own stretches of time.
    return dealt_folds(units, most)


def dealt_folds(units: Units, most: int, seed: int = 0) -> Ints:
    """Each unit's fold, with the lots of either grade dealt out by chance."""
    (good, bad), random = _lots_by_grade(units), np.random.default_rng(seed)
    fold, mixed = np.zeros(units.lot_count, dtype=np.int64), random.permutation(np.intersect1d(good, bad))
    for lots in (good, bad):
        dealt = np.append(mixed, random.permutation(np.setdiff1d(lots, mixed)))
        fold[dealt] = np.arange(len(lots)) % min(most, len(good), len(bad))
    return fold[units.lot]


def _lots_by_grade(units: Units) -> list[Ints]:
    return [np.unique(units.lot[units.outcome.is_bad == bad]) for bad in (False, True)]


def _too_few(units: Units, needed: int) -> InputError:
    good, bad = map(len, _lots_by_grade(units))
    lots = "lots" if units.lot_names or units.lots_inferred else "runs of consecutive units"
    return InputError(
        f"{'Bad' if bad <= good else 'Good'} units occur in only {min(good, bad)} of {units.lot_count:,} {lots}; "
        f"learning on some and testing on others needs {needed}. Add more history, or check the lot column."
    )
