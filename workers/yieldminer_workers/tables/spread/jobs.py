"""Work on many items: on the cluster that the running step has, and otherwise in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Protocol, TypeVar

from yieldminer_algorithms.data import add

S = TypeVar("S")
T = TypeVar("T")


class Cluster(Protocol):
    def fold(self, work: Callable[[S], T], combine: Callable[[T, T], T], items: Sequence[S]) -> T:
        """Results are combined in the order of their items."""


# A table outlives the step that made it, and the server opens it with no cluster at all.
_CLUSTER = ContextVar[Cluster | None]("cluster", default=None)


@contextmanager
def using(cluster: Cluster | None) -> Iterator[None]:
    token = _CLUSTER.set(cluster)
    try:
        yield
    finally:
        _CLUSTER.reset(token)


def fold(work: Callable[[S], T], combine: Callable[[T, T], T], items: Sequence[S]) -> T:
    cluster = _CLUSTER.get()
    return reduce(combine, map(work, items)) if cluster is None else cluster.fold(work, combine, items)


def each(work: Callable[[S], T], items: Sequence[S]) -> list[T]:
    return fold(lambda item: [work(item)], add, items) if items else []
