"""Puts the pieces of one or many files together into a table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import polars as pl

from yieldminer_algorithms.errors import InputError, listing
from yieldminer_workers.tables.data import each_column, renamed, rows_of
from yieldminer_workers.tables.reading import limits
from yieldminer_workers.tables.reading.columns import Typer
from yieldminer_workers.tables.reading.draft import Memory
from yieldminer_workers.tables.reading.numbers import Marks, numbers_as_text
from yieldminer_workers.tables.reading.options import ReadOptions
from yieldminer_workers.tables.reading.piece import Piece, is_unnamed
from yieldminer_workers.tables.table import Table, find_column


def assemble(pieces: Sequence[Piece], options: ReadOptions, memory: Memory, *, whole: bool, width: int = 0) -> Table:
    """`whole` says that the pieces are all there is, rather than one batch or some of `width` columns."""
    frame = _stacked([piece.frame for piece in pieces])
    shown = frozenset().union(*(piece.marks.shown for piece in pieces))
    marks = Marks(shown, any(piece.marks.semicolons for piece in pieces), options.decimal)
    units = {name: unit for piece in pieces for name, unit in piece.units.items()}
    present = Table.of(frame).columns if options.types else {}
    wanted = {
        name: kind for name, kind in options.types.items() if whole or name.casefold() in map(str.casefold, present)
    }
    forced = {find_column(name, present): kind for name, kind in wanted.items()}
    table = Typer(options, marks, memory).table(frame, units, forced, width or frame.width)
    for name, unit in {(name, unit) for piece in pieces for name, unit in piece.units.items() if unit != units[name]}:
        problem = f"'{name}' is in {unit} in one file and in {units[name]} in another. Convert it to one unit."
        table.columns[name] = replace(table.columns[name], problem=problem)
    notes = dict.fromkeys(note for piece in pieces for note in piece.notes)
    table = replace(table, notes=tuple(dict.fromkeys([*notes, *table.notes])))
    return trimmed(table) if whole else table


def trimmed(table: Table) -> Table:
    return _without_total(_without_blank_columns(table))


def _stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """A column that is text in any piece goes back to text in all, so that its type is settled once."""
    frames = [frame for frame in frames if frame.height] or frames[:1]
    with suppress(pl.exceptions.SchemaError, pl.exceptions.ShapeError):
        frame = reduce(pl.DataFrame.vstack, frames)
        # Narrow tables have long chunks already.
        return frame.rechunk() if frame.height < 10_000 * frame.n_chunks() else frame
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    limits.check_columns(len(names))
    limits.check_cells(len(names) * sum(frame.height for frame in frames))
    columns = []
    for name in names:
        parts = [frame.get_column(name, default=pl.Series(name, dtype=pl.Null).clear(frame.height)) for frame in frames]
        dtypes = {part.dtype for part in parts if part.count()} or {pl.Float64()}
        dtype = (
            dtypes.pop() if len(dtypes) == 1 else pl.Float64() if all(d.is_numeric() for d in dtypes) else pl.String()
        )
        parts = [numbers_as_text(p) if dtype == pl.String and p.dtype.is_numeric() else p.cast(dtype) for p in parts]
        columns.append(pl.concat(parts, rechunk=True))
    return pl.DataFrame(columns)


def _without_blank_columns(table: Table) -> Table:
    """A column with neither name nor values is spacing. One with a name is a sensor that gave nothing."""
    counts = each_column(table.data, pl.Series.count, filter(is_unnamed, table.columns))
    blank = [name for name, count in counts.items() if not count]
    note = f"Left out, having neither a name nor values: {listing(blank)}."
    if not blank:
        return table
    return table.changed(renamed(table.data, {name: name for name in table.columns if counts.get(name, 1)}), None, note)


def _without_total(table: Table) -> Table:
    """A last row without a label, whose numbers are the sums of their columns."""
    data = table.data
    if data.height < 4 or not data.width or data[data.columns[0]][-1] is not None:
        return table
    if set(each_column(data, _ends_in_sum, data.columns).values()) != {None, True}:
        return table
    note = "The last row holds the sums of its columns, and is left out."
    return table.changed(rows_of(data, pl.int_range(data.height - 1, eager=True)), None, note)


def _ends_in_sum(series: pl.Series) -> bool | None:
    if (last := series[-1]) is None:
        return None
    return bool(series.dtype.is_numeric() and last and abs(series.sum() / last - 2) < 1e-3)


class Headers:
    """Matches the columns of each further file to those seen so far."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._exact: set[str] = set()
        self._first = ""
        self._usual: list[str] = []

    def matched(self, piece: Piece, file: str) -> Piece:
        names = piece.frame.columns
        self._first = self._first or file
        if file == self._first or names == self._usual or not piece.frame.height:
            if not self._usual and piece.frame.height:
                self._usual, self._first = names, file
            self._learn(names if piece.frame.height else [])
            return piece
        own = set(names)
        spelled = {name: self._names.get(name.casefold(), name) for name in own - self._exact}
        spelled = {name: known for name, known in spelled.items() if known not in own}
        piece = replace(
            piece,
            frame=piece.frame.rename(spelled),
            units={spelled.get(name, name): unit for name, unit in piece.units.items()},
        )
        names = piece.frame.columns
        if self._usual and len(self._exact.intersection(names)) < min(len(names), len(self._usual)) / 2:
            raise InputError(
                f"It has other columns than {self._first}. Choose files of one kind with a pattern such as 'day*.csv'."
            )
        changed = sorted(set(names) ^ set(self._usual)) if self._usual else []
        self._usual = self._usual or names
        self._learn(names)
        note = f"Not in every file, and so partly missing: {listing(changed)}."
        return replace(piece, notes=[*piece.notes, note]) if changed else piece

    def _learn(self, names: list[str]) -> None:
        if not self._exact.issuperset(names):
            self._exact.update(names)
            self._names = {name.casefold(): name for name in names} | self._names
