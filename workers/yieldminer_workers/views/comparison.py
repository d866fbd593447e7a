"""The parameters that differ between two sides, with their distributions laid over each other."""

from typing import Any

from yieldminer_algorithms.comparison import Comparison, Difference, Side
from yieldminer_algorithms.comparison.contrast import MIN_LOTS
from yieldminer_algorithms.errors import listing
from yieldminer_workers.views.charts import MAIN, axis, chart, label
from yieldminer_workers.views.parts import Cell, Chart, Format, Grid, Heading, Part, Stats, Text, formatted

_CHARTED = 6
_COLOURS = {"A": MAIN, "B": "#e09f3e"}


def show_comparison(result: Comparison) -> list[Part]:
    lots = "lots" if result.lots_known else "runs of consecutive units"
    sides = list(zip("AB", result.sides, strict=True))
    parts: list[Part] = [
        Text(_headline(result, lots), "lead"),
        Stats([(f"{key}: {side.name}", f"{side.units:,} units") for key, side in sides]),
        _grid(result),
        Text(
            f"P-values allow for {lots} ({result.sides[0].lots:,} in A, {result.sides[1].lots:,} in B) and for the "
            "number of tests. Distance runs from 0 for like distributions to 1 for no overlap. A difference is not "
            "a cause: whatever drifts differs between periods.",
            "note",
        ),
        *(_chart(difference) for difference in result.differences[:_CHARTED] if difference.overlay.at),
    ]
    for key, side in sides:
        if side.representative:
            parts += [Heading(f"Most representative of {key}: {side.name}", 2), _traits(key, side)]
    return parts + [Text(note, "note") for note in result.notes]


def _headline(result: Comparison, lots: str) -> str:
    if result.established is None:
        return (
            f"No difference can be told from lot-to-lot variation: each side needs at least {MIN_LOTS} {lots} "
            "of like size. The list is ranked without a test."
        )
    what = {"any": "", "formula": "", "missing": " in missing readings"}.get(result.by, f" in {result.by}")
    if not result.established:
        return f"No difference{what} between A and B is established among {result.parameters:,} parameters."
    said = f"{result.established:,} of {result.parameters:,} parameters differ{'s' * (result.established == 1)}{what}"
    leaders = [difference.parameter for difference in result.differences[:3] if difference.differs_in]
    if result.by == "formula":
        return f"{said} between A and B. The list is ranked by your formula."
    return f"{said} between A and B{':' if result.established == len(leaders) else ', most of all'} {listing(leaders)}."


def _name(parameter: str, level: str | None, unit: str | None = None) -> str:
    return f"{parameter} = {level}" if level is not None else f"{parameter} ({unit})" if unit else parameter


def _grid(result: Comparison) -> Grid:
    """A category's row gives its level's share as the mean."""
    centre = "median" if result.by == "median" else "mean"
    columns: dict[str, Format] = {"Parameter": "text", "Differs in": "text"}
    columns |= {"Formula": "number"} if result.by == "formula" else {}
    columns |= {f"{what} {key}": "number" for what in (centre.capitalize(), "SD") for key in "AB"}
    columns |= {"Missing A": "percent", "Missing B": "percent", "Distance": "number", "Adjusted p": "p"}
    rows: list[list[Cell]] = [
        [
            _name(found.parameter, found.level, found.unit),
            # A difference in anything else makes the distributions differ too.
            ", ".join([kind for kind in found.differs_in if kind != "distribution"] or found.differs_in) or None,
            *([found.score] if result.by == "formula" else []),
            *(found.median if centre == "median" and found.level is None else found.mean),
            *(found.spread if found.level is None else (None, None)),
            *found.missing,
            found.distance and round(found.distance, 3),
            found.p_adjusted,
        ]
        for found in result.differences
    ]
    return Grid(columns, rows)


def _traits(key: str, side: Side) -> Grid:
    rows: list[list[Cell]] = [
        [
            _name(trait.parameter, None, trait.unit),
            " to ".join(formatted(end, "number") for end in trait.usual) if trait.level is None else trait.level,
            trait.own_share,
            trait.other_share,
        ]
        for trait in side.representative
    ]
    shares: dict[str, Format] = {f"Share of {name}": "percent" for name in (key, "B" if key == "A" else "A")}
    return Grid({"Parameter": "text", f"Usual in {key}": "text", **shares}, rows, shown=5)


def _chart(found: Difference) -> Chart:
    at, name = found.overlay.at, _name(found.parameter, None, found.unit)
    x, places = axis(name, showgrid=False), list[Any](at)
    if found.level is not None:
        places = list(range(len(at)))
        x |= {"tickvals": places, "ticktext": [label(str(level), 20) for level in at]}
    bars = [
        {
            "type": "bar",
            "name": f"{key} ({formatted(missing, 'percent')} missing)" if "missing" in found.differs_in else key,
            "x": places,
            "y": shares,
            "marker": {"color": colour, "opacity": 0.65},
            "hovertemplate": "%{y:.1%}",
        }
        for (key, colour), shares, missing in zip(_COLOURS.items(), found.overlay.shares, found.missing, strict=True)
    ]
    layout: dict[str, Any] = {"barmode": "overlay", "bargap": 0.04} if found.level is None else {}
    return chart(found.parameter, bars, x, axis("Share of readings", tickformat=".0%"), **layout)
