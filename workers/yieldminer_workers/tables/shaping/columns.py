"""What every shaping step needs to carry a table's description along."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.data import Data, renamed
from yieldminer_workers.tables.reading import limits
from yieldminer_workers.tables.shaping.names import unused
from yieldminer_workers.tables.table import Column, Schema, Table

Made = tuple[str, pl.Series, Column]

MAX_CELLS = 500_000_000


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {MAX_CELLS // 10**6} million cells. "
            "Check that the right columns identify the units, or use fewer days."
        )
    limits.check_cells(rows * columns)


def together(sources: Sequence[Table], data: Data, columns: Schema, *notes: str) -> Table:
    """A table made from several: it has the notes of all, and the bad grades of the first that knows them."""
    graded = [table for table in sources if table.bad]
    rivals = [table for table in graded if table.with_role("target") == graded[0].with_role("target")]
    if len({frozenset(table.bad) for table in rivals}) > 1:
        raise InputError("The tables disagree on which grades are bad. Put one 'outcome' step after this one instead.")
    earlier = dict.fromkeys(note for table in sources for note in table.notes)
    return replace(Table.of(data, columns, *earlier, *notes), bad=graded[0].bad if graded else ())


def with_single_roles(columns: Schema) -> Schema:
    """A table has one lot, one time and so on: the first. A second target would leak, so it is set aside."""
    columns, taken = dict(columns), set()
    for name, column in columns.items():
        if column.role in taken:
            leaks = column.role in ("target", "defect")
            columns[name] = (
                replace(column, role="ignored", set_aside="ignored") if leaks else replace(column, role="parameter")
            )
        elif column.role not in ("parameter", "ignored"):
            taken.add(column.role)
    return columns


def only(table: Table, names: Iterable[str]) -> Table:
    """Some of a table's columns, by reference."""
    kept = {name: table.columns[name] for name in names}
    return replace(table, data=renamed(table.data, {name: name for name in kept}), columns=kept)


def rescaled(column: Column, unit: str | None) -> Column:
    """A number made from this column. The station still holds; the set point and limits do not."""
    return replace(column, type="number", unit=unit, set_point=None, lower_limit=None, upper_limit=None)


def table_of(made: Iterable[Made], *notes: str) -> Table:
    """A table of these columns. A name that is taken already gets a number."""
    series, columns = list[pl.Series](), Schema()
    for name, values, column in made:
        series.append(values.alias(unused(name, columns)))
        columns[series[-1].name] = column
    return Table(pl.DataFrame(series), columns, notes)
