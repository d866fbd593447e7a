"""A table's view."""

import polars as pl

from yieldminer_workers.tables.data import gathered, renamed, rows_of
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.parts import Cell, Format, Grid, Part, Stats, Text

_ROWS, _COLUMNS = 10, 8


def show_table(table: Table) -> list[Part]:
    left = renamed(table.data, {name: name for name in table.data.columns[:_COLUMNS]})
    corner = gathered(rows_of(left, pl.int_range(min(_ROWS, table.data.height), eager=True)))
    return [
        Stats([("Rows", f"{table.data.height:,}"), ("Columns", f"{table.data.width:,}")]),
        as_grid(corner),
        *(Text(note, "note") for note in table.notes),
    ]


def as_grid(frame: pl.DataFrame) -> Grid:
    styles: dict[str, Format] = {s.name: "number" if s.dtype.is_numeric() else "text" for s in frame}
    rows: list[list[Cell]] = [
        [cell if cell is None or isinstance(cell, int | float) else str(cell).removesuffix(" 00:00:00") for cell in row]
        for row in frame.iter_rows()
    ]
    return Grid(styles, rows)
