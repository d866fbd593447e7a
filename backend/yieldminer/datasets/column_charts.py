"""One column at a glance. The charts hold the same few hundred points however long the table is."""

from typing import Any

import numpy as np
import polars as pl

from yieldminer.datasets.levels import level_of, members_of
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.charts import GOOD, MAIN, axis, chart, label
from yieldminer_workers.views.parts import Chart, Part, Stats, Text, formatted

_BINS, _STRETCHES, _VALUES = 40, 150, 25


def show_column(table: Table, name: str) -> list[Part]:
    column = table.columns[name := table.need(name)]
    if column.type != "number":
        return _counts(table, name)
    values = table.frame[name].cast(pl.Float64).to_numpy()
    # Larger readings are an instrument's code for a fault, and overflow a variance.
    values = np.where(np.abs(values) < 1e150, values, np.nan)
    if not len(known := values[~np.isnan(values)]):
        return [Text(f"'{name}' has no readings.")]
    figures = {"Lowest": known.min(), "Median": np.median(known), "Highest": known.max()}
    figures |= {"Mean": known.mean(), "Standard deviation": known.std(ddof=1) if len(known) > 1 else None}
    title = f"{name} ({column.unit})" if column.unit else name
    return [
        Stats([(what, formatted(value, "number")) for what, value in figures.items()]),
        _histogram(known, title),
        _course(table, values, title),
    ]


def _bars(title: str, places: list[Any], counts: list[int], x: dict[str, Any], **more: Any) -> Chart:
    bars = {"type": "bar", "x": places, "y": counts, "marker": {"color": MAIN}}
    return chart(title, [bars | {"hovertemplate": "%{x}: %{y:,}<extra></extra>"}], x, axis("Rows"), **more)


def _histogram(known: np.ndarray, title: str) -> Chart:
    places, counts = np.unique(known, return_counts=True)
    if len(places) > _BINS:
        counts, edges = np.histogram(known, np.linspace(places[0], places[-1], _BINS + 1))
        places = (edges[1:] + edges[:-1]) / 2
    return _bars("Distribution", places.tolist(), counts.tolist(), axis(title, showgrid=False), bargap=0.05)


def _course(table: Table, values: np.ndarray, title: str) -> Chart:
    time = table.with_role("time")
    clock = table.frame[time] if time else pl.int_range(1, len(values) + 1, eager=True)
    frame = pl.DataFrame({"at": clock, "value": values}, nan_to_null=True).drop_nulls().sort("at")
    stretches = frame.group_by(pl.int_range(pl.len(), dtype=pl.Int64) * _STRETCHES // pl.len(), maintain_order=True)
    found = stretches.agg(pl.first("at"), low=pl.min("value"), middle=pl.median("value"), high=pl.max("value"))
    line: dict[str, Any] = {"type": "scatter", "mode": "lines", "x": found["at"].to_list()}
    edge = line | {"line": {"width": 0}, "opacity": 0.5, "hoverinfo": "skip"}
    traces = [
        edge | {"y": found["low"].to_list(), "showlegend": False},
        edge | {"y": found["high"].to_list(), "fill": "tonexty", "fillcolor": GOOD, "name": "Lowest to highest"},
        line | {"y": found["middle"].to_list(), "line": {"color": MAIN, "width": 1.5}, "name": "Median"},
    ]
    return chart("Over time" if time else "Down the file", traces, axis(time or "Row", showgrid=False), axis(title))


def _counts(table: Table, name: str) -> list[Part]:
    if table.columns[name].type == "time":
        series = table.frame[name].drop_nulls()
        grain = "day" if series.dt.date().n_unique() <= _STRETCHES else "month"
        members, title = members_of(level_of(table, f"{name}:{grain}"))[: 10 * _STRETCHES], f"Rows per {grain}"
        return [_bars(title, [m.name for m in members], [m.units for m in members], axis(name), wide=True)]
    members = members_of(level_of(table, f"{name}:value"), most=_VALUES)
    places = list(range(len(members)))
    x = axis(name, tickvals=places, ticktext=[label(member.name, 20) for member in members], showgrid=False)
    return [_bars("Most frequent values", places, [member.units for member in members], x, wide=True)]
