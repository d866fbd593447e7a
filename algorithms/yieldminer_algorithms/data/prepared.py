"""Blocks in the form that an algorithm reads again and again."""

from collections.abc import Callable
from functools import reduce
from typing import Generic, TypeVar

from yieldminer_algorithms.data.blocks import Block, add
from yieldminer_algorithms.data.dataset import Dataset

P = TypeVar("P")
T = TypeVar("T")

KEPT_BYTES = 500_000_000


class Prepared(Generic[P]):
    """Prepares each block once if it is on this machine and all fit in `KEPT_BYTES`, and otherwise on every pass."""

    def __init__(self, dataset: Dataset, prepare: Callable[[Block], P], bytes_per_reading: int) -> None:
        self._blocks, self._prepare = dataset.blocks, prepare
        fits = not dataset.far and len(dataset) * len(dataset.parameters) * bytes_per_reading <= KEPT_BYTES
        self._kept: list[P] | None = dataset.blocks.fold(lambda block: [prepare(block)], add) if fits else None

    def fold(self, measure: Callable[[P], T], combine: Callable[[T, T], T]) -> T:
        if self._kept is not None:
            return reduce(combine, map(measure, self._kept))
        prepare = self._prepare
        return self._blocks.fold(lambda block: measure(prepare(block)), combine)
