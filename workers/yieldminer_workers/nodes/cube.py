"""The data cube node."""

from typing import Annotated

from pydantic import Field

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.cube.levels import Dimensions
from yieldminer_workers.tables.cube.query import Measure, Statistic, aggregate
from yieldminer_workers.tables.cube.result import Cube
from yieldminer_workers.tables.sides import meets
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.cube import show_cube
from yieldminer_workers.workflow.node import ColumnHint, ColumnName, Settings, node


class CubeSettings(Settings):
    rows: list[ColumnHint] = Field(min_length=1, max_length=8)
    """The hierarchy, coarse to fine: columns, or column:grain. A time column alone is month, day, shift."""
    depth: int | None = Field(None, ge=1)
    """How many levels of the hierarchy to open. Lower it to roll up, raise it to drill down. By default all."""
    across: ColumnHint | None = None
    """A level to pivot into columns."""
    keep: dict[ColumnHint, Annotated[list[str], Field(min_length=1)]] = {}
    """The members to keep of any levels. One member slices the cube; several dice it."""
    where: str | None = None
    """A condition that units must meet, such as temperature > 200."""
    measures: list[ColumnName] = Field([], max_length=50)
    """Columns of numbers to summarise, beside units and yield."""
    statistics: list[Statistic] = ["mean", "sd"]
    """What to show of each measure."""
    quantiles: list[Annotated[float, Field(ge=0, le=1)]] = Field([], max_length=10)
    """Quantiles to show of each measure, such as 0.05."""
    bins: int = Field(5, ge=2, le=50)
    """How many bins a measurement is cut into when it is a level."""
    shifts: list[Annotated[int, Field(ge=0, le=23)]] = Field([6, 14, 22], min_length=1)
    """The hours at which shifts start."""


@node("Data cube", "Explore", view=show_cube)
def cube(table: Table, settings: CubeSettings) -> Cube:
    """Shows units, yield and measurements by any hierarchy, to roll up, drill down, slice, dice and pivot."""
    # Levels are made from the whole table, so that a bin means the same in every slice.
    levels = Dimensions(table, settings.bins, settings.shifts).levels
    kept = meets(table, settings.where)
    for reference, members in settings.keep.items():
        kept = kept & levels(reference)[0].among(members)
    rows = [level for reference in settings.rows for level in levels(reference)][: settings.depth]
    across = levels(settings.across)[0] if settings.across else None
    if across and any(across.name == level.name for level in rows):
        raise InputError(f"'{across.name}' is in the rows, so it cannot also be pivoted into columns.")
    wanted = [*settings.statistics, *settings.quantiles]
    measures = dict.fromkeys(Measure(table.need(name), statistic) for name in settings.measures for statistic in wanted)
    return aggregate(table, rows, across, list(measures), kept)
