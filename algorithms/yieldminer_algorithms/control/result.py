"""Control charts and the screen, as plain values."""

from dataclasses import dataclass

from yieldminer_algorithms.chart_patterns.generator import Pattern
from yieldminer_algorithms.control.capability import Capability
from yieldminer_algorithms.control.charts import Kind
from yieldminer_algorithms.data.units import ClockKind


@dataclass(frozen=True)
class Plot:
    """Of a long chart, only the signals and each stretch's highest and lowest points."""

    statistic: str
    at: list[float]
    values: list[float]
    centre: list[float]
    low: list[float]
    high: list[float]
    rules: list[int]
    fitted: list[float]
    """The patterns' line; empty if there is none."""


@dataclass(frozen=True)
class Change:
    pattern: Pattern
    start: float
    end: float | None
    """None if it goes on."""
    size: float
    period: float | None
    """In points."""
    second_opinion: Pattern | None = None


@dataclass(frozen=True)
class ControlResult:
    parameter: str
    unit: str | None
    kind: Kind
    clock: ClockKind
    points: int
    baseline_end: float | None
    plots: list[Plot]
    signals: list[tuple[int, int, float]]
    """For each rule that fires on the first plot: its number, at how many points, and when first."""
    changes: list[Change] | None
    """None if there are too few points to scan."""
    capability: Capability | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Instability:
    parameter: str
    index: float
    """The points' overall sigma over their short-term sigma: 1 when stable."""
    moves: bool
    """Neighbouring points are more alike than chance allows, among so many parameters."""
    beyond: float
    """The share of points beyond 3 short-term sigma."""
    changes: list[Change] | None = None
    """None if it was not scanned."""


@dataclass(frozen=True)
class Screen:
    ranking: list[Instability]
    clock: ClockKind
    points: int
    charts: list[ControlResult]
    notes: tuple[str, ...] = ()
