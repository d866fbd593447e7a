"""Which rules add nothing to a shorter or a better one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.data import Units
from yieldminer_algorithms.intervals import clustered_variance
from yieldminer_algorithms.patterns.counting import Hurdle, evidence
from yieldminer_algorithms.patterns.packing import Packed

_PERIODS = 20
_SAME = 0.5
"""Rules that share a parameter and more than this part of the smaller one's scrap are versions of one rule."""


@dataclass(frozen=True, eq=False)
class Judge:
    """Weighs rules on the units, allowing for those of a lot, or of a stretch of drift, sharing their fate."""

    packed: Packed
    is_bad: Flags
    units: Units
    hurdle: Hurdle

    @cached_property
    def _periods(self) -> Ints:
        return self.units.periods(_PERIODS)

    def stands_out(self, inside: Flags, among: Flags, needed: float) -> bool:
        """Whether, of the units `among`, those `inside` are bad more often, with the `needed` evidence."""
        inside = inside & among
        units, bad, all_units, all_bad = (
            int(np.count_nonzero(flags)) for flags in (inside, inside & self.is_bad, among, among & self.is_bad)
        )
        plain = evidence(bad, units - bad, all_bad, all_units - all_bad)
        if plain < needed or plain == 0:
            return False
        side, is_bad = inside[among], self.is_bad[among]
        # Periods are few, so a true effect left in the residuals would pass for drift.
        own_rate = np.where(side, bad / units, (all_bad - bad) / (all_units - units))
        for clusters, rate in ((self.units.lot, all_bad / all_units), (self._periods, own_rate)):
            influence = (side - units / all_units) * (is_bad - rate)
            if plain * (influence**2).sum() < needed * clustered_variance(influence, clusters[among])[0]:
                return False
        return True

    def idle(self, items: Ints) -> str | None:
        """The parameter of a condition that does not raise the scrap rate of the units that meet the others."""
        items, covered = items[items >= 0], self.packed.covers(items)
        for item in map(int, items[::-1]):
            if not self.stands_out(covered, self.packed.covers(items[items != item]), self.hurdle.at(1)):
                return self.packed.conditions[item].parameter
        return None


class Sieve:
    """Is shown rules from the best down, and remembers those that it lets through."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self._unexplained = judge, np.ones(len(judge.is_bad), dtype=bool)
        self._kept: list[tuple[set[str], Flags, int]] = []

    def objection(self, items: Ints) -> str | None:
        """Why the rule is redundant, or None."""
        judge = self._judge
        covered, names = judge.packed.covers(items), set(judge.packed.rule(items).parameters)
        scrap = covered & judge.is_bad
        size = int(np.count_nonzero(scrap))
        for its_names, its_scrap, its_size in self._kept:
            if names & its_names and np.count_nonzero(scrap & its_scrap) > _SAME * min(size, its_size):
                return "a version of a better one"
        if not judge.stands_out(covered, self._unexplained, judge.hurdle.at(len(names))):
            return "adds nothing to the better ones" if self._kept else "too weak"
        if (name := judge.idle(items)) is not None:
            return f"{name} adds nothing"
        self._kept.append((names, scrap, size))
        self._unexplained &= ~covered
        return None
