"""Counts the bad and good units that meet conjunctions of items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from yieldminer_algorithms.arrays import Flags, Floats, Ints, Words
from yieldminer_algorithms.kernels import in_threads, kernel, popcount

_STRIDE = 16
"""Words of good units that are counted between two looks at the limit."""


@dataclass(frozen=True, eq=False)
class Sets:
    """Conjunctions, with the units that meet them."""

    items: Ints
    """A row of ascending items per conjunction, filled up with -1."""
    bad: Ints
    good: Ints

    def __len__(self) -> int:
        return len(self.bad)

    @property
    def lengths(self) -> Ints:
        return np.asarray((self.items >= 0).sum(axis=1))

    def take(self, chosen: Ints | Flags | slice) -> "Sets":
        return Sets(self.items[chosen], self.bad[chosen], self.good[chosen])

    @classmethod
    def join(cls, parts: Sequence["Sets"]) -> "Sets":
        width = max((part.items.shape[1] for part in parts), default=1)
        items, start = np.full((sum(map(len, parts)), width), -1, dtype=np.int32), 0
        counts = np.empty((2, len(items)), dtype=np.int64)
        for part in parts:
            span = slice(start, start := start + len(part))
            items[span, : part.items.shape[1]], counts[0, span], counts[1, span] = part.items, part.bad, part.good
        return cls(items, counts[0], counts[1])


@dataclass(frozen=True)
class Hurdle:
    """The evidence that chance gives the best of all that were tried with probability `level` at most."""

    level: float
    items: int

    def at(self, length: int) -> float:
        """For a conjunction of this length. At 1, also for one item among the units that meet the others."""
        tries = max(math.comb(self.items, length), self.items, 1)
        return float(ndtri(min(self.level / tries, 0.5)) ** 2)


@dataclass(frozen=True, eq=False)
class Bits:
    """Items by words: one bit per unit, the bad units' words first."""

    words: Words
    bad_words: int
    bad: int
    good: int
    after: Ints
    """For each item, the first that may follow it in a conjunction."""

    @cached_property
    def _across(self) -> Words:
        return np.ascontiguousarray(self.words.T)

    @property
    def root(self) -> Sets:
        """The conjunction of nothing."""
        return Sets(np.empty((1, 0), dtype=np.int32), np.array([self.bad]), np.array([self.good]))

    def firsts(self, sets: Sets) -> Ints:
        return self.after[sets.items[:, -1]] if sets.items.shape[1] else np.zeros(len(sets), dtype=np.int64)

    def count(self, items: Ints) -> Sets:
        items, counts = np.ascontiguousarray(items, dtype=np.int32), np.empty((len(items), 2), dtype=np.int64)
        _count(self.words, self.bad_words, items, counts)
        empty = (items < 0).all(axis=1)
        return Sets(items, np.where(empty, self.bad, counts[:, 0]), np.where(empty, self.good, counts[:, 1]))

    def evidence(self, bad: Ints, good: Ints) -> Floats:
        """Against all the other units."""
        return _evidences(bad, good, np.full(len(bad), self.bad), np.full(len(bad), self.good))

    def wanted(self, sets: Sets, limits: Ints, hurdle: Hurdle | None = None) -> Sets:
        """Of sets of equal length, those within `limits` that clear the hurdle as a whole and with every item."""
        sets, length = sets.take(sets.good <= limits[sets.bad]), sets.items.shape[1]
        if hurdle is None:
            return sets
        sets = sets.take(self.evidence(sets.bad, sets.good) >= hurdle.at(length))
        for place in range(length):
            others = self.count(np.delete(sets.items, place, axis=1))
            sets = sets.take(_evidences(sets.bad, sets.good, others.bad, others.good) >= hurdle.at(1))
        return sets

    def newly_met(self, sets: Sets) -> Ints:
        """For each conjunction, the bad units that meet it and none before it."""
        return _newly_met(self.words, self.bad_words, self.bad, sets.items)

    def extend(self, sets: Sets, limits: Ints, needed: float) -> Sets:
        """Add one item to sets of equal length, in every way that leaves at most `limits[bad]` good units.

        If `needed` is above zero, the new item must have that much `evidence`.
        """
        firsts, across, items = self.firsts(sets), self._across, np.ascontiguousarray(sets.items)
        ends = np.concatenate([[0], np.cumsum(len(self.words) - firsts)])

        def extend_part(start: int, stop: int) -> Sets:
            part = slice(*np.searchsorted(ends, [start, stop]))
            found = np.empty((ends[part.stop] - ends[part.start], 4), dtype=np.int32)
            parents = items[part], firsts[part], sets.bad[part], sets.good[part]
            found = found[: _extend(self.words, across, self.bad_words, *parents, limits, float(needed), found)]
            return Sets(np.column_stack([items[part][found[:, 0]], found[:, 1]]), found[:, 2], found[:, 3])

        return Sets.join(in_threads(extend_part, int(ends[-1]), grain=3_000_000 // (len(across) + 8), per_core=2))


@kernel
def evidence(bad: int, good: int, all_bad: int, all_good: int) -> float:
    """The G statistic for a part having a higher scrap rate than the rest of a whole; 0 if it is no higher."""
    if bad * all_good <= good * all_bad:
        return 0.0
    share, total = (bad + good) / (all_bad + all_good), 0.0
    for inside, whole in ((bad, all_bad), (good, all_good)):
        if inside > 0:
            total += inside * np.log(inside / (whole * share))
        if inside < whole:
            total += (whole - inside) * np.log((whole - inside) / (whole * (1 - share)))
    return 2 * total


@kernel
def _evidences(bad: Ints, good: Ints, all_bad: Ints, all_good: Ints) -> Floats:
    found = np.empty(len(bad))
    for row in range(len(bad)):
        found[row] = evidence(bad[row], good[row], all_bad[row], all_good[row])
    return found


@kernel
def _meet(words: Words, items: Ints, mask: Words) -> None:
    for word in range(len(mask)):
        mask[word] = ~np.uint64(0)
    for item in items:
        if item >= 0:
            row = words[item]
            for word in range(len(mask)):
                mask[word] &= row[word]


@kernel
def _shared(first: Words, second: Words) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@kernel
def _count(words: Words, bad_words: int, items: Ints, counts: Ints) -> None:
    mask = np.empty(words.shape[1], dtype=np.uint64)
    for row in range(len(items)):
        _meet(words, items[row], mask)
        counts[row, 0] = _shared(mask[:bad_words], mask[:bad_words])
        counts[row, 1] = _shared(mask[bad_words:], mask[bad_words:])


@kernel
def _newly_met(words: Words, bad_words: int, bad: int, items: Ints) -> Ints:
    mask, left = np.empty(bad_words, dtype=np.uint64), ~np.zeros(bad_words, dtype=np.uint64)
    counts = np.zeros(len(items), dtype=np.int64)
    for row in range(len(items)):
        _meet(words, items[row], mask)
        for word in range(bad_words):
            counts[row] += popcount(mask[word] & left[word])
            left[word] &= ~mask[word]
        bad -= counts[row]
        if bad == 0:
            break
    return counts


@kernel
def _add_across(mask: Words, across: Words, start: int, stop: int, first: int, counts: Ints) -> None:
    """With items as the inner axis, a vector instruction serves several and needs no sum over its lanes."""
    whole = stop - (stop - start) % 4
    for word in range(start, whole, 4):
        a, b, c, d = mask[word], mask[word + 1], mask[word + 2], mask[word + 3]
        of_a, of_b = across[word, first:], across[word + 1, first:]
        of_c, of_d = across[word + 2, first:], across[word + 3, first:]
        for j in range(len(counts)):
            counts[j] += popcount(a & of_a[j]) + popcount(b & of_b[j]) + popcount(c & of_c[j]) + popcount(d & of_d[j])
    for word in range(whole, stop):
        a, of_a = mask[word], across[word, first:]
        for j in range(len(counts)):
            counts[j] += popcount(a & of_a[j])


@kernel
def _count_good(mask: Words, words: Words, across: Words, done: int, first: int, most: Ints, good: Ints) -> int:
    """Count until each item is past its limit: all items together while many are left, then one at a time."""
    while True:
        left = 0
        for j in range(len(good)):
            left += good[j] <= most[j]
        if done == len(mask) or left * 12 <= len(good):
            break
        stop = min(done + _STRIDE, len(mask))
        _add_across(mask, across, done, stop, first, good)
        done = stop
    for j in range(len(good) if left else 0):
        start = done
        while good[j] <= most[j] and start < len(mask):
            good[j] += _shared(mask[start : start + 4 * _STRIDE], words[first + j, start : start + 4 * _STRIDE])
            start += 4 * _STRIDE
    return left


@kernel
def _extend(
    words: Words,
    across: Words,
    bad_words: int,
    parents: Ints,
    firsts: Ints,
    parent_bad: Ints,
    parent_good: Ints,
    limits: Ints,
    needed: float,
    found: Ints,
) -> int:
    mask, scratch, size = np.empty(len(across), dtype=np.uint64), np.empty((3, len(words)), dtype=np.int64), 0
    for parent in range(len(parents)):
        first = firsts[parent]
        bad, good, most = scratch[0, first:], scratch[1, first:], scratch[2, first:]
        for j in range(len(bad)):
            bad[j], good[j] = 0, 0
        _meet(words, parents[parent], mask)
        _add_across(mask, across, np.int64(0), bad_words, first, bad)  # type: ignore[arg-type]
        for j in range(len(bad)):
            most[j] = limits[np.uint64(bad[j])]
        if not _count_good(mask, words, across, bad_words, first, most, good):
            continue
        for j in range(len(bad)):
            if good[j] <= most[j] and (
                needed <= 0 or evidence(bad[j], good[j], parent_bad[parent], parent_good[parent]) >= needed
            ):
                found[size, 0], found[size, 1], found[size, 2], found[size, 3] = parent, first + j, bad[j], good[j]
                size += 1
    return size
