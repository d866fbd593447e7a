"""A quick look at pairs of all parameters, for those that a ranking of single ones would miss."""

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.data.sampling import balanced_rows
from yieldminer_algorithms.patterns.best import Best, quality
from yieldminer_algorithms.patterns.conditions import SAMPLE_CELLS
from yieldminer_algorithms.patterns.counting import Bits, Hurdle
from yieldminer_algorithms.patterns.packing import slots_of
from yieldminer_algorithms.patterns.search import limits_of, search
from yieldminer_algorithms.rules.bitsets import WITHIN, Items

_TAILS = np.array([0.125, 0.25])
_MOST_LEVELS = 16
_PAIRS = 500
_EFFORT = 1.5e9


def scout(dataset: Dataset, is_bad: Flags, ranked: Ints) -> list[int]:
    """The columns of the best pairs of coarse conditions, best first.

    `ranked` holds the columns to try, the most promising first: on a very wide table only those are tried with all.
    """
    rows = balanced_rows(is_bad.astype(np.int64), max(2_000, SAMPLE_CELLS // len(ranked)))
    items, is_bad = _coarse(dataset, ranked), is_bad[rows]
    bad, good = int(is_bad.sum()), int((~is_bad).sum())
    words = items.pack(dataset.collect(rows=rows), slots_of(~is_bad, 2))
    place = np.argsort(ranked)[items.column]
    bits = Bits(words, -(-bad // 64), bad, good, np.searchsorted(place, place, side="right"))
    hurdle = Hurdle(1.0, len(items))
    goal = Best(
        bits, _PAIRS, quality(bits), limits_of(bits, lambda *counts: bits.evidence(*counts) >= hurdle.at(2)), hurdle
    )
    search(bits, goal, 2, _EFFORT)
    return list(dict.fromkeys(items.column[goal.found.items[goal.found.lengths == 2].ravel()].tolist()))


def _coarse(dataset: Dataset, ranked: Ints) -> Items:
    ends = profile_of(dataset).quantiles(np.concatenate([_TAILS, 1 - _TAILS])).tolist()
    spans: list[tuple[int, float, float]] = []
    for column in ranked.tolist():
        if (levels := dataset.parameters[column].levels) is None:
            spans += [(column, -np.inf, end) for end in ends[column][: len(_TAILS)]]
            spans += [(column, end, np.inf) for end in ends[column][len(_TAILS) :]]
        else:
            spans += [(column, code, code) for code in range(len(levels) if len(levels) <= _MOST_LEVELS else 0)]
    columns, low, high = np.array(spans, dtype=np.float64).reshape(-1, 3).T.copy()
    return Items(columns.astype(np.int64), np.full(len(spans), WITHIN), low, high)
