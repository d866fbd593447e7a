"""Every class rule of a boolean matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.patterns.counting import Bits, Sets
from yieldminer_algorithms.patterns.search import Goal, limits_of, search
from yieldminer_algorithms.rules.bitsets import pack_flags

MOST_RULES = 10_000_000
_EFFORT = 5e11
_ADVICE = "Raise the least count or confidence, allow fewer items per rule, or search for the best few instead."


class ClassRule(NamedTuple):
    items: tuple[int, ...]
    """Column numbers, ascending."""
    bad: int
    good: int

    @property
    def confidence(self) -> float:
        return self.bad / (self.bad + self.good)


@dataclass(frozen=True, eq=False)
class ClassRules(Sets):
    """Shorter rules first, and then by their items. `items`, `bad` and `good` hold the same as arrays."""

    def __iter__(self) -> Iterator[ClassRule]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, place: int) -> ClassRule:
        items = tuple(item for item in self.items[place].tolist() if item >= 0)
        return ClassRule(items, int(self.bad[place]), int(self.good[place]))


def mine_class_rules(
    items: Any, is_bad: Any, *, min_count: int, min_confidence: float, max_length: int, max_rules: int = MOST_RULES
) -> ClassRules:
    """Every conjunction of up to `max_length` columns that covers `min_count` bad rows at `min_confidence`.

    Both bounds are inclusive. `items` is rows by columns, true or false. A search that is too large to
    finish, or finds more than `max_rules`, raises `InputError`; the result is never partial.
    """
    if min_count < 1 or max_length < 1 or not 0 <= min_confidence <= 1:
        raise InputError("min_count and max_length must be at least 1, and min_confidence between 0 and 1.")
    return rules_in(bits_of(items, is_bad), min_count, min_confidence, max_length, max_rules)


def rules_in(
    bits: Bits, min_count: int, min_confidence: float, max_length: int, max_rules: int = MOST_RULES
) -> ClassRules:
    limits = limits_of(bits, lambda bad, good: (bad >= min_count) & (bad / (bad + good) >= min_confidence))
    goal = _Every(limits, max_rules)
    search(bits, goal, max_length, _EFFORT)
    found = Sets.join(goal.found)
    return ClassRules(found.items, found.bad, found.good)


def bits_of(items: Any, is_bad: Any) -> Bits:
    items, is_bad = _flags(items, "items"), _flags(is_bad, "is_bad")
    if items.ndim != 2 or is_bad.shape != items.shape[:1]:
        raise InputError(f"items must be rows by columns and is_bad one per row, not {items.shape} and {is_bad.shape}.")
    bad, good = (pack_flags(np.ascontiguousarray(items[rows].T)) for rows in (is_bad, ~is_bad))
    return Bits(np.hstack([bad, good]), bad.shape[1], int(is_bad.sum()), int((~is_bad).sum()), np.arange(len(bad)) + 1)


def _flags(values: Any, name: str) -> Flags:
    array = np.asarray(values)
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise InputError(f"{name} must hold only true and false, or 1 and 0.")
    return array.astype(bool, copy=False)


class _Every(Goal):
    def __init__(self, limits: Ints, most: int) -> None:
        self.limits, self._most = limits, most
        self.found: list[Sets] = []

    def offer(self, sets: Sets) -> Sets:
        self.found.append(sets.take(sets.good <= self.limits[sets.bad]))
        if sum(map(len, self.found)) > self._most:
            raise InputError(f"More than {self._most:,} rules qualify. {_ADVICE}")
        return sets

    def cut_short(self) -> None:
        raise InputError(f"There are too many combinations to try them all. {_ADVICE}")
