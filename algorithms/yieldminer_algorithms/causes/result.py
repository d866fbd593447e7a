"""Causes and suspects as plain data."""

from dataclasses import dataclass
from typing import Literal

from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.response import Response
from yieldminer_algorithms.rules import Rule
from yieldminer_algorithms.rules.space import RuleSpace
from yieldminer_algorithms.timeline import Timeline


@dataclass(frozen=True)
class Later:
    """A rule on the last 30% of production."""

    units: int
    inside: float | None
    outside: float | None
    verdict: Literal["holds", "fades", "unclear", "over"]
    """`unclear`: the later units neither confirm nor contradict it. `over`: its period ended before them."""


@dataclass(frozen=True)
class Cause:
    """An established cause, or with a `doubt` a suspect."""

    rule: str
    parameters: list[str]
    rules: list[Rule]
    """A unit is affected if it meets any of them. Nearly always there is one."""
    p_adjusted: float
    compared: str
    """within lots, or between lots."""
    raises: bool
    """False for a cause of low values."""
    defect: str | None
    """The defect code that the figures count, if the cause shows only in that code."""
    units: int
    lot_count: int
    lots: list[str]
    """The affected lots, those with most affected units first. Empty if lots have no names."""
    inside: Estimate
    outside: Estimate
    saving: Estimate
    """How far the scrap rate, or the mean, of all production would move if the rule were avoided."""
    defects: list[str]
    """The defect codes that make up most of the excess."""
    stand_ins: dict[str, list[str]]
    """For a parameter of the rule, the columns that the data cannot tell apart from it."""
    later: Later | None
    doubt: str | None
    chart: Response | RuleSpace | Timeline


@dataclass(frozen=True)
class Causes:
    target: str
    is_rate: bool
    units: int
    overall: float
    alpha: float
    max_conditions: int
    parameters: int
    """How many were searched."""
    causes: list[Cause]
    """The one with the largest saving first."""
    suspects: list[Cause]
    notes: list[str]
