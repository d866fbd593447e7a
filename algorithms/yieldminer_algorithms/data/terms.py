"""Parameters as numbers that can be averaged: a measurement as it is, a category as one 0/1 term per level."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Block, Dataset, Parameter, add
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.kernels import kernel

T = TypeVar("T")

MAX_LEVELS = 100
"""A category with more levels gets terms for its most frequent ones."""


@dataclass(frozen=True, eq=False)
class Terms:
    """In the order of the parameters' names, so that the order of a table's columns never matters."""

    column: Ints
    level: Ints
    """-1 for a measurement."""
    origin: Floats
    """A typical reading. Sums are taken about it, so a large offset costs no digits."""

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, chosen: Ints | slice) -> "Terms":
        return Terms(self.column[chosen], self.level[chosen], self.origin[chosen])

    def source(self, dataset: Dataset, term: int) -> tuple[Parameter, str | None]:
        """A term's parameter and, for a category, its level."""
        parameter = dataset.parameters[self.column[term]]
        return parameter, parameter.levels[self.level[term]] if parameter.levels else None

    def read(self, values: Floats, rows: Ints, fill: Floats | None = None, out: Floats | None = None) -> Floats:
        """Terms by `rows` of a block's values, less their origins. A gap becomes `fill`, or stays NaN."""
        out = np.empty((len(self), len(rows))) if out is None else out
        fill = np.full(len(self), np.nan) if fill is None else fill
        values = values.view()
        values.flags.writeable = False  # One compiled version serves writable and read-only blocks.
        _read(values, self.column, self.level, self.origin, fill, rows.astype(np.uint64), out)
        return out

    def fold(self, dataset: Dataset, used: Ints, measure: Callable[[Block, "Terms"], T]) -> T:
        """Add up a measurement that reads only the `used` terms. It is given these terms as its block holds them."""
        columns = np.unique(self.column[used])
        if len(columns) == 0 or len(columns) > len(dataset.parameters) / 4:
            return dataset.blocks.fold(lambda block: measure(block, self), add)
        narrowed = replace(self, column=np.searchsorted(columns, self.column))
        return dataset.blocks.fold(lambda block: measure(block, narrowed), add, columns)


def terms_of(dataset: Dataset) -> Terms:
    """With origins of zero."""
    levels = [np.array([-1])] * len(dataset.parameters)
    for column in np.flatnonzero(dataset.is_category).tolist():
        levels[column] = _levels(dataset, column)
    by_name = np.argsort(dataset.name_rank)
    columns = np.repeat(by_name, [len(levels[column]) for column in by_name])
    level = np.concatenate([levels[column] for column in by_name])
    return Terms(columns, level, np.zeros(len(level)))


def centred_terms(dataset: Dataset) -> Terms:
    """For a linear model: measurements are taken about their medians, and one of two levels says all."""
    terms = terms_of(dataset)
    terms = terms[np.flatnonzero((terms.level != 0) | (np.bincount(terms.column)[terms.column] != 2))]
    medians = np.nan_to_num(profile_of(dataset).quantiles(np.array([0.5]))[:, 0])
    return replace(terms, origin=np.where(terms.level < 0, medians[terms.column], 0.0))


def _levels(dataset: Dataset, column: int) -> Ints:
    count = len(dataset.parameters[column].levels or ())
    if count <= MAX_LEVELS:
        return np.arange(max(count, 1))

    def tally(block: Block) -> Ints:
        return np.bincount(block.values[~np.isnan(block.values)].astype(np.int64), minlength=count)

    return np.sort(np.argsort(-dataset.blocks.fold(tally, add, np.array([column])), kind="stable")[:MAX_LEVELS])


@kernel
def _read(values: Floats, column: Ints, level: Ints, origin: Floats, fill: Floats, rows: Ints, out: Floats) -> None:
    for term in range(len(column)):
        source, target = values[column[term]], out[term]
        wanted, zero, gap = level[term], origin[term], fill[term]
        for place in range(len(rows)):
            value = source[rows[place]]
            reading = value - zero if wanted < 0 else 1.0 * (value == wanted)
            target[place] = reading if value == value else gap
