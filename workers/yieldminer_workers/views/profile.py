"""A table profile's view."""

from collections import Counter

from yieldminer_workers.tables.profile import ColumnProfile, TableProfile
from yieldminer_workers.tables.table import ColumnType
from yieldminer_workers.views.parts import Cell, Format, Grid, Part, Stats, Text

_PROBLEMS_SHOWN = 10
_TITLES: dict[str, Format] = {
    "Column": "text",
    "Type": "text",
    "Role": "text",
    "Missing": "count",
    "Distinct": "count",
    "Values": "text",
}
_PLURALS: dict[ColumnType, str] = {
    "number": "Numbers",
    "category": "Categories",
    "time": "Times",
    "identifier": "Identifiers",
}


def show_profile(profile: TableProfile, shown: int = 60) -> list[Part]:
    types = Counter(column.type for column in profile.columns)
    figures = {
        "Rows": profile.rows,
        "Columns": len(profile.columns),
        **{title: types[kind] for kind, title in _PLURALS.items() if types[kind]},
        "Missing cells": sum(column.missing for column in profile.columns),
    }
    # In a table of thousands of sensors, the few other columns are the ones to check.
    columns = profile.columns
    if len(columns) > shown:
        columns = sorted(columns, key=lambda c: c.type == "number" and c.role in ("parameter", "ignored"))
    problems = [column.problem for column in columns if column.problem]
    if len(problems) > _PROBLEMS_SHOWN:
        problems[_PROBLEMS_SHOWN:] = [f"{len(problems) - _PROBLEMS_SHOWN:,} more columns could not be read safely."]
    return [
        Stats([(title, f"{count:,}") for title, count in figures.items()]),
        Grid(_TITLES, [_row(column) for column in columns], shown),
        *(Text(problem, "warning") for problem in problems),
        *(Text(note, "note") for note in profile.notes),
    ]


def _row(column: ColumnProfile) -> list[Cell]:
    role = f"set aside: {column.set_aside}" if column.set_aside else column.role
    return [column.name, column.type, role, column.missing, column.distinct, _values(column)]


def _values(column: ColumnProfile) -> str:
    if column.min is None or column.max is None:
        counts = [f"{level[:30]} ({count:,})" for level, count in column.levels.items()]
        return ", ".join([*counts, "…"] if 0 < len(counts) < column.distinct else counts)
    ends = dict.fromkeys(_end(value) for value in (column.min, column.max))
    return " to ".join(ends) + (f" {column.unit}" if column.unit else "")


def _end(value: float | str) -> str:
    if isinstance(value, str):
        return value[:19].removesuffix("T00:00:00").replace("T", " ")
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
