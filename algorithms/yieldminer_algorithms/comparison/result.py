"""What a comparison finds, as plain values. Every pair holds side A, then side B."""

from dataclasses import dataclass, field
from typing import Literal

Indicator = Literal["mean", "median", "spread", "distribution", "missing"]
Pair = tuple[float | None, float | None]


@dataclass(frozen=True)
class Overlay:
    """Each side's share of its readings in each bin or level."""

    at: list[float] | list[str]
    """The middles of the bins, or the levels. The outermost bins take in what lies beyond them."""
    shares: tuple[list[float], list[float]]


@dataclass(frozen=True)
class Difference:
    parameter: str
    level: str | None
    """For a category, the level that differs most. Its mean is its share of the units."""
    unit: str | None
    score: float
    """What it is ranked by: the formula's value, or else a size between 0 and 1."""
    p_adjusted: float | None
    """None when the lots are too few for a test."""
    differs_in: list[Indicator]
    """The indicators whose difference is established."""
    distance: float | None
    """Kolmogorov-Smirnov: the largest gap between the shares of readings below any value."""
    overlay: Overlay
    mean: Pair
    median: Pair
    spread: Pair
    """The standard deviation."""
    missing: Pair


@dataclass(frozen=True)
class Trait:
    """A range or level that is usual on one side and less so on the other."""

    parameter: str
    level: str | None
    unit: str | None
    usual: Pair
    """The side's 5th and 95th percentiles."""
    own_share: float
    other_share: float


@dataclass(frozen=True)
class Side:
    name: str
    units: int
    lots: int
    representative: list[Trait]


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Side, Side]
    by: str
    """An indicator, `any` or `formula`."""
    parameters: int
    established: int | None
    """How many parameters differ. None when the lots are too few for any test."""
    differences: list[Difference]
    """Best first."""
    lots_known: bool
    notes: list[str] = field(default_factory=list)
