"""What a table holds, column by column."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from yieldminer_workers.tables.data import each_column
from yieldminer_workers.tables.roles import assign_roles
from yieldminer_workers.tables.table import Column, ColumnType, Role, Table

_LEVELS_SHOWN = 5


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    type: ColumnType
    role: Role
    missing: int
    distinct: int
    """Different values, a gap not counted."""
    min: int | float | str | None
    """A number, or a time in ISO 8601; None for text."""
    max: int | float | str | None
    mean: float | None
    levels: dict[str, int]
    """A category's most frequent values, with their counts."""
    unit: str | None
    set_aside: str | None
    problem: str | None


@dataclass(frozen=True)
class TableProfile:
    rows: int
    columns: list[ColumnProfile]
    notes: list[str]


def profile_table(table: Table) -> TableProfile:
    """Roles that are not yet assigned are shown as an analysis would guess them."""
    if table.with_role("target") is None:
        table = assign_roles(table)
    known = table.columns
    columns = each_column(table.data, lambda series: _profile(series, known[series.name]), known)
    return TableProfile(table.data.height, list(columns.values()), list(table.notes))


def _profile(series: pl.Series, column: Column) -> ColumnProfile:
    missing = series.null_count()
    ordered = column.type in ("number", "time")
    low, high = (_plain(series.min()), _plain(series.max())) if ordered else (None, None)
    mean = _plain(series.mean()) if column.type == "number" else None
    return ColumnProfile(
        name=series.name,
        type=column.type,
        role=column.role,
        missing=missing,
        distinct=series.n_unique() - bool(missing),
        min=low,
        max=high,
        mean=None if mean is None else float(mean),
        levels=_levels(series) if column.type == "category" else {},
        unit=column.unit,
        set_aside=column.set_aside,
        problem=column.problem,
    )


def _plain(value: object) -> int | float | str | None:
    return value.isoformat() if isinstance(value, datetime) else value if isinstance(value, int | float) else None


def _levels(series: pl.Series) -> dict[str, int]:
    counts = series.drop_nulls().alias("level").value_counts().cast({"level": pl.String})
    return dict(counts.sort("count", "level", descending=[True, False]).head(_LEVELS_SHOWN).iter_rows())
