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
from yieldminer_workers.tables.shaping.columns import only
from yieldminer_workers.tables.shaping.log_layout import MAX_LOG_COLUMNS, find_layout, numbers_of
from yieldminer_workers.tables.shaping.stack import stacked_schema
from yieldminer_workers.tables.spread import jobs
from yieldminer_workers.tables.spread.files import BlockFile, Part, Shelf
from yieldminer_workers.tables.spread.frame import Spread, check_held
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
    numbers: Spread | None
    described: Schema
    """Those numbers."""
    others: tuple[str, int]
    """The digest and size of an Arrow file of the other columns, as they were written. They may be too many to hold."""
    columns: list[str]
    rows: int
    piece: Piece
    """With an empty frame."""

    def opened(self, shelf: Shelf) -> Data:
        others = pl.read_ipc(bytes(shelf.arrow_bytes(self.others[0], 0, self.others[1])))
        return others if self.numbers is None else self.numbers.beside(others).only(self.columns)


def _wide(splits: Splits, shelf: Shelf) -> Table:
    """Tasks settle the columns of numbers. Any other's type is settled here from all of its rows, as on one machine."""

    def read(split: Split) -> list[_Block]:
        return [_block(piece, splits.options, shelf) for piece in splits.pieces(split)]

    blocks, typed = [block for found in jobs.each(read, splits.items) for block in found], list[Table]()
    notes = [note for block in blocks for note in block.piece.notes]
    blocks = [block for block in blocks if block.rows]
    names = dict.fromkeys(name for block in blocks for name in block.columns)
    check_held(sum(block.rows * (len(block.columns) - len(block.described)) for block in blocks))

    def settle(frames: list[pl.DataFrame]) -> pl.DataFrame:
        pieces = [
            replace(block.piece, frame=frame, units={n: unit for n, unit in block.piece.units.items() if n in frame})
            for block, frame in zip(blocks, frames, strict=True)
        ]
        typed.append(assemble(pieces, splits.options, Memory(), whole=False, width=len(names)))
        return typed[0].frame

    data = stacked_spreads([block.opened(shelf) for block in blocks], settle)
    columns = stacked_schema([block.described for block in blocks], None)
    for table in typed:
        columns, notes = columns | table.columns, [*notes, *table.notes]
    for name in splits.options.types:
        find_column(name, dict.fromkeys(names, next(iter(columns.values()))))
    return trimmed(Table.of(data, columns, *dict.fromkeys(notes)))


def _block(piece: Piece, options: ReadOptions, shelf: Shelf) -> _Block:
    raw, table = piece.frame.to_dict(), _plain_numbers(piece, options)
    numbers, places = None, {name: place for place, name in enumerate(raw)}
    if table.columns:
        # Every column has its place, so that blocks which differ in what they hold still have one layout.
        values = np.zeros((len(raw), piece.frame.height))
        for series in table.frame:
            values[places[series.name]] = series.to_numpy()
        part = Part.whole([BlockFile.of(shelf, values)], {name: places[name] for name in table.columns})
        whole = (series.name for series in table.frame if series.dtype.is_integer() or not series.count())
        numbers = Spread(shelf, list(table.columns), [part], dict.fromkeys(whole, "whole"), {})
    others = pl.DataFrame([series for name, series in raw.items() if name not in table.columns]).write_ipc(None)
    saved = shelf.save_arrow(content := others.getbuffer()), len(content)
    bare = replace(piece, frame=pl.DataFrame(), notes=table.notes)
    return _Block(numbers, table.columns, saved, list(raw), piece.frame.height, bare)


def _plain_numbers(piece: Piece, options: ReadOptions) -> Table:
    """The columns that are numbers whatever the other blocks hold."""
    likely = {series.name: series for series in piece.frame if len(series) and _may_be_numbers(series)}
    if not likely:
        return Table(pl.DataFrame(), {}, tuple(piece.notes))
    some = replace(piece, frame=pl.DataFrame(likely), units={n: u for n, u in piece.units.items() if n in likely})
    table = assemble([some], options, Memory(), whole=False, width=piece.frame.width)
    sound = (name for name, column in table.columns.items() if column.type == "number" and not column.problem)
    return only(table, [name for name in sound if _is_plain(table.frame[name], likely[name])])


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
