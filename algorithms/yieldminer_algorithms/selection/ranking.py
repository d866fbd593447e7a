"""What every selector returns."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Dataset, Units
from yieldminer_algorithms.errors import InputError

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
    members: Floats
    """Resamples by periods: 1 where the period is in the half."""

    @classmethod
    def of(cls, units: Units, seed: int) -> "Halves":
        period = units.periods(_PERIODS)
        count = int(period.max()) + 1
        half = np.tile(np.arange(count) < (count + 1) // 2, (RESAMPLES, 1))
        return cls(period, np.random.default_rng(seed).permuted(half, axis=1).astype(np.float64))

    def sums(self, per_period: Floats | Ints) -> Floats:
        """Sums over the first axis: of all periods, and then of each half."""
        return np.tensordot(np.vstack([np.ones(self.members.shape[1]), self.members]), per_period, axes=1)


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


def best_first(dataset: Dataset, scores: Floats) -> Ints:
    # Rounding keeps the order of a sum's terms, which blocks change, from breaking a tie.
    return np.lexsort((dataset.name_rank, -np.round(scores, 11)))


def ranking_of(dataset: Dataset, method: str, scores: Floats, k: int, order: Ints | None = None) -> Ranking:
    """`scores` has a row for the whole table and then one for each half."""
    order = best_first(dataset, scores[0]) if order is None else order
    resampled = [[dataset.names[column] for column in best_first(dataset, row)[:k]] for row in scores[1:]]
    return Ranking(method, [dataset.names[column] for column in order], scores[0][order].tolist(), k, resampled)
