"""The rules of one class that CBA could keep.

A rule is kept only if it is the first, by precedence, to classify some unit correctly. So of all the rules that
qualify, at most one per unit is remembered, and the search needs no limit on candidates.
"""

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.patterns.best import SLACK, quality
from yieldminer_algorithms.patterns.counting import Bits, Hurdle, Sets
from yieldminer_algorithms.patterns.search import Goal, limits_of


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


class Firsts(Goal):
    """`found` is in order of precedence: the last item's stage, confidence, support, length, and then items."""

    def __init__(self, bits: Bits, limits: Ints, stages: Ints | None = None, hurdle: Hurdle | None = None) -> None:
        self._bits, self._hurdle = bits, hurdle
        self._stages = np.zeros(len(bits.words), dtype=np.int64) if stages is None else stages
        self.limits, self.needed = limits, hurdle.at(1) if hurdle else 0.0
        self.found = Sets.join([])

    def stages(self, sets: Sets) -> Ints:
        """The stage at which all of a rule's items are known."""
        return np.asarray(np.append(self._stages, 0)[sets.items].max(axis=1))

    def offer(self, sets: Sets) -> Sets:
        # Shorter rules and lower items are offered first, and the sort is stable.
        rules = Sets.join([self.found, self._bits.wanted(sets, self.limits, self._hurdle)])
        rules = rules.take(np.lexsort((-rules.bad, rules.good / rules.bad, self.stages(rules))))
        self.found = rules.take(self._bits.newly_met(rules) > 0)
        # A rule that is never wrong comes before all its extensions.
        return sets.take(sets.good > 0)

    def promise(self, sets: Sets) -> Floats:
        return quality(self._bits)(sets.bad, sets.good)
