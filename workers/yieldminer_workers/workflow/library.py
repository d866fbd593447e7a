"""Finding node types, and the views of their results."""

import pkgutil
from functools import cache
from importlib import import_module

import polars as pl

from yieldminer_algorithms.errors import InputError
from yieldminer_workers import nodes
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.parts import Grid, Part
from yieldminer_workers.workflow.node import DECLARED, VIEWS, NodeType


@cache
def node_types() -> dict[str, NodeType]:
    for module in pkgutil.iter_modules(nodes.__path__):
        import_module(f"{nodes.__name__}.{module.name}")
    return DECLARED


def show(result: object) -> list[Part]:
    node_types()
    return VIEWS[type(result)](result)


def as_frame(result: object) -> pl.DataFrame:
    """A result's rows, for writing or counting: a table's own, or the first grid of the view."""
    if isinstance(result, Table):
        return result.frame
    grid = next((part for part in show(result) if isinstance(part, Grid)), None)
    if grid is None:
        raise InputError(f"A {type(result).__name__} result has no rows to export.")
    dtypes = {"text": pl.String, "count": pl.Int64}
    return pl.DataFrame(
        pl.Series(title, [row[place] for row in grid.rows], dtypes.get(style, pl.Float64), strict=False)
        for place, (title, style) in enumerate(grid.columns.items())
    )
