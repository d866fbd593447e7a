"""A cube as plain values."""

from dataclasses import dataclass

from yieldminer_algorithms.intervals import Estimate


@dataclass(frozen=True)
class Group:
    """The units that share some members: a cell, a subtotal or the total."""

    members: list[str]
    """One for each of the first levels. The total has none."""
    across: str | None
    """The pivot's member, or None for all of them."""
    units: int
    lots: int
    outcome: Estimate | None
    measures: list[float | None]


@dataclass(frozen=True)
class Cube:
    levels: list[str]
    across: str | None
    """The level that is pivoted into columns."""
    outcome: str | None
    """Yield, or the mean of a numeric target by name. None for a table with no target."""
    is_rate: bool
    measures: list[str]
    groups: list[Group]
    """In the members' order. A subtotal comes before its parts."""
    lots_known: bool
    notes: list[str]
