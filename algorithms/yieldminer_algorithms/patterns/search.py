"""The level-by-level search over conjunctions that every miner shares."""

from collections.abc import Callable, Iterator

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.patterns.counting import Bits, Sets

MOST_SETS = 6_000_000
"""Conjunctions that wait to be extended. This and the batch size bound the memory of a search."""
_BATCH = 2_000_000


class Goal:
    """What a search looks for."""

    limits: Ints
    """For each number of bad units, the most good units of a conjunction that is wanted, or -1. They only fall."""
    needed = 0.0
    """The evidence that each item must have."""

    def offer(self, sets: Sets) -> Sets:
        """Keep what is wanted of a batch, and return those whose extensions may be wanted."""
        raise NotImplementedError

    def promise(self, sets: Sets) -> Floats:
        """Called when not all of `sets` can be extended: the highest go first."""
        raise NotImplementedError

    def cut_short(self) -> None:
        """Called as soon as it is clear that something will be left out."""


def limits_of(bits: Bits, wanted: Callable[[Ints, Ints], Flags]) -> Ints:
    """`Goal.limits` for a test on (bad, good) counts that more good units never help to pass.

    Bisecting the test itself, rather than solving it, keeps its boundary exactly.
    """
    bad, limits = np.arange(1, bits.bad + 1), np.full(bits.bad, -1)
    for power in range((bits.good + 1).bit_length() - 1, -1, -1):
        trial = np.minimum(limits + (1 << power), bits.good)
        limits = np.where(wanted(bad, trial), trial, limits)
    return np.concatenate([[-1], limits])


def search(bits: Bits, goal: Goal, max_length: int, effort: float) -> int:
    """Offer `goal` all that it may want. Returns the length up to which nothing was left out.

    `effort` is how many words may be compared per length. It is counted and not timed, so that a search
    that is cut short gives the same answer on every machine.
    """
    sets, complete = bits.root, max_length
    affordable = max(int(effort / (bits.bad_words + bits.words.shape[1] / 4 + 8)), len(bits.words))
    for length in range(1, max_length + 1):
        sizes = (len(bits.words) - bits.firsts(sets)) * _hopeful(goal, sets)
        order = np.flatnonzero(sizes)
        if sizes.sum() > affordable:
            goal.cut_short()
            order = order[np.argsort(-goal.promise(sets)[order], kind="stable")]
            order, complete = order[np.cumsum(sizes[order]) <= affordable], min(complete, length - 1)
        waiting: list[Sets] = []
        room = MOST_SETS if length < max_length else 0
        for batch in _batches(order, sizes[order]):
            parents = sets.take(batch[_hopeful(goal, sets.take(batch))])
            if room > 0:
                # One that is not wanted itself may have an extension that is.
                found = bits.extend(parents, np.where(goal.limits < 0, -1, bits.good), 0)
            else:
                if length < max_length:
                    goal.cut_short()
                found = bits.extend(parents, goal.limits, goal.needed)
                complete = min(complete, length)
            found = goal.offer(found)
            if room > -MOST_SETS // 2 and length < max_length:
                waiting.append(found)
                room -= len(found)
        if not len(sets := Sets.join(waiting)):
            break
    return complete


def _hopeful(goal: Goal, sets: Sets) -> Flags:
    """An extension has no more bad units than its parent."""
    return np.maximum.accumulate(goal.limits >= 0)[sets.bad]


def _batches(order: Ints, sizes: Ints) -> Iterator[Ints]:
    """Small batches come first, so that a goal can tighten its limits before most of the work."""
    ends, start, size = np.cumsum(sizes), 0, _BATCH // 16
    while start < len(order):
        stop = max(int(np.searchsorted(ends, ends[start] + size)), start + 1)
        yield order[start:stop]
        start, size = stop, min(2 * size, _BATCH)
