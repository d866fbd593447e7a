"""Fits run side by side, each on one thread."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from yieldminer_algorithms.kernels import in_threads

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_THREAD = 300


def each(work: Callable[[T], R], items: Sequence[T], *, width: int = _WORTH_A_THREAD) -> list[R]:
    """`work` on every item. On matrices of a small `width` it is quicker than a change of thread, and gets none."""
    grain = 1 if width >= _WORTH_A_THREAD else len(items)
    parts = in_threads(lambda start, stop: [work(item) for item in items[start:stop]], len(items), grain=grain)
    return [result for part in parts for result in part]
