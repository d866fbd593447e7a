"""What a search for patterns returns."""

from dataclasses import dataclass, replace
from typing import Literal

from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.rules import Rule
from yieldminer_algorithms.rules.space import RuleSpace

Method = Literal["best", "frequent", "smp"]
Side = Literal["scrap", "good"]


@dataclass(frozen=True)
class Later:
    """A pattern in the latest lots. They took part in the search, so this shows persistence and is no test."""

    units: int
    rate: Estimate | None
    rate_outside: float | None


@dataclass(frozen=True)
class Pattern:
    rule: Rule
    units: int
    bad: int
    lots: int
    rate: Estimate
    rate_outside: float | None
    lift: float
    """How many times as common the wanted class is here as overall."""
    sup_max: float | None
    later: Later | None
    redundant: str | None
    """Why pruning drops it."""
    space: RuleSpace | None


@dataclass(frozen=True)
class Patterns:
    patterns: list[Pattern]
    method: Method
    side: Side
    units: int
    bad: int
    bad_means: str | None
    """For a numeric target, the units that count as bad."""
    parameters: int
    max_length: int
    complete_length: int
    """Every combination of up to this many conditions was tried."""
    qualified_more: bool
    """Whether the list was full, so that weaker combinations may qualify too."""
    pruned: bool


def prune(found: Patterns, k: int | None = None, min_lift: float = 1.0) -> Patterns:
    kept = [pattern for pattern in found.patterns if pattern.redundant is None and pattern.lift >= min_lift]
    return replace(found, patterns=kept[:k], pruned=True, qualified_more=found.qualified_more or kept != kept[:k])
