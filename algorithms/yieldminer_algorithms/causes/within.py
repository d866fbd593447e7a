"""Judges a rule by comparing units of the same lot, which no lot effect or slow drift can mislead."""

import math
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.causes.counting import rate_gains
from yieldminer_algorithms.causes.ladders import Gains, Ladder
from yieldminer_algorithms.causes.question import Question
from yieldminer_algorithms.causes.saddlepoint import MOST_IN_STRATUM, tail_z
from yieldminer_algorithms.causes.strata import Strata, means_by

_LAGS = 12
_PRIOR_UNITS = 3


class Baseline:
    """What is expected of each unit, and how far the units of a condition exceed it."""

    def __init__(self, question: Question, groups: Ints, place: Ints | None = None) -> None:
        self.question = question
        kept = question.kept * 1.0
        badness = question.badness * kept
        self.expected = means_by(groups, badness, kept)
        self.odds = np.ones(len(kept))
        if place is not None and question.binary:
            self.odds = (np.bincount(place, badness) + _PRIOR_UNITS)[place]
            self.odds /= (np.bincount(place, self.expected * kept) + _PRIOR_UNITS)[place]
            self.expected = np.minimum(self.odds * means_by(groups, badness, self.odds * kept), 1)
        elif place is not None:
            self.expected += means_by(place, badness - self.expected * kept, kept)
        self.excess = badness - self.expected * kept
        self._totals = float(badness.sum()), float(kept.sum())
        self._variance = max(float(self.excess @ self.excess) / self._totals[1], 1e-12)

    def gains(self, ladder: Ladder, among: Flags) -> Gains:
        """The gains of rules made of `among` and one condition from the ladder."""
        rows = np.flatnonzero(among & self.question.kept)
        rungs, (bad, count) = ladder.rungs[rows], self._totals
        columns = self.question.badness[rows], self.expected[rows], None
        tally = np.stack([np.bincount(rungs, weights, ladder.size) for weights in columns])

        def gains(masks: Floats) -> Floats:
            observed, expected, units = tally @ masks.T
            if self.question.binary:
                return rate_gains(observed, expected, units, bad, count)
            spread = 2 * self._variance * np.maximum(units * (1 - units / count), 1)
            return np.asarray((observed - expected) * np.abs(observed - expected) / spread)

        return gains


class WithinLots(Baseline):
    name = "within lots"

    def __init__(self, question: Question, strata: Strata) -> None:
        super().__init__(question, strata.stratum, strata.place)
        self._strata = strata
        self._rows = strata.order[question.kept[strata.order]]
        self._stratum = strata.stratum[self._rows]
        self._starts = np.append(np.flatnonzero(np.diff(self._stratum, prepend=-1)), len(self._rows))

    def z(self, cover: Flags, period: Flags | None = None) -> float:
        """Lots are compared only with themselves, so a rule's period needs no allowance."""
        z = self._tail(cover, self._rows, self._starts)
        inside = cover[self._rows] * 1.0
        inside -= means_by(self._stratum, inside, np.ones(len(inside)))
        # Bartlett's formula: runs of covered units that meet runs of scrap are fewer trials than they seem.
        return z / math.sqrt(max(1 + 2 * float(self._serial(inside) @ self._serial_excess), 1))

    def z_among(self, cover: Flags, among: Flags) -> float:
        """The same among the units that meet a rule's other conditions. Few share a lot, so like lots are pooled."""
        rows = self._rows[among[self._rows]]
        rows = rows[np.argsort(np.round(self._stratum_rate[rows], 9), kind="stable")]
        parts = -(-len(rows) * 2 // MOST_IN_STRATUM)
        return self._tail(cover, rows, np.arange(parts + 1) * len(rows) // max(parts, 1))

    def is_steady(self, cover: Flags) -> bool:
        """Whether the excess recurs, rather than coming from a few stretches of production."""
        kept = self.question.kept * 1.0
        excess = self.excess * (cover - means_by(self._strata.stratum, cover * kept, kept))
        return recurrence(np.bincount(self._strata.stretch, excess)) >= min(3, 0.7 * recurrence(excess))

    def _tail(self, cover: Flags, rows: Ints, starts: Ints) -> float:
        if self.question.binary:
            return tail_z(cover[rows] * 1.0, self.question.badness[rows] > 0, self.odds[rows], starts, lattice=True)
        return tail_z(self.excess[rows], cover[rows], self.odds[rows], starts, lattice=False)

    @cached_property
    def _stratum_rate(self) -> Floats:
        kept = self.question.kept * 1.0
        return means_by(self._strata.stratum, self.question.badness * kept, kept)

    @cached_property
    def _serial_excess(self) -> Floats:
        return self._serial(self.excess[self._rows])

    def _serial(self, centred: Floats) -> Floats:
        """Autocorrelations within strata, less what centring alone brings about."""
        sizes = np.diff(self._starts)
        squares = np.add.reduceat(centred**2, self._starts[:-1])
        lags = np.arange(1, _LAGS + 1)
        apart = np.zeros(len(centred) + _LAGS * len(sizes))
        apart[np.arange(len(centred)) + _LAGS * np.repeat(np.arange(len(sizes)), sizes)] = centred
        products = np.array([apart[lag:] @ apart[:-lag] for lag in lags])
        pairs = np.maximum(sizes - lags[:, None], 0) / np.maximum(sizes * (sizes - 1), 1)
        return np.asarray((products + pairs @ squares) / max(squares.sum(), 1e-12))


def recurrence(contributions: Floats) -> float:
    """A sum over the root of its squares: k equal contributions give the root of k, however large they are."""
    return float(contributions.sum() / math.sqrt(max(contributions @ contributions, 1e-24)))
