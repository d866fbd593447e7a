"""What every selector returns."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.data import Dataset, Units
from yieldminer_algorithms.errors import InputError

N = TypeVar("N", bound=np.number[Any])

RESAMPLES = 20
_PERIODS = 20


@dataclass(frozen=True)
class Ranking:
    method: str
    names: list[str]
    """Every parameter, best first. Equal scores go in the order of their names."""
    scores: list[float]
    k: int
    resampled: list[list[str]]
    """What is selected on each of `Halves`."""

    @property
    def selected(self) -> list[str]:
        return self.names[: self.k]


@dataclass(frozen=True, eq=False)
class Halves:
    """Random halves of the lots. Selectors keep their statistics per period, so a half costs only a sum."""

    period: Ints
    members: Flags
    """Resamples by periods."""

    @classmethod
    def of(cls, units: Units, seed: int, wanted: bool = True) -> "Halves":
        if not wanted:
            return cls(np.zeros(len(units), dtype=np.int64), np.empty((0, 1), dtype=bool))
        period = units.periods(_PERIODS)
        count = int(period.max()) + 1
        half = np.tile(np.arange(count) < (count + 1) // 2, (RESAMPLES, 1))
        return cls(period, np.random.default_rng(seed).permuted(half, axis=1))

    def sums(self, per_period: NDArray[N]) -> NDArray[N]:
        """Sums over the first axis: of all periods, and then of each half."""
        # No matrix product: BLAS threads go on spinning afterwards, and slow the next kernel.
        per_period = np.ascontiguousarray(per_period)
        sums = np.zeros((1 + len(self.members), *per_period.shape[1:]), dtype=per_period.dtype)
        sums[0] = per_period.sum(axis=0)
        for half, period in zip(*np.nonzero(self.members), strict=True):
            sums[1 + half] += per_period[period]
        return sums


def selected_columns(dataset: Dataset, ranking: Ranking | None) -> list[int] | None:
    if ranking is None:
        return None
    if absent := [name for name in ranking.selected if name not in dataset.index]:
        raise InputError(f"The ranking selects '{absent[0]}', which is no parameter here. Rank the same table.")
    return [dataset.index[name] for name in ranking.selected]


def default_k(dataset: Dataset, k: int | None) -> int:
    """Twenty, or a quarter of a narrow table: a vote for most of the columns would say nothing."""
    count = len(dataset.parameters)
    return min(count, min(20, max(2, -(-count // 4))) if k is None else k)


def best_first(dataset: Dataset, scores: Floats, most: int | None = None) -> Ints:
    # Rounding keeps the order of a sum's terms, which blocks change, from breaking a tie.
    keys = -np.round(scores, 11)
    near = np.arange(len(keys)) if most is None else np.flatnonzero(keys <= np.partition(keys, most - 1)[most - 1])
    return near[np.lexsort((dataset.name_rank[near], keys[near]))][:most]


def ranking_of(dataset: Dataset, method: str, scores: Floats, k: int, order: Ints | None = None) -> Ranking:
    """`scores` has a row for the whole table and then one for each half."""
    order = best_first(dataset, scores[0]) if order is None else order
    resampled = [[dataset.names[column] for column in best_first(dataset, row, k)] for row in scores[1:]]
    return Ranking(method, [dataset.names[column] for column in order], scores[0][order].tolist(), k, resampled)
