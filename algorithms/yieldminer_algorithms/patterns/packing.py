"""A dataset's conditions as bitsets, gathered block by block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints, Words
from yieldminer_algorithms.data import Block, Dataset, add
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.patterns.counting import Bits
from yieldminer_algorithms.rules import Condition, Rule
from yieldminer_algorithms.rules.bitsets import MISSING, OUTSIDE, WITHIN, Items, pack_flags

MOST_BITS = 4_000_000_000
_TESTS = {"within": WITHIN, "outside": OUTSIDE, "missing": MISSING, "levels": WITHIN}


@dataclass(frozen=True, eq=False)
class Packed:
    conditions: list[Condition]
    """Those of one parameter stand together."""
    words: Words
    """Conditions by words. A word holds units of one class."""
    word_class: Ints
    slot: Ints
    """Each unit's bit."""
    sizes: Ints
    """Units per class."""

    def take(self, chosen: Ints) -> "Packed":
        return Packed([self.conditions[i] for i in chosen], self.words[chosen], self.word_class, self.slot, self.sizes)

    def against(self, label: int) -> Bits:
        """One class as the bad units, and all others as good. A conjunction names a parameter only once."""
        own, names = self.word_class == label, [condition.parameter for condition in self.conditions]
        ends = {name: place + 1 for place, name in enumerate(names)}
        words = self.words.take(np.argsort(~own, kind="stable"), axis=1)
        size, after = int(self.sizes[label]), np.array([ends[name] for name in names], dtype=np.int64)
        return Bits(words, int(own.sum()), size, int(self.sizes.sum()) - size, after)

    def meet(self, items: Ints) -> Words:
        return np.asarray(np.bitwise_and.reduce(self.words[items[items >= 0]]))

    def per_class(self, words: Words) -> Ints:
        return np.bincount(self.word_class, np.bitwise_count(words), len(self.sizes)).astype(np.int64)

    def covers(self, items: Ints) -> Flags:
        """The units that meet a row of `Sets.items`."""
        return np.unpackbits(self.meet(items).view(np.uint8), bitorder="little").view(bool)[self.slot]

    def rule(self, items: Ints) -> Rule:
        return Rule(tuple(self.conditions[item] for item in items if item >= 0))


def slots_of(classes: Ints | Flags, count: int) -> Ints:
    """The rows of each class in turn, filled up with -1 to whole words."""
    members = [np.flatnonzero(classes == label) for label in range(count)]
    return np.concatenate([part for rows in members for part in (rows, np.full(-len(rows) % 64, -1))])


def pack(dataset: Dataset, conditions: Sequence[Condition], classes: Ints) -> Packed:
    sizes = np.bincount(classes, minlength=2)
    if len(conditions) * int(sizes.sum()) > MOST_BITS:
        raise InputError(
            f"{len(conditions):,} conditions on {sizes.sum():,} units are too many to search. "
            "Select parameters first, and connect the ranking."
        )
    columns, column = np.unique([dataset.index[c.parameter] for c in conditions], return_inverse=True)
    parameters = [dataset.parameters[place] for place in columns]
    low, high = np.array([condition.bounds for condition in conditions]).reshape(-1, 2).T.copy()
    items = Items(column, np.array([_TESTS[condition.test] for condition in conditions], dtype=np.int64), low, high)

    def pack_block(block: Block) -> list[tuple[Words, Ints]]:
        slots = slots_of(classes[block.rows], len(sizes))
        words = items.pack(block.values, slots)
        for item, condition in enumerate(conditions):
            if condition.test == "levels":
                met = condition.holds(block.values[column[item]], parameters[column[item]])
                words[item] &= pack_flags(met[slots])
        return [(words, np.where(slots < 0, -1, block.rows[slots]))]

    parts = dataset.blocks.fold(pack_block, add, columns.astype(np.int64))
    rows, slot = np.concatenate([rows for _, rows in parts]), np.full(len(dataset), -1)
    slot[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    return Packed(list(conditions), np.hstack([words for words, _ in parts]), classes[rows[::64]], slot, sizes)
