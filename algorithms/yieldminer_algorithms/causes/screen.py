"""Proposes rules from all columns. It only proposes: every finalist is refined and tested on all units."""

from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints, Words
from yieldminer_algorithms.causes.baseline import Baseline
from yieldminer_algorithms.causes.counting import PLANES, TILE, extend, item_gains
from yieldminer_algorithms.causes.items import coarse_items
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.sampling import balanced_rows, sample_rows
from yieldminer_algorithms.kernels import in_threads
from yieldminer_algorithms.rules.bitsets import WITHIN, pack_flags

Sketch = tuple[int, ...]
"""A rule as item numbers."""

_SAMPLE_READINGS = 60_000_000
_SAMPLE_ROWS = (4_096, 65_536)
_SIFTED_ROWS = 2_048
_BEAM = 128
_FINALISTS = 5
_CHILDREN = 4
_UNSIFTED_WORDS = 30_000_000
_PAIR_WORDS = 2_500_000_000
_CLUMPED = 0.4


class Screen:
    """Coarse conditions as bitsets. A large table is sampled, with as many of its bad units as fit."""

    def __init__(self, dataset: Dataset) -> None:
        units = self._units = dataset.units
        size = int(np.clip(_SAMPLE_READINGS // len(dataset.parameters), *_SAMPLE_ROWS))
        sample = balanced_rows(units.outcome.is_bad.astype(np.int64), size)
        is_bad = units.outcome.is_bad
        self.sampled_odds = (is_bad[sample].sum() / is_bad.sum()) / ((~is_bad[sample]).sum() / (~is_bad).sum())
        self._values = dataset.collect(rows=sample)
        self._slots = np.lexsort((units.clock[sample], units.lot[sample]))
        self.rows = sample[self._slots]
        """The unit behind each bit, lot by lot."""
        self.items = coarse_items(dataset)
        self.bits = self.items.pack(self._values, self._slots)
        self.share = np.bitwise_count(self.bits).sum(axis=1) / len(sample)
        self.is_level = dataset.is_category[self.items.column] & (self.items.test == WITHIN)

    def words(self, flags: Flags) -> Words:
        return pack_flags(flags[self.rows])

    def pack(self, places: Ints) -> Words:
        """The items over some of `rows`; -1 pads."""
        return self.items.pack(self._values, np.where(places < 0, -1, self._slots[places]))

    @cached_property
    def clumped(self) -> Ints:
        """The items of the columns that hardly vary within lots."""
        lot = self._units.lot[self.rows]
        has_next = np.append(lot[1:] == lot[:-1], False)
        has_next[63::64] = False
        pairs, count = pack_flags(has_next), max(int(has_next.sum()), 1)
        usable = np.flatnonzero((np.abs(self.share - 0.5) < 0.3) | self.is_level & (self.share > 0) & (self.share < 1))
        bits, share = self.bits[usable], self.share[usable]
        switches = np.bitwise_count((bits ^ (bits >> np.uint64(1))) & pairs).sum(axis=1) / count
        # Rare levels count by their size, lest a few that happen to be adjacent decide.
        columns = self.items.column[usable]
        seen, due = np.bincount(columns, switches), np.bincount(columns, 2 * share * (1 - share))
        return np.flatnonzero(np.isin(self.items.column, np.flatnonzero(seen < (1 - _CLUMPED) * due)))

    def lot_shares(self, items: Ints, kept: Flags, lots: Ints) -> Floats:
        """Items by `lots`: the share of each lot's kept units that meet the item."""
        lot, kept = self._units.lot[self.rows], kept[self.rows]
        starts = np.flatnonzero(np.diff(lot, prepend=-1))
        met = np.unpackbits(self.bits[items].view(np.uint8), axis=1, count=len(lot), bitorder="little") & kept
        sizes = np.bincount(lot, kept, self._units.lot_count)
        counts = np.zeros((len(items), len(sizes)))
        counts[:, lot[starts]] = np.add.reduceat(met, starts, axis=1, dtype=np.int32)
        return np.where(sizes > 0, counts / np.maximum(sizes, 1), self.share[items, None])[:, lots]

    def best_by_columns(self, sketches: Ints, scores: Floats, most: int, per_set: int = 1) -> Ints:
        """The places of the best sketches, with at most `per_set` on the same columns."""
        order = np.flatnonzero(scores > 0)
        if len(order) > 40 * most:
            order = order[scores[order] >= np.partition(scores[order], -40 * most)[-40 * most]]
        order = order[np.argsort(-scores[order], kind="stable")]
        taken: dict[frozenset[int], int] = {}
        places = []
        for place, columns in zip(order.tolist(), self.items.column[sketches[order]].tolist(), strict=True):
            key = frozenset(columns)
            taken[key] = taken.get(key, 0) + 1
            if len(key) == len(columns) and taken[key] <= per_set:
                places.append(place)
            if len(places) == most:
                break
        return np.array(places, dtype=np.int64)


class Beam:
    """One search of the screen, for the units and expectations of one baseline."""

    def __init__(self, screen: Screen, baseline: Baseline) -> None:
        self._screen, question = screen, baseline.question
        kept, excess = question.kept[screen.rows], baseline.excess[screen.rows]
        if question.binary:
            bad, rates = question.badness[screen.rows] > 0, baseline.expected[screen.rows]
            rates = rates * screen.sampled_odds / (1 + rates * (screen.sampled_odds - 1))
        else:
            bad = excess > np.quantile(excess[kept], 0.75) if kept.any() else kept
            rates = np.full(len(bad), (bad & kept).sum() / max(kept.sum(), 1))
        self._bad, self._good = np.flatnonzero(bad & kept), np.flatnonzero(~bad & kept)
        steps = np.rint(rates * kept / max(rates.max(), 1e-9) * (2**PLANES - 1)).astype(np.int64)
        self._target = pack_flags(np.vstack([bad, (steps >> np.arange(PLANES)[:, None]) % 2 > 0]))
        self._totals = np.array([len(self._bad), kept.sum(), len(self._bad) / max(steps.sum(), 1)])
        self._kept = pack_flags(kept)
        scoring = self._kept, self._target, self._totals
        parts = in_threads(
            lambda start, stop: item_gains(screen.bits[start:stop], *scoring), len(screen.bits), grain=8_192
        )
        self._gains = np.concatenate(parts)
        self._singles: Ints = np.arange(len(screen.items))[:, None]

    def singles(self, among: Flags | bool = True) -> list[Sketch]:
        return self._finalists(self._singles, self._gains * among)

    def near_best(self, most: int) -> list[Sketch]:
        """Single conditions that come anywhere near the best one."""
        return self._finalists(self._singles, self._gains * (self._gains > self._gains.max(initial=0) / 3), most)

    def grown(self, longest: int) -> list[Sketch]:
        """The best longer rules that grow from the best single conditions."""
        everything, finalists = self._singles[:, 0], []
        parents = self._screen.best_by_columns(self._singles, self._gains, _BEAM, per_set=2)
        rules, gains = self._singles[parents], self._gains[parents]
        for _ in range(longest - 1):
            rules, gains = self._children(rules, gains, everything, 2.5)
            finalists += self._finalists(rules, gains)
            parents = self._screen.best_by_columns(rules, gains, _BEAM)
            rules, gains = rules[parents], gains[parents]
        return finalists

    def all_pairs(self, longest: int) -> list[Sketch]:
        """The best of all pairs of broad conditions, which need no effect alone, and what grows from them."""
        share, words = self._screen.share, self._samples[0].shape[1]
        for least in (0.1, 0.2, 0.3):
            broad = np.flatnonzero((share >= least) & (share <= 0.7) & (self._screen.items.test == WITHIN))
            if len(broad) ** 2 * words / 2 <= _PAIR_WORDS:
                break
        rules, gains = self._children(broad[:, None], self._gains[broad], broad, 3.3, unordered=True)
        finalists = self._finalists(rules, gains)
        if longest > 2:
            parents = self._screen.best_by_columns(rules, gains, _BEAM)
            finalists += self._finalists(*self._children(rules[parents], gains[parents], self._singles[:, 0], 2.5))
        return finalists

    @cached_property
    def _samples(self) -> tuple[Words, int]:
        """Items by words over some bad units and as many good ones, and how many of the words are bad."""
        bad = self._bad[sample_rows(len(self._bad), _SIFTED_ROWS)]
        good = self._good[sample_rows(len(self._good), max(-(-len(bad) // 64) * 64, 512))]
        return self._screen.pack(np.concatenate([bad, np.full(-len(bad) % 64, -1), good])), -(-len(bad) // 64)

    @cached_property
    def _all_tiles(self) -> Words:
        return _tiled(self._samples[0])

    def _children(
        self, rules: Ints, gains: Floats, items: Ints, least_z: float, *, unordered: bool = False
    ) -> tuple[Ints, Floats]:
        bits, (samples, bad_words) = self._screen.bits, self._samples
        if len(rules) * len(items) * bits.shape[1] <= _UNSIFTED_WORDS:
            least_z = -100.0
        tiles = self._all_tiles if len(items) == len(samples) else _tiled(samples[items])
        first_tiles = np.arange(len(rules)) // TILE * unordered
        best_items, best_gains = np.zeros((len(rules), _CHILDREN), dtype=np.int64), np.zeros((len(rules), _CHILDREN))

        sifting, scoring = (bad_words, least_z), (self._target, self._totals)

        def grow(start: int, stop: int) -> None:
            part = slice(start, stop)
            parents = np.bitwise_and.reduce(bits[rules[part]], axis=1) & self._kept
            own = parents, np.bitwise_and.reduce(samples[rules[part]], axis=1), gains[part], first_tiles[part]
            extend(own, (bits, items, self._gains, tiles), sifting, scoring, best_items[part], best_gains[part])

        in_threads(grow, len(rules), grain=32, per_core=8)
        return np.column_stack([np.repeat(rules, _CHILDREN, axis=0), best_items.ravel()]), best_gains.ravel()

    def _finalists(self, rules: Ints, gains: Floats, most: int = _FINALISTS) -> list[Sketch]:
        return [tuple(rule) for rule in rules[self._screen.best_by_columns(rules, gains, most)].tolist()]


def _tiled(samples: Words) -> Words:
    padded = np.pad(samples, ((0, -len(samples) % TILE), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, TILE, samples.shape[1]).transpose(0, 2, 1))
