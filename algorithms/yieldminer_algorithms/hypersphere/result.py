"""A hypersphere model, and how it did on later lots."""

from dataclasses import dataclass

from yieldminer_algorithms.data.units import ClockKind
from yieldminer_algorithms.hypersphere.model import Hyperspheres
from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.scoring import Validation


@dataclass(frozen=True)
class Scored:
    row: int
    at: float
    score: float
    bad: bool


@dataclass(frozen=True)
class Alarm(Scored):
    unit: str | None
    lot: str | None
    drivers: list[tuple[str, float | str]]
    """The parameters with the largest parts in the score, and their readings."""


@dataclass(frozen=True)
class Rival:
    method: str
    false_alarms: float
    caught: float | None
    caught_alike: float | None
    """At the limit that flags just the share of the later good units that was asked for."""


@dataclass(frozen=True)
class HypersphereResult:
    model: Hyperspheres
    validation: Validation
    target: str | None
    learnt: int
    """The good units of the earlier lots."""
    false_alarms: Estimate | None
    caught: Estimate | None
    clock: ClockKind
    scores: list[Scored]
    """Of the later units. In a long run, the highest of each stretch's good units and that of its bad ones."""
    alarms: list[Alarm]
    """The strangest first."""
    drivers: list[tuple[str, int]]
    """How many of those alarms each parameter leads."""
    rivals: list[Rival]
    notes: tuple[str, ...] = ()
