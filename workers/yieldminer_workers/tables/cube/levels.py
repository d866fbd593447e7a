"""The levels of a cube's dimensions: a column's values, its bins, or the calendar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.errors import InputError, nearest
from yieldminer_workers.tables.shaping.keys import number_as_text
from yieldminer_workers.tables.table import Table

MISSING = "(missing)"
FEW_VALUES = 12
"""A column of numbers with more distinct values than this is binned."""

# How a time is cut down to each grain, and how the result is written.
_CALENDAR = {
    "year": ("1y", "%Y"),
    "month": ("1mo", "%Y-%m"),
    "week": ("1w", "%G-W%V"),
    "day": ("1d", "%Y-%m-%d"),
}
_GRAINS = {"time": [*_CALENDAR, "shift", "hour"], "number": ["bins", "value"]}


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    members: list[str]
    """In their natural order, with `MISSING` last."""
    codes: Ints
    """Each unit's member."""

    def among(self, wanted: Sequence[str]) -> Flags:
        for member in wanted:
            if member not in self.members:
                raise InputError(f"'{self.name}' has no member '{member}'. {nearest(member, self.members)}")
        return np.isin(self.members, wanted)[self.codes]


@dataclass(frozen=True)
class Dimensions:
    table: Table
    bins: int
    shifts: Sequence[int]
    """The hours at which shifts start."""

    def levels(self, reference: str) -> list[Level]:
        """`column` or `column:grain`. A time column alone is the hierarchy month, day, shift."""
        wanted, _, grain = reference.rpartition(":")
        if not wanted or any(name.casefold() == reference.casefold() for name in self.table.columns):
            wanted, grain = reference, ""
        name = self.table.need(wanted)
        # Polars takes some names for patterns.
        series, column = self.table.data[name].alias(""), self.table.columns[name]
        if grain and grain not in (grains := _GRAINS.get(column.type, ["value"])):
            raise InputError(f"'{name}' cannot be grouped by '{grain}'. {nearest(grain, grains)}")
        if column.type == "time":
            return [
                self._calendar(f"{name}:{part}", series, part)
                for part in ([grain] if grain else ["month", "day", "shift"])
            ]
        measured = column.type == "number" and column.role not in ("unit", "lot", "product", "defect")
        if grain == "bins" or (not grain and measured and series.drop_nulls().n_unique() > FEW_VALUES):
            return [self._binned(name, series)]
        values = series.fill_nan(None) if series.dtype.is_numeric() else series.cast(pl.String)
        distinct, codes = _coded(values)
        names = number_as_text(distinct) if distinct.dtype.is_numeric() else distinct
        return [Level(name, [*names, MISSING], codes)]

    def _calendar(self, name: str, series: pl.Series, grain: str) -> Level:
        times = series.cast(pl.Datetime) if series.dtype == pl.Date else series
        if grain in _CALENDAR:
            every, style = _CALENDAR[grain]
            distinct, codes = _coded(times.dt.truncate(every))
            return Level(name, [*distinct.dt.strftime(style), MISSING], codes)
        starts = sorted(set(self.shifts)) if grain == "shift" else list(range(24))
        members = [f"{start:02}-{end:02}" for start, end in pairwise([*starts, starts[0]])]
        hours = times.dt.hour().to_numpy()
        codes = (np.searchsorted(starts, hours, side="right") - 1) % len(starts)
        return Level(name, [*members, MISSING], np.where(np.isnan(hours), len(starts), codes))

    def _binned(self, name: str, series: pl.Series) -> Level:
        """About as many units in each bin. Cuts are rounded before use, so that the labels are exact."""
        values = series.cast(pl.Float64).to_numpy()
        known = values[np.isfinite(values)]
        cuts = np.unique(np.quantile(known, np.linspace(0, 1, self.bins + 1), method="higher") if len(known) else [])
        if len(cuts) < 2:
            return Level(name, ["any", MISSING], np.isnan(values).astype(np.int64))
        digits = 1 - math.floor(math.log10(np.diff(cuts).min()))
        edges = [round(float(cut), digits) for cut in cuts[1 : max(len(cuts) - 1, 2)]]
        ends = [f"{edge:.15g}" for edge in edges]
        members = [f"below {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends)), f"{ends[-1]} and up"]
        codes = np.where(np.isnan(values), len(members), np.searchsorted(edges, values, side="right"))
        return Level(name, [*members, MISSING], codes)


def _coded(values: pl.Series) -> tuple[pl.Series, Ints]:
    distinct = values.drop_nulls().unique().sort()
    return distinct, (values.rank("dense") - 1).fill_null(len(distinct)).to_numpy().astype(np.int64)
