"""The best conjunctions by a score, exactly and in bounded memory; and SMP."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.patterns.counting import Bits, Hurdle, Sets
from yieldminer_algorithms.patterns.search import Goal, limits_of

Score = Callable[[Ints, Ints], Floats]
"""Of bad and good counts. Where it is above zero, more good units never raise it."""

SLACK = 1e-12
"""Keeps a bound on a difference of shares inclusive in spite of rounding."""


def quality(bits: Bits, size_weight: float = 0.5) -> Score:
    """n^a (p - p0): the units covered, to a power, times the excess of their scrap rate."""
    overall = bits.bad / (bits.bad + bits.good)
    return lambda bad, good: (bad + good) ** size_weight * (bad / (bad + good) - overall)


class Best(Goal):
    """The `k` highest scores above zero among conjunctions within `limits` that clear the `hurdle`, if any.

    Ties go to more bad units, then fewer items, then lower items.
    """

    def __init__(self, bits: Bits, k: int, score: Score, limits: Ints, hurdle: Hurdle | None = None) -> None:
        self._bits, self._k, self._score, self._hurdle = bits, k, score, hurdle
        self.limits, self.needed = limits, hurdle.at(1) if hurdle else 0.0
        self.found = Sets.join([])

    def offer(self, sets: Sets) -> Sets:
        if len(wanted := self._bits.wanted(sets, self.limits, self._hurdle)):
            self._keep(Sets.join([self.found, wanted]))
        return sets

    def promise(self, sets: Sets) -> Floats:
        return quality(self._bits)(sets.bad, sets.good)

    def _keep(self, sets: Sets) -> None:
        scores = self._score(sets.bad, sets.good)
        kept = scores > 0
        if kept.sum() >= self._k:
            bar = np.partition(scores, -self._k)[-self._k]
            kept = scores >= bar
            fewest = np.sort(sets.bad[scores == bar])[np.count_nonzero(scores > bar) - self._k]

            def wanted(bad: Ints, good: Ints) -> Flags:
                score = self._score(bad, good)
                return np.asarray((score > bar) | (score == bar) & (bad >= fewest))

            self.limits = np.minimum(self.limits, limits_of(self._bits, wanted))
        sets, scores = sets.take(kept), scores[kept]
        self.found = sets.take(np.lexsort((*sets.items.T[::-1], sets.lengths, -sets.bad, -scores))[: self._k])


def sup_max(bits: Bits, sets: Sets, size: int) -> Floats:
    """SupMaxK: the support among bad units, less the highest support of any `size` items among good ones.

    For a conjunction of fewer items it is the plain difference of supports.
    """
    worst = sets.good
    for places in combinations(range(sets.items.shape[1]), size):
        part = bits.count(sets.items[:, places])
        worst = np.maximum(worst, np.where(part.lengths == size, part.good, 0))
    return np.asarray(sets.bad / bits.bad - worst / bits.good)


class SupMax(Goal):
    """SMP: passes on to `goal` the conjunctions whose SupMaxK is at least `least`."""

    def __init__(self, bits: Bits, goal: Goal, size: int, least: float) -> None:
        self._bits, self._goal, self._size, self._least = bits, goal, size, least - SLACK
        # SupMaxK is never above the difference of supports.
        within = limits_of(bits, lambda bad, good: bad / bits.bad - good / bits.good >= self._least)
        self.limits = goal.limits = np.minimum(goal.limits, within)
        self.needed = goal.needed

    def offer(self, sets: Sets) -> Sets:
        passed = sets.take(sets.bad / self._bits.bad - sets.good / self._bits.good >= self._least)
        passed = self._goal.offer(passed.take(sup_max(self._bits, passed, self._size) >= self._least))
        self.limits = self._goal.limits
        # SupMaxK falls as items are added only once there are `size` of them.
        return sets if sets.items.shape[1] < self._size else passed

    def promise(self, sets: Sets) -> Floats:
        return self._goal.promise(sets)
