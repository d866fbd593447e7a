"""Readings as one byte each: equal-frequency bins, a category's levels, and a bin for missing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Bytes, Floats, Ints
from yieldminer_algorithms.data import Block, Dataset
from yieldminer_algorithms.data.prepared import Prepared
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.kernels import in_threads, kernel

MAX_BINS = 255

Coded = tuple[Ints, Bytes]
"""A block's row ids and codes."""


@dataclass(frozen=True, eq=False)
class Bins:
    """A code is 0 for a missing reading, and otherwise 1 plus the number of edges below it."""

    edges: Floats
    levels: dict[int, Bytes]
    """For each category column, the code of every level. The rarest levels beyond `MAX_BINS` share one."""

    @cached_property
    def sizes(self) -> Ints:
        sizes = np.full(len(self.edges), self.edges.shape[1] + 2)
        for column, codes in self.levels.items():
            sizes[column] = int(codes.max()) + 1
        return sizes

    @cached_property
    def starts(self) -> Ints:
        """Where each column's codes begin when all are stacked."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    def encode(self, block: Block) -> Coded:
        values, codes = block.values, np.empty(block.values.shape, dtype=np.uint8)
        grain = 100_000 // max(len(block.rows), 1)
        in_threads(lambda a, b: _encode(values[a:b], self.edges[a:b], codes[a:b]), len(values), grain=grain)
        for column, of_level in self.levels.items():
            codes[column] = of_level[np.nan_to_num(values[column], nan=-1).astype(np.int64)]
        return block.rows, codes


def binned(dataset: Dataset, count: int) -> tuple[Bins, Prepared[Coded]]:
    def compute() -> tuple[Bins, Prepared[Coded]]:
        profile = profile_of(dataset)
        edges = np.full((len(dataset.parameters), count - 1), np.inf)
        _cut(profile.ordered, profile.present, edges)
        levels = {
            column: _level_codes(profile.ordered[column, : profile.present[column]], len(parameter.levels))
            for column, parameter in enumerate(dataset.parameters)
            if parameter.levels is not None
        }
        bins = Bins(edges, levels)
        return bins, Prepared(dataset, bins.encode, 1)

    return dataset.shared(("bins", count), compute)


def classes_of(dataset: Dataset) -> Ints:
    """The outcome as class numbers; a number is cut into fifths."""
    values = dataset.units.outcome.values
    if dataset.units.outcome.kind == "number":
        cuts = np.unique(np.quantile(values, [0.2, 0.4, 0.6, 0.8]))
        # A value that fills more than a fifth gets a class of its own.
        tied = [cut for cut in cuts if np.count_nonzero(values == cut) > len(values) / 5]
        values = (np.searchsorted(cuts, values) + np.searchsorted(tied, values, side="right")).astype(np.float64)
    return np.unique(values, return_inverse=True)[1]


def _level_codes(sample: Floats, count: int) -> Bytes:
    place = np.arange(count)
    if count > MAX_BINS:
        place = np.argsort(np.argsort(-np.bincount(sample.astype(np.int64), minlength=count), kind="stable"))
    return np.append(np.minimum(place + 1, MAX_BINS), 0).astype(np.uint8)


@kernel
def _cut(ordered: Floats, present: Ints, edges: Floats) -> None:
    most = edges.shape[1]
    for column in range(len(ordered)):
        sample, size, steps = ordered[column], present[column], 0
        for place in range(1, size):
            if sample[place] != sample[place - 1]:
                steps += 1
                if steps > most:
                    break
                edges[column, steps - 1] = sample[place - 1]
        if steps > most:
            for edge in range(most):
                edges[column, edge] = sample[((edge + 1) * size - 1) // (most + 1)]
                # A value that fills more than a bin gets one of its own.
                if edge > 0 and edges[column, edge] == edges[column, edge - 1]:
                    edges[column, edge - 1] = np.nextafter(edges[column, edge], -np.inf)
        elif size > 0 and steps + 2 <= most:
            # Spare bins go to values too rare to be in the sample, such as an alarm flag.
            edges[column, steps] = sample[size - 1]
            edges[column, steps + 1] = np.nextafter(sample[0], -np.inf)


@kernel
def _encode(values: Floats, edges: Floats, codes: Bytes) -> None:
    for column in range(len(values)):
        for start in range(0, values.shape[1], 2048):
            readings, out = values[column, start : start + 2048], codes[column, start : start + 2048]
            for row in range(len(readings)):
                out[row] = readings[row] == readings[row]
            for edge in edges[column]:
                for row in range(len(readings)):
                    out[row] += np.uint8(readings[row] > edge)
