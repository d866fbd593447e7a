"""A view as a reply: the parts of a result, each marked with its type."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic_core import to_jsonable_python

from yieldminer.server.schemas import Reply
from yieldminer_workers.views.parts import Cell, Format, Grid, Part

MOST_ROWS = 1_000


class HeadingPart(Reply):
    type: Literal["heading"]
    text: str
    level: Literal[1, 2]


class TextPart(Reply):
    type: Literal["text"]
    text: str
    tone: Literal["plain", "lead", "note", "warning"]


class StatsPart(Reply):
    type: Literal["stats"]
    items: list[tuple[str, str]]
    """Pairs of a label and a value."""


class GridColumn(Reply):
    title: str
    format: Format


class GridPart(Reply):
    type: Literal["grid"]
    columns: list[GridColumn]
    """A list, since JavaScript would move keys such as "2024" to the front of an object."""
    rows: list[list[Cell]]
    """The first 1,000."""
    total: int
    shown: int
    """How many rows to show at first."""


class ChartPart(Reply):
    type: Literal["chart"]
    title: str
    data: list[dict[str, Any]]
    """With `layout`, a Plotly figure."""
    layout: dict[str, Any]
    wide: bool


Parts = list[Annotated[HeadingPart | TextPart | StatsPart | GridPart | ChartPart, Field(discriminator="type")]]


class View(Reply):
    parts: Parts

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "View":
        return cls.model_validate({"parts": [_plain(part) for part in parts]})


def _plain(part: Part) -> dict[str, Any]:
    more: dict[str, Any] = {"type": type(part).__name__.lower()}
    if isinstance(part, Grid):
        more |= {"total": len(part.rows), "columns": [{"title": t, "format": f} for t, f in part.columns.items()]}
        part = replace(part, rows=part.rows[:MOST_ROWS])
    return {**to_jsonable_python(part, inf_nan_mode="null"), **more}
