"""The rules of one class that CBA could keep.

A rule is kept only if it is the first, by precedence, to classify some unit correctly. So of all the rules that
qualify, at most one per unit is remembered, and the search needs no limit on candidates.
"""

from collections.abc import Callable

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.patterns.best import SLACK, quality
from yieldminer_algorithms.patterns.counting import Bits, Hurdle, Sets
from yieldminer_algorithms.patterns.search import Goal, limits_of

Keys = tuple[Ints | Floats, ...]
"""As `numpy.lexsort` takes them: the last decides first."""


def confidence(own: Ints, others: Ints, weight: float) -> Floats:
    """`weight` is that of another class's unit. Dividing the counts first keeps equal shares exactly equal."""
    return np.asarray(1 / (1 + others / own * weight))


def rule_limits(bits: Bits, min_count: int, min_support: float, min_confidence: float, weight: float) -> Ints:
    """Support is measured within the class. A class with fewer than `min_count` units may still have rules."""
    return limits_of(
        bits,
        lambda own, others: (
            (own >= min(min_count, bits.bad))
            & (own / bits.bad >= min_support)
            & (confidence(own, others, weight) >= min_confidence - SLACK)
        ),
    )


def by_confidence(sets: Sets) -> Keys:
    return -sets.bad, sets.good / sets.bad


class Firsts(Goal):
    """`found` is in order of `precedence`, then of length, and then of items."""

    def __init__(
        self, bits: Bits, limits: Ints, precedence: Callable[[Sets], Keys] = by_confidence, hurdle: Hurdle | None = None
    ) -> None:
        self._bits, self._precedence, self._hurdle = bits, precedence, hurdle
        self.limits, self.needed = limits, hurdle.at(1) if hurdle else 0.0
        self.found = Sets.join([])

    def offer(self, sets: Sets) -> Sets:
        # Shorter rules and lower items are offered first, and the sort is stable.
        rules = Sets.join([self.found, self._bits.wanted(sets, self.limits, self._hurdle)])
        rules = rules.take(np.lexsort(self._precedence(rules)))
        self.found = rules.take(self._bits.newly_met(rules) > 0)
        # A rule that is never wrong comes before all its extensions.
        return sets.take(sets.good > 0)

    def promise(self, sets: Sets) -> Floats:
        return quality(self._bits)(sets.bad, sets.good)
