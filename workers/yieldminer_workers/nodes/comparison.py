"""The node that compares two datasets, periods or groups."""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from yieldminer_algorithms import comparison
from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.comparison import Comparison, Formula, Indicator
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.expressions import compile_expression
from yieldminer_workers.tables.sides import Split, sides_of, split_by
from yieldminer_workers.tables.table import Column, Table
from yieldminer_workers.views.comparison import show_comparison
from yieldminer_workers.workflow.node import ColumnHint, Settings, node


class CompareSettings(Settings):
    a: str | None = None
    """The condition that units of side A meet, such as tool == "T1" or time < "2024-06-01"."""
    b: str | None = None
    """The condition for side B. By default the rest, or all of the second table."""
    by: Literal["any"] | Indicator = "any"
    """The indicator to test and rank by."""
    formula: str | None = None
    """Your own ranking over the indicators, highest first, such as abs(mean_b - mean_a) / sd_a."""
    top: int = Field(10, ge=1, le=1_000)
    """How many parameters to list."""
    lot: ColumnHint | None = None
    """The lot column, or none. Recognised when left out."""
    time: ColumnHint | None = None
    """The column that tells when a unit was made, or none. Recognised when left out."""


@node("Compare", "Explore", view=show_comparison)
def compare(table: Table, other: Table | None, settings: CompareSettings) -> Comparison:
    """Ranks the parameters that differ between two tables, periods or groups, with p-values that allow for lots."""
    return compare_split(*split_by(table, other, settings.a, settings.b), settings)


def compare_split(table: Table, split: Split, settings: CompareSettings) -> Comparison:
    if settings.formula and settings.by != "any":
        raise InputError("Rank either by an indicator or by a formula, not by both.")
    by = _ranking(settings.formula) if settings.formula else settings.by
    sides = sides_of(table, split, {"lot": settings.lot, "time": settings.time})
    result = comparison.compare(sides.dataset, sides.in_b, by, top=settings.top, names=sides.names)
    return replace(result, notes=sides.notes)


def _ranking(formula: str) -> Formula:
    try:
        score = compile_expression(formula, dict.fromkeys(comparison.FORMULA_NAMES, Column("number")), "number")
    except InputError as error:
        raise InputError(f"{error} A ranking formula reads {', '.join(comparison.FORMULA_NAMES)}.") from None

    def evaluate(indicators: dict[str, Floats]) -> Floats:
        return np.asarray(pl.DataFrame(indicators, nan_to_null=True).with_columns(score=score)["score"].to_numpy())

    return evaluate
