"""Reads files in Spark's tasks, into a table that lies in block files."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from yieldminer_workers.engines.logs import widen_on
from yieldminer_workers.engines.spark import Spark
from yieldminer_workers.tables import reading
from yieldminer_workers.tables.data import Data
from yieldminer_workers.tables.reading import ReadOptions
from yieldminer_workers.tables.reading.assemble import assemble, trimmed
from yieldminer_workers.tables.reading.draft import Memory
from yieldminer_workers.tables.reading.piece import Piece
from yieldminer_workers.tables.reading.splits import Split, Splits, Uncut
from yieldminer_workers.tables.shaping.log_layout import MAX_LOG_COLUMNS, find_layout, numbers_of
from yieldminer_workers.tables.shaping.stack import stacked_schema
from yieldminer_workers.tables.spread import jobs
from yieldminer_workers.tables.spread.files import BlockFile, Part, Shelf
from yieldminer_workers.tables.spread.frame import Kind, Spread
from yieldminer_workers.tables.spread.stacking import stacked_spreads
from yieldminer_workers.tables.table import Schema, Table, find_column

_EXACT = 2**53


def read_on(spark: Spark, location: str, options: ReadOptions, *, units: bool) -> Table | None:
    """With `units`, a long log is widened. None if there is nothing to read."""
    if options.table or options.query:
        return None
    with reading.plain_refusals():
        splits = Splits(location, options, spark.block_bytes)
        while True:
            try:
                return _read(spark, splits, units)
            except Uncut as cut:
                splits.uncut(cut.file)


def _read(spark: Spark, splits: Splits, units: bool) -> Table | None:
    first, rows, width = list[Piece](), 0, 0
    for piece in splits.in_turn():
        first.append(piece)
        rows, width = rows + piece.frame.height, max(width, piece.frame.width)
        if rows and (not units or width > MAX_LOG_COLUMNS or reading.is_batch(rows, rows * width)):
            break
    if not rows:
        return None
    if units and width <= MAX_LOG_COLUMNS:
        memory = Memory(lambda name: reading.date_order(splits.in_turn(), name))
        sample = assemble(first, splits.options, memory, whole=False)
        if layout := find_layout(sample, [], None, None, None, certain=False):
            return widen_on(spark, splits, layout, Memory().joined(memory))
    return _wide(splits, spark.store)


@dataclass(frozen=True)
class _Block:
    data: Data
    """The columns that are not plainly numbers are held, as they were written."""
    numbers: Schema
    piece: Piece
    """With no rows."""


def _wide(splits: Splits, shelf: Shelf) -> Table:
    """Tasks settle the columns of numbers. Any other's type is settled here from all of its rows, as on one machine."""

    def read(split: Split) -> list[_Block]:
        return [_block(piece, splits.options, shelf) for piece in splits.pieces(split)]

    blocks, typed = [block for found in jobs.each(read, splits.items) for block in found], list[Table]()
    notes = [note for block in blocks for note in block.piece.notes]
    blocks = [block for block in blocks if block.data.height]
    names = dict.fromkeys(name for block in blocks for name in block.data.columns)

    def settle(frames: list[pl.DataFrame]) -> pl.DataFrame:
        pieces = [
            replace(block.piece, frame=frame, units={n: unit for n, unit in block.piece.units.items() if n in frame})
            for block, frame in zip(blocks, frames, strict=True)
        ]
        typed.append(assemble(pieces, splits.options, Memory(), whole=False, width=len(names)))
        return typed[0].frame

    data = stacked_spreads([block.data for block in blocks], settle)
    columns = stacked_schema([block.numbers for block in blocks], None)
    for table in typed:
        columns, notes = columns | table.columns, [*notes, *table.notes]
    for name in splits.options.types:
        find_column(name, dict.fromkeys(names, next(iter(columns.values()))))
    return trimmed(Table.of(data, columns, *dict.fromkeys(notes)))


def _block(piece: Piece, options: ReadOptions, shelf: Shelf) -> _Block:
    raw, bare = piece.frame.to_dict(), replace(piece, frame=pl.DataFrame())
    likely = {name: series for name, series in raw.items() if _may_be_numbers(series)}
    if not likely or not piece.frame.height:
        return _Block(piece.frame, {}, bare)
    units = {name: unit for name, unit in piece.units.items() if name in likely}
    some = replace(piece, frame=pl.DataFrame(likely), units=units)
    table = assemble([some], options, Memory(), whole=False, width=len(raw))
    numbers = {
        series.name: series
        for series in table.frame
        if (column := table.columns[series.name]).type == "number"
        and not column.problem
        and _is_plain(series, raw[series.name])
    }
    # Every column has its place, so that blocks which differ in what they hold still have one layout.
    values, places = np.zeros((len(raw), piece.frame.height)), {name: place for place, name in enumerate(raw)}
    for name, series in numbers.items():
        values[places[name]] = series.to_numpy()
    part = Part.whole([BlockFile.of(shelf, values)], {name: places[name] for name in numbers})
    whole = (name for name, series in numbers.items() if series.dtype.is_integer() or not series.count())
    kinds: dict[str, Kind] = dict.fromkeys(whole, "whole")
    data = Spread(shelf, list(raw), [part], kinds, {name: raw[name] for name in raw if name not in numbers})
    return _Block(data, {name: table.columns[name] for name in numbers}, replace(bare, notes=table.notes))


def _may_be_numbers(series: pl.Series) -> bool:
    """Text of whole numbers may be ids, which only all of the rows can tell."""
    if series.dtype != pl.String or not series.count():
        return series.dtype.is_numeric() or series.dtype == pl.String
    return bool((numbers_of(series.drop_nulls().head(1000)) % 1 > 0).any())


def _is_plain(typed: pl.Series, raw: pl.Series) -> bool:
    """Whether no other block can give the values another meaning, as it might to 1,234, and a float holds them."""
    if raw.dtype == pl.String:
        return bool((typed.is_null() | typed.eq_missing(numbers_of(raw))).all())
    return typed.dtype.is_float() or bool(typed.is_between(-_EXACT, _EXACT).all())
