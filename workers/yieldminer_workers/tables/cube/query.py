"""Aggregates a table in DuckDB.

DuckDB is handed only numbers, under names made here. No name or value of the user's is ever part of the SQL.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Flags
from yieldminer_algorithms.errors import InputError, listing
from yieldminer_algorithms.intervals import mean_of
from yieldminer_workers.tables.cube.levels import Level
from yieldminer_workers.tables.cube.result import Cube, Group
from yieldminer_workers.tables.table import Table
from yieldminer_workers.tables.to_dataset import units_of

MAX_CELLS = 20_000
MAX_PIVOT = 60

Statistic = Literal["mean", "sd", "min", "median", "max"]
_FUNCTIONS: dict[Statistic, str] = {"mean": "avg", "sd": "stddev_samp", "min": "min", "median": "median", "max": "max"}


@dataclass(frozen=True)
class Measure:
    column: str
    statistic: Statistic | float
    """A number is a quantile."""

    @property
    def name(self) -> str:
        what = self.statistic if isinstance(self.statistic, str) else f"p{100 * self.statistic:g}"
        return f"{what.upper() if what == 'sd' else what.capitalize()} of {self.column}"

    def sql(self, column: str) -> str:
        if isinstance(self.statistic, str):
            return f"{_FUNCTIONS[self.statistic]}({column})"
        return f"quantile_cont({column}, {self.statistic:.15f})"


def aggregate(table: Table, rows: list[Level], across: Level | None, measures: Sequence[Measure], kept: Flags) -> Cube:
    """The kept units by every prefix of `rows`, each alone and by `across`."""
    levels = rows + ([across] if across else [])
    keys = [f"k{place}" for place in range(len(levels))]
    facts = {key: pl.Series(level.codes) for key, level in zip(keys, levels, strict=True)}
    _check_size(pl.DataFrame(facts).filter(kept), levels, across)
    aliases = {name: f"m{place}" for place, name in enumerate(dict.fromkeys(m.column for m in measures))}
    facts |= {alias: _readings(table, name) for name, alias in aliases.items()}
    units = units_of(table) if table.with_role("target") else None
    is_rate = units is not None and units.outcome.kind == "pass_fail"
    outcomes = np.empty(0) if units is None else 1 - units.outcome.values if is_rate else units.outcome.values
    facts["unit"] = pl.Series(np.arange(len(kept)))

    rollups = [f"ROLLUP ({', '.join(part)})" for part in (keys[: len(rows)], keys[len(rows) :]) if part]
    found = _run(
        f"SELECT {', '.join([*keys, 'list(unit)', *(m.sql(aliases[m.column]) for m in measures)])} FROM facts "
        f"GROUP BY {', '.join(rollups)} ORDER BY {', '.join(f'{key} NULLS FIRST' for key in keys)}",
        pl.DataFrame(facts).filter(kept),
    )

    def group(codes: Sequence[int | None], inside: pl.Series, values: Sequence[Any]) -> Group:
        names = [None if code is None else level.members[code] for level, code in zip(levels, codes, strict=True)]
        lots, outcome = 0, None
        if units is not None:
            ids = np.sort(inside.to_numpy())
            distinct, lot = np.unique(units.lot[ids], return_inverse=True)
            lots, outcome = len(distinct), mean_of(outcomes[ids], lot)
        members = [name for name in names[: len(rows)] if name is not None]
        return Group(members, names[-1] if across else None, len(inside), lots, outcome, list(values))

    others = found.drop(found.columns[len(keys)]).iter_rows()
    return Cube(
        levels=[level.name for level in rows],
        across=across.name if across else None,
        outcome=None if units is None else "Yield" if is_rate else f"Mean {units.outcome.name}",
        is_rate=is_rate,
        measures=[measure.name for measure in measures],
        groups=[
            group(row[: len(keys)], inside, row[len(keys) :])
            for row, inside in zip(others, found.to_series(len(keys)), strict=True)
        ],
        lots_known=table.with_role("lot") is not None,
        notes=list(table.notes),
    )


def _check_size(codes: pl.DataFrame, levels: list[Level], across: Level | None) -> None:
    if codes.is_empty():
        raise InputError("No unit is left after 'keep' and 'where'.")
    if across and (width := codes.to_series(-1).n_unique()) > MAX_PIVOT:
        raise InputError(f"'{across.name}' would make {width:,} columns; the limit is {MAX_PIVOT}. Put it in the rows.")
    if (cells := codes.n_unique()) > MAX_CELLS:
        raise InputError(
            f"A cube by {listing(level.name for level in levels)} has {cells:,} cells; the limit is {MAX_CELLS:,}. "
            "Roll up with a smaller depth, or keep fewer members."
        )


def _readings(table: Table, name: str) -> pl.Series:
    if table.columns[name].type != "number":
        raise InputError(f"'{name}' does not hold numbers, so it cannot be a measure. Use it as a level.")
    series = table.data[name].alias("").cast(pl.Float64)
    # DuckDB refuses a variance that overflows. Readings of that size are an instrument's code for a fault.
    return series.set(series.abs() > 1e150, None)


def _run(sql: str, facts: pl.DataFrame) -> pl.DataFrame:
    import duckdb

    with duckdb.connect(config={"enable_external_access": False}) as connection:
        return pl.DataFrame(connection.register("facts", facts.to_arrow()).sql(sql))
