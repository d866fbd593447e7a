"""Shares the chance of a false cause among all rules that could have been stated: a weighted Bonferroni bound."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from yieldminer_algorithms.arrays import Flags
from yieldminer_algorithms.causes.ladders import PERIOD, Term

FAMILIES: dict[str, dict[int | str, float]] = {
    "within lots": {1: 0.22, 2: 0.2, 3: 0.15, "period": 0.05},
    "between lots": {1: 0.18, 2: 0.04, "period": 0.16},
}
"""By test, and by number of conditions. Together they make 1."""

_CATEGORIES = 0.2
_NAMED = 0.1


class Budget:
    """A cost is minus the log of a share. A rule's p-value times e to its cost is its adjusted p-value."""

    def __init__(self, test: str, share: float, pool: Flags, is_category: Flags, named: Collection[int]) -> None:
        """Categories such as tools get more of the `pool` of columns' budget, being few and likely causes.

        So do the columns that earlier causes `named`: what is left of such a cause then goes to its own column,
        and not to a correlated one.
        """
        self._families, self._share = FAMILIES[test], share
        is_named = np.isin(np.arange(len(pool)), list(named))
        groups = [(1 - _CATEGORIES - _NAMED, pool), (_CATEGORIES, pool & is_category), (_NAMED, pool & is_named)]
        weights = np.sum([part * members / max(members.sum(), 1) for part, members in groups], axis=0)
        self._weights = weights / weights.sum()
        self._categories = max(int((pool & is_category).sum()), 1)

    def of_condition(self, term: Term) -> float:
        return term.cost - math.log(self._weights[term.ladder.column])

    def of_rule(self, terms: Sequence[Term]) -> float:
        if any(term.ladder.column == PERIOD for term in terms):
            share = self._families["period"] / self._categories
            return sum(term.cost for term in terms) - math.log(self._share * share)
        share = self._families[len(terms)] * math.factorial(len(terms))
        return sum(map(self.of_condition, terms)) - math.log(self._share * share)
