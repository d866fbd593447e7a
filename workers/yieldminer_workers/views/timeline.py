"""The chart of the outcome over time."""

from collections.abc import Sequence
from typing import Any

from yieldminer_algorithms.data.units import ClockKind, moment
from yieldminer_algorithms.timeline import Timeline
from yieldminer_workers.views.charts import BAD, GOOD, axis, chart, label
from yieldminer_workers.views.parts import Chart
from yieldminer_workers.views.response import outcome_axis


def placed(clock: float, kind: ClockKind) -> str | float:
    return moment(clock, kind) if kind == "date" else clock


def time_axis(kind: ClockKind) -> dict[str, Any]:
    return axis({"date": "Time made", "number": "Time"}.get(kind, "Row"))


def timeline_chart(
    title: str, timeline: Timeline, names: tuple[str, str], lines: Sequence[dict[str, Any]] = (), **layout: Any
) -> Chart:
    """`names` are those of the plain points and the marked ones."""
    traces = []
    for marked, (name, colour) in enumerate(zip(names, (GOOD, BAD), strict=True)):
        if points := [point for point, flag in enumerate(timeline.marked) if flag == marked]:
            data = {
                "x": [placed(timeline.at[point], timeline.clock) for point in points],
                "y": [timeline.values[point] for point in points],
                "customdata": [timeline.units[point] for point in points],
                "hovertemplate": "%{x}: %{y} of %{customdata:,} units<extra></extra>",
            }
            look = {"type": "scatter", "mode": "markers", "marker": {"color": colour, "size": 6, "opacity": 0.85}}
            traces.append({"name": label(name), "cliponaxis": False, **data, **look})
    x = time_axis(timeline.clock)
    return chart(title, [*traces, *lines], x, outcome_axis(timeline.target, timeline.is_rate), wide=True, **layout)
