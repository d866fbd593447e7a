"""The look that all charts share."""

from html import escape
from typing import Any

from yieldminer_workers.views.parts import Chart

BAD = "#c8452d"
GOOD = "#8fa6ba"
INK = "#2a3440"
MAIN = "#22577a"
MUTED = "#6b7683"
SHADE = "rgba(200, 69, 45, 0.09)"


def label(text: str, most: int = 60) -> str:
    """Users' text for a chart. Plotly reads tags in every label, and `%{...}` in hover templates."""
    text = text if len(text) <= most else f"{text[: most - 1]}…"
    return escape(text, quote=False).replace("%{", "%&#123;")


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    base = {"title": {"text": label(title), "standoff": 8}, "gridcolor": "#e9edf1", "zeroline": False}
    return {**base, "automargin": True, "ticklabelstandoff": 4, **options}


def chart(
    title: str, data: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], *, wide: bool = False, **layout: Any
) -> Chart:
    """Traces hold plain lists, with None for a gap."""
    base = {
        "xaxis": x,
        "yaxis": y,
        "height": 270,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": sum("name" in trace for trace in data) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return Chart(title, data, base | layout, wide)
