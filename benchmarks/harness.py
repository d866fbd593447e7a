"""Times the product and a peer side by side."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Comparison:
    """One line of the benchmark table."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None
    """The least acceptable `theirs / ours`."""
    answers: str
    """How the two answers compare, as measured in this run."""
    agree: bool

    @property
    def holds(self) -> bool:
        return self.agree and (self.target is None or self.theirs / self.ours >= self.target)

    def __str__(self) -> str:
        target = "" if self.target is None else f"{self.target:.3g}x"
        cells = [self.work, self.peer, f"{self.ours:.3g} s", f"{self.theirs:.3g} s"]
        cells += [f"{self.theirs / self.ours:,.{0 if self.theirs > 20 * self.ours else 2}f}x", target, self.answers]
        return f"| {' | '.join(cells)} |{'' if self.holds else ' MISSED'}"


@dataclass(frozen=True)
class Row:
    cells: list
    holds: bool = True

    def __str__(self):
        return f"| {' | '.join(map(str, self.cells))} |{'' if self.holds else ' MISSED'}"


HEADER = "| Work | Peer | Yieldminer | Peer's time | Ratio | Target | Answers |\n|---|---|--:|--:|--:|--:|---|"


def timed(work: Callable[[], T], *, repeats: int = 5, budget: float = 5.0) -> tuple[float, T]:
    """The best of up to `repeats` runs, and the answer. Repeats stop after `budget` seconds.

    Warm up anything that compiles on a small input first: a slow first run is not repeated.
    """
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < budget):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def output_of(command: Sequence[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
