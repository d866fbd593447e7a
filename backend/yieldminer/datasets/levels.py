"""A column's values, and the two groups that a comparison picks from them."""

from datetime import datetime

import numpy as np
import polars as pl

from yieldminer.datasets.schemas import Groups, Member, Values, matching
from yieldminer_algorithms.errors import InputError, listing
from yieldminer_workers.nodes.cube import CubeSettings
from yieldminer_workers.tables.cube.levels import MISSING, Dimensions, Level
from yieldminer_workers.tables.sides import Split
from yieldminer_workers.tables.table import Table


def level_of(table: Table, reference: str) -> Level:
    """As a cube makes it by default."""
    usual = CubeSettings(rows=[reference])
    return Dimensions(table, usual.bins, usual.shifts).levels(reference)[0]


def members_of(level: Level, most: int | None = None) -> list[Member]:
    """In their natural order; with `most`, the most frequent first."""
    counts = np.bincount(level.codes, minlength=len(level.members))
    codes = np.argsort(-counts, kind="stable")[:most] if most else range(len(counts))
    return [Member(name=level.members[code], units=int(counts[code])) for code in codes if counts[code]]


def values_of(table: Table, column: str, search: str, most: int) -> Values:
    level = level_of(table, f"{table.need(column)}:value")
    counts = dict(zip(level.members, np.bincount(level.codes, minlength=len(level.members)).tolist(), strict=True))
    names = [name for name in matching(counts, search) if counts[name]]
    return Values(total=len(names), items=[Member(name=name, units=counts[name]) for name in names[:most]])


def split_of(table: Table, groups: Groups) -> Split:
    name = table.need(groups.column)
    if groups.at is not None:
        return _at(table.frame[name], groups.at)
    level = level_of(table, f"{name}:value")
    in_a = level.among(groups.a)
    in_b = level.among(groups.b) if groups.b else ~in_a & ~level.among([MISSING])
    names = f"{name} is {listing(groups.a)}", f"{name} is {listing(groups.b)}" if groups.b else "the rest"
    return Split(in_a, in_b, names, [name])


def _at(series: pl.Series, text: str) -> Split:
    name, dated = series.name, series.dtype.is_temporal()
    if not dated and not series.dtype.is_numeric():
        raise InputError(f"'{name}' holds neither dates nor numbers. Choose the groups from its values.")
    try:
        cut = datetime.fromisoformat(text).replace(tzinfo=None) if dated else float(text)
    except ValueError:
        raise InputError(f"'{text}' is not {'a date such as 2024-06-30' if dated else 'a number'}.") from None
    values = series.cast(pl.Datetime) if dated else series.cast(pl.Float64).fill_nan(None)
    shown = text.replace("T", " ") if dated else text
    names = f"{name} {'before' if dated else 'below'} {shown}", f"{name} from {shown}"
    return Split((values < cut).fill_null(False).to_numpy(), (values >= cut).fill_null(False).to_numpy(), names, [name])
