"""What shaping does to a table's cells, whether they are in memory or spread over block files."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import polars as pl

from yieldminer_workers.tables.spread.frame import Spread

T = TypeVar("T")

Data = pl.DataFrame | Spread


def gathered(data: Data) -> pl.DataFrame:
    """In memory. A spread table that is too large for that is refused."""
    return data.collect() if isinstance(data, Spread) else data


def held_width(data: Data) -> int:
    """How many of the columns take memory."""
    return len(data.held) if isinstance(data, Spread) else data.width


def renamed(data: Data, names: Mapping[str, str]) -> Data:
    """Only these columns, by reference, each under its new name."""
    if isinstance(data, Spread):
        return data.renamed(names)
    return pl.DataFrame([data.get_column(name).alias(new) for name, new in names.items()])


def columns_of(data: Data, names: Iterable[str]) -> pl.DataFrame:
    return gathered(renamed(data, {name: name for name in names}))


def rows_of(data: Data, rows: pl.Series) -> Data:
    """The rows at these places; a null gives an empty row. Taking all in their order copies nothing."""
    if len(rows) == data.height and rows.equals(pl.int_range(data.height, eager=True)):
        return data
    if isinstance(data, Spread):
        return data.take(rows.cast(pl.Int64).fill_null(-1).to_numpy())
    if not data.height:
        return data.clear(len(rows))
    rows = rows.cast(pl.UInt32)
    return pl.DataFrame([series.gather(rows) for series in data])


def beside(data: Data, other: Data) -> Data:
    """The other's columns go last, or in place of those of the same name."""
    if isinstance(data, Spread):
        return data.beside(other)
    if isinstance(other, Spread):
        return other.beside(data).beside(other).only(dict.fromkeys([*data.columns, *other.columns]))
    return pl.DataFrame(data.to_dict() | other.to_dict())


def computed(data: Data, sources: Iterable[str], compute: Callable[[pl.DataFrame], pl.DataFrame]) -> Data:
    """New columns of floats, each row of which follows from the same row of the `sources`."""
    return data.only(sources).computed(compute) if isinstance(data, Spread) else compute(data)


def each_column(data: Data, work: Callable[[pl.Series], T], names: Iterable[str]) -> dict[str, T]:
    """`work` may be pickled and run on other machines."""
    if isinstance(data, Spread):
        return data.each_column(work, names)
    series = data.to_dict()
    return {name: work(series[name]) for name in names}
