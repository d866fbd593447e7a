"""The one reader for files, folders and databases."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.reading.options import ReadOptions
from yieldminer_workers.tables.table import Table

__all__ = ["ReadOptions", "read_batches", "read_table"]


def read_table(location: str, options: ReadOptions | None = None) -> Table:
    """Read a clean CSV, TSV or Parquet file."""
    options = options or ReadOptions()
    path = Path(location)
    if not path.is_file():
        raise InputError(f"There is no file '{location}'.")
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
    else:
        separator = options.separator or ("\t" if ".tsv" in path.suffixes else ",")
        frame = pl.read_csv(
            path, separator=separator, infer_schema_length=None, try_parse_dates=True, null_values=["", "NA"]
        )
    return Table.of(pl.DataFrame([_plain(series) for series in frame]))


def read_batches(location: str, options: ReadOptions | None = None) -> Iterator[Table]:
    """The rows of `read_table` in pieces."""
    table = read_table(location, options)
    for frame in table.frame.iter_slices(2_000_000):
        yield table.changed(frame)


def _plain(series: pl.Series) -> pl.Series:
    if series.dtype.is_float():
        return series.cast(pl.Float64).fill_nan(None)
    if series.dtype in (pl.Date, pl.Datetime):
        return series.cast(pl.Datetime("us"))
    return series if series.dtype.is_integer() else series.cast(pl.String)
