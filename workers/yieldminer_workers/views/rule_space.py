"""The chart of good and scrap units in a combination's space."""

from typing import Any

import numpy as np

from yieldminer_algorithms.rules.space import Cloud, RuleSpace, SpaceAxis
from yieldminer_workers.views.charts import BAD, GOOD, SHADE, axis, chart, label
from yieldminer_workers.views.parts import Chart


def space_chart(space: RuleSpace) -> Chart:
    """The rule's region is shaded. The legend says when a class is only sampled."""
    rng = np.random.default_rng(0)

    def placed(positions: list[float], along: SpaceAxis) -> list[float]:
        # Units on one level would hide each other.
        spread = np.round(positions + rng.uniform(-0.36, 0.36, len(positions)), 3)
        return positions if along.ticks is None else list(spread.tolist())

    def trace(cloud: Cloud, marker: dict[str, Any]) -> dict[str, Any]:
        count = f"{len(cloud.x):,} of {cloud.units:,} drawn" if len(cloud.x) < cloud.units else f"{cloud.units:,}"
        points = {"x": placed(cloud.x, space.x), "y": placed(cloud.y, space.y), "cliponaxis": False}
        look = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip"}
        return {"name": f"{label(cloud.name, 40)} ({count})", **points, **look}

    look = {"type": "rect", "fillcolor": SHADE, "line": {"color": BAD, "width": 1, "dash": "dot"}, "layer": "below"}
    shapes = [{"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], **look} for x in space.x.risky for y in space.y.risky]
    traces = [
        trace(space.good, {"color": GOOD, "size": 4, "opacity": 0.6}),
        trace(space.bad, {"color": BAD, "size": 5, "opacity": 0.8, "symbol": "x"}),
    ]
    title = space.rule + (f" (drawn: only units with {space.given})" if space.given else "")
    return chart(title, traces, _axis(space.x), _axis(space.y), shapes=shapes, height=320)


def _axis(along: SpaceAxis) -> dict[str, Any]:
    if along.ticks is None:
        return axis(along.title, range=list(along.ends))
    ticks = {"tickvals": list(range(len(along.ticks))), "ticktext": [label(tick, 20) for tick in along.ticks]}
    return axis(along.title, range=list(along.ends), showgrid=False, **ticks)
