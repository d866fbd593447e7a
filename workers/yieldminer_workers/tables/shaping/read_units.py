"""Reads a table of units, or a long log as one."""

from itertools import chain

from yieldminer_workers.tables.reading import ReadOptions, read_batches, read_table
from yieldminer_workers.tables.shaping.log_layout import find_layout
from yieldminer_workers.tables.table import Table


def read_unit_table(location: str, options: ReadOptions) -> Table:
    batches = read_batches(location, options)
    first = next(batches)
    if layout := find_layout(first, [], None, None, None, certain=False):
        from yieldminer_workers.tables.shaping.widen import widen

        return widen(chain([first], batches), layout)
    # A column's type is settled from all of its rows, so a table of several batches is read again as a whole.
    return first if next(batches, None) is None else read_table(location, options)
