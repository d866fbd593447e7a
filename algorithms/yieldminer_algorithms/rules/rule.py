"""Rules as plain data that can be stored, shown and measured again on other units."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.data import Dataset, Parameter
from yieldminer_algorithms.data.units import ClockKind, moment


@dataclass(frozen=True)
class Condition:
    """`within` is low <= x <= high, where either end may be open; `outside` is x < low or x > high.

    `levels` is any of them, and `not_levels` any other. A missing reading meets no condition but `missing`.
    """

    parameter: str
    test: Literal["within", "outside", "levels", "not_levels", "missing"]
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()
    unit: str | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    def holds(self, values: Floats, parameter: Parameter) -> Flags:
        """`values` are the parameter's readings, as a block holds them."""
        low, high = self.bounds
        if self.test == "within":
            return (values >= low) & (values <= high)
        if self.test == "outside":
            return (values < low) | (values > high)
        if self.test == "missing":
            return np.asarray(np.isnan(values))
        wanted = self.test == "levels"
        codes = [code for code, level in enumerate(parameter.levels or ()) if (level in self.levels) == wanted]
        return np.isin(values, codes)

    def __str__(self) -> str:
        if self.test == "missing":
            return f"{self.parameter} is missing"
        if self.test in ("levels", "not_levels"):
            named = " or ".join(self.levels) if len(self.levels) < 3 else f"one of {', '.join(self.levels)}"
            return f"{self.parameter} is {'not ' * (self.test == 'not_levels')}{named}"
        low, high = (f"{bound + 0.0:.10g}" for bound in self.bounds)
        unit = f" {self.unit}" if self.unit else ""
        if self.test == "outside":
            return f"{self.parameter} {'≠ ' + low if low == high else f'is outside {low} to {high}'}{unit}"
        if self.low is None:
            return f"{self.parameter} ≤ {high}{unit}"
        if self.high is None:
            return f"{self.parameter} ≥ {low}{unit}"
        return f"{self.parameter} {'= ' + low if low == high else f'is {low} to {high}'}{unit}"


@dataclass(frozen=True)
class Period:
    """A stretch of production, with both ends included, on the clock of `Units`."""

    start: float
    end: float
    clock: ClockKind

    def __str__(self) -> str:
        return f"from {moment(self.start, self.clock)} to {moment(self.end, self.clock)}"


@dataclass(frozen=True)
class Rule:
    """Units that meet every condition, and were made in the period if there is one."""

    conditions: tuple[Condition, ...]
    period: Period | None = None

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(condition.parameter for condition in self.conditions))

    def covers(self, dataset: Dataset) -> Flags:
        columns = [dataset.index[condition.parameter] for condition in self.conditions]
        covered = np.ones(len(dataset), dtype=bool)
        for condition, column, values in zip(self.conditions, columns, dataset.collect(columns), strict=True):
            covered &= condition.holds(values, dataset.parameters[column])
        if self.period is not None:
            covered &= (dataset.units.clock >= self.period.start) & (dataset.units.clock <= self.period.end)
        return covered

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) + (f", {self.period}" if self.period else "")


def round_between(kept: float, excluded: float) -> float:
    """The shortest number that separates two neighbouring readings. It may equal `kept`, never `excluded`."""
    low, high = sorted((kept, excluded))
    if not math.isfinite(high - low) or low == high:
        return kept
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high))))
    for digits in range(coarsest, coarsest + 17):
        for candidate in (round(kept, digits), round((low + high) / 2, digits)):
            if low <= candidate <= high and candidate != excluded:
                return candidate
    return kept
