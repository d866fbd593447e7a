"""Reads new units with the types that their columns had in training."""

from collections.abc import Callable
from contextlib import suppress

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.live.cells import matched
from yieldminer_workers.live.model import Model
from yieldminer_workers.tables.reading import ReadOptions
from yieldminer_workers.tables.table import ColumnType, Table


def read_for(model: Model, read: Callable[[ReadOptions], Table], options: ReadOptions) -> Table:
    """A few rows mislead the reader: of the tools 1.10, 7 and B it would make two numbers and a gap."""
    table = read(options)
    wanted: dict[str, ColumnType] = {known.name: "category" if known.levels else "number" for known in model.parameters}
    wanted |= {name: "identifier" for role, name in model.roles.items() if role in ("unit", "lot")}
    misread = {
        name: kind
        for name, kind in zip(matched(list(wanted), table.columns), wanted.values(), strict=True)
        if name and table.columns[name].type in (("time",) if kind == "number" else ("time", "number"))
    }
    # A long log has no such columns until it is widened, and keeps its words anyway.
    with suppress(InputError):
        return read(options.model_copy(update={"types": options.types | misread})) if misread else table
    return table
