"""The parts that a view is made of. All text is plain: whoever draws a part escapes it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Format = Literal["text", "count", "number", "percent", "p"]
Cell = str | int | float | bool | None


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "lead", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Stats:
    """A row of headline figures, as (label, value) pairs."""

    items: list[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    """A table of raw values. The first grid of a result's view is also what writers export."""

    columns: dict[str, Format]
    rows: list[list[Cell]]
    shown: int = 20
    """Rows that a page or terminal shows; an export has all."""


@dataclass(frozen=True)
class Chart:
    """A Plotly figure as plain data. Build it with `charts.chart`, and pass users' text through `charts.label`."""

    title: str
    data: list[dict[str, Any]]
    layout: dict[str, Any] = field(default_factory=dict)
    wide: bool = False
    """Takes a whole row; other charts stand two abreast."""


Part = Heading | Text | Stats | Grid | Chart


def formatted(value: Cell, style: Format) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) or style == "text":
        return str(value)
    if style == "count":
        return f"{value:,.0f}"
    if style == "percent":
        return f"{value:.2%}" if 0 < abs(value) < 0.001 else f"{value:.1%}"
    if style == "p":
        return "< 0.0001" if value < 1e-4 else f"{value:.2g}"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


def grid_of(cells: dict[str, list[Cell]], formats: dict[str, Format], shown: int = Grid.shown) -> Grid:
    """From columns, which are text unless `formats` says otherwise. Empty ones are left out."""
    cells = {name: column for name, column in cells.items() if any(cell is not None for cell in column)}
    rows = [list(row) for row in zip(*cells.values(), strict=True)]
    return Grid({name: formats.get(name, "text") for name in cells}, rows, shown)
