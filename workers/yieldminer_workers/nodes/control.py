"""Nodes that follow parameters over time."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from yieldminer_algorithms.chart_patterns.kernel_table import Features, KernelTable, compare_kernels
from yieldminer_algorithms.control.charts import LEAST_POINTS, Kind
from yieldminer_algorithms.control.result import ControlResult, Screen
from yieldminer_algorithms.control.study import ChartOptions, need_order, study
from yieldminer_algorithms.data import Outcome, Parameter, Units
from yieldminer_algorithms.data.frames import labels_of, matrix_of
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.data import columns_of
from yieldminer_workers.tables.table import Table
from yieldminer_workers.tables.target import BAD_GRADES
from yieldminer_workers.tables.to_dataset import maybe_outcome, to_dataset, units_of
from yieldminer_workers.views.control import show_control_chart
from yieldminer_workers.views.instability import show_kernels, show_screen
from yieldminer_workers.workflow.node import ColumnName, Context, Settings, node


def _in_order(table: Table) -> Table:
    """A file that is sorted by its grades shows shifts that never were, whether or not they are named as the target."""
    if table.with_role("time"):
        return table
    for name, column in table.columns.items():
        if column.role == "parameter" and column.type == "category":
            grades = labels_of(table.data[name])
            if any(is_bad := [grade.casefold() in BAD_GRADES for grade in grades.names]):
                need_order(Units.of(Outcome(name, "pass_fail", np.array([*is_bad, 0.0])[grades.codes])))
    note = "No column is taken as the time, so this holds only if the rows are in the order of production."
    return table.changed(None, None, note)


class ChartSettings(Settings):
    parameter: ColumnName | None = None
    """The measurement to chart. When left out, the target: for grades, the scrap rate."""
    chart: Kind = "auto"
    """By default, whichever suits the subgroups."""
    subgroup_size: int | None = Field(None, ge=1)
    """Consecutive units per point. By default a lot; with no lots, one unit, or up to 50 for a scrap rate."""
    baseline: int | None = Field(None, ge=LEAST_POINTS)
    """The limits and capability come from this many first points, and stay put as data is added. By default all."""
    rules: list[Literal[1, 2, 3, 4, 5, 6, 7, 8]] = [1, 2, 3]
    """Nelson's rules to apply."""
    smoothing: float = Field(ChartOptions.smoothing, gt=0, le=1)
    """The weight of the newest point in an EWMA chart."""
    false_alarm_rate: float = Field(ChartOptions.false_alarm_rate, gt=0, le=0.5)
    """The chance that a stable series gets any trend, shift or cycle marked."""
    lower_limit: float | None = None
    """The lower spec limit. By default the catalogue's."""
    upper_limit: float | None = None
    """The upper spec limit. By default the catalogue's."""


@node("Control chart", "Watch", view=show_control_chart)
def control_chart(table: Table, settings: ChartSettings) -> ControlResult:
    """Charts a parameter or the scrap rate, marks trends, shifts and cycles, and gives Cp, Cpk and Ppk."""
    if (name := settings.parameter or table.with_role("target")) is None:
        raise InputError("Name a parameter to chart, or a target whose scrap rate to chart.")
    table = _in_order(table)
    column, units = table.columns[name := table.need(name)], units_of(table, maybe_outcome(table))
    parameter, options = Parameter(name, unit=column.unit), settings.model_dump(exclude={"parameter"})
    options |= {side: getattr(column, side) for side in ("lower_limit", "upper_limit") if options[side] is None}
    if column.role == "target" and units.outcome.kind != "number":
        if settings.chart not in ("auto", "laney"):
            raise InputError(f"A scrap rate takes Laney's chart. For '{settings.chart}', name a parameter.")
        readings, options["chart"] = units.outcome.values, "laney"
    elif column.type != "number":
        raise InputError(f"'{name}' is not a measurement, so it cannot be charted. Name a column of numbers.")
    else:
        readings = matrix_of(columns_of(table.data, [parameter.name]), [parameter])[0]
    result, notes = study(parameter, readings, units, ChartOptions(**options)), table.notes
    if units.product and len(np.unique(units.product.codes)) > 1:
        notes = (f"The chart mixes products ('{units.product.column}'), so a change may be one of product.", *notes)
    return replace(result, notes=notes)


class ScreenSettings(Settings):
    scanned: int = Field(20, ge=1, le=1_000)
    """How many of the most unstable parameters are scanned for trends, shifts and cycles."""
    false_alarm_rate: float = Field(ChartOptions.false_alarm_rate, gt=0, le=0.5)
    """The chance that any of the stable parameters gets a pattern marked."""


@node("Instability screen", "Watch", view=show_screen)
def instability(table: Table, settings: ScreenSettings) -> Screen:
    """Ranks all measurements by how much they move over time, and tells how and when the worst did."""
    from yieldminer_algorithms.control.screen import screen

    table = _in_order(table)
    result = screen(to_dataset(table, maybe_outcome(table)), **settings.model_dump())
    return replace(result, notes=result.notes + table.notes)


class KernelSettings(Settings):
    features: Features = "raw"
    """What the SVMs read: the readings, as in the paper, or how well a line, a step and a sinusoid fit them."""
    training: int = Field(20, ge=10, le=200)
    """Generated windows of each pattern to learn from."""
    testing: int = Field(40, ge=1, le=2_000)
    """Generated windows of each pattern to test on."""


@node("Pattern kernels", "Watch", view=show_kernels)
def pattern_kernels(settings: KernelSettings, context: Context) -> KernelTable:
    """Compares linear, polynomial and RBF kernels for the six SVMs that name control-chart patterns."""
    return compare_kernels(**settings.model_dump(), seed=context.seed)
