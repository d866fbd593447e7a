"""Whether scrap changed, and when."""

from yieldminer_algorithms.data.units import moment
from yieldminer_algorithms.trend import Mix, Stage, Tally, Trend
from yieldminer_workers.views.amounts import change, level, level_range
from yieldminer_workers.views.charts import MAIN, axis, chart, label
from yieldminer_workers.views.parts import Cell, Format, Grid, Part, Text
from yieldminer_workers.views.timeline import placed, timeline_chart


def trend_in_words(trend: Trend) -> str:
    timeline, last, reference = trend.timeline, trend.stages[-1], trend.stages[trend.reference]
    what = "Scrap" if timeline.is_rate else f"Mean {timeline.target}"

    def at(stage: Stage) -> str:
        return level(stage.level.value, timeline.is_rate)

    def since(stage: Stage) -> str:
        return moment(stage.start, timeline.clock)

    if trend.verdict == "unknown":
        why = "the order of production is unknown" if timeline.clock == "none" else "there are too few lots"
        return f"{what} is {at(last)}. Whether it changed cannot be told, since {why}."
    if trend.verdict == "steady":
        return (
            f"{what} is steady at {level_range(last.level, timeline.is_rate)}: lots vary, but with no change over time."
        )
    if trend.verdict == "returned":
        said = f"{what} moved from {at(trend.stages[0])} to {at(reference)} around {since(reference)}"
        said += f", and has been back at {at(last)} since {since(last)}."
    else:
        steps = " around" if len(trend.stages) == 2 else f", in {len(trend.stages) - 1} changes, the last around"
        said = f"{what} {trend.verdict} from {at(reference)} to {at(last)}{steps} {since(last)}."
    if (mix := trend.mix) is not None:
        part = (
            "this: no change is left within products"
            if mix.explains_all
            else f"{change(abs(mix.change), timeline.is_rate)} of this"
        )
        said += f" A change in the mix of products ('{mix.column}') accounts for {part}."
    return said


def show_trend(trend: Trend) -> list[Part]:
    timeline = trend.timeline
    style: Format = "percent" if timeline.is_rate else "number"
    parts: list[Part] = [Text(trend_in_words(trend))]
    if timeline.clock != "none":
        ends = [(placed(end, timeline.clock), s.level.value) for s in trend.stages for end in (s.start, s.end)]
        x, y = map(list, zip(*ends, strict=True))
        line = {"name": "Level", "type": "scatter", "mode": "lines", "x": x, "y": y, "line": {"color": MAIN}}
        what = "Scrap rate" if timeline.is_rate else timeline.target
        parts.append(timeline_chart(f"{what} over time", timeline, ("Units made together", ""), [line]))
    if len(trend.stages) > 1:
        columns: dict[str, Format] = {"From": "text", "To": "text", "Units": "count", "Level": style}
        rows: list[list[Cell]] = [
            [
                *(moment(end, timeline.clock) for end in (s.start, s.end)),
                s.units,
                s.level.value,
                s.level.low,
                s.level.high,
            ]
            for s in trend.stages
        ]
        parts.append(Grid(columns | {"At least": style, "At most": style}, rows))
    if trend.mix is not None:
        parts.append(_mix(trend.mix, style))
    return parts + (_pareto(trend.pareto, len(trend.stages) > 1) if trend.pareto else [])


def _mix(mix: Mix, style: Format) -> Grid:
    columns: dict[str, Format] = {"Product": "text", "Level": style, "Share before": "percent", "Share now": "percent"}
    return Grid(columns, [list(product) for product in mix.products])


def _pareto(tallies: list[Tally], changed: bool) -> list[Part]:
    top = tallies[:12]
    columns: dict[str, Format] = {"Defect": "text", "Units": "count", "Share of scrap": "percent"}
    columns |= {"Rate before": "percent", "Rate now": "percent"} if changed else {}
    rows: list[list[Cell]] = [[t.name, t.units, t.share, *([t.before, t.after] if changed else [])] for t in tallies]
    bars = {"type": "bar", "x": list(range(len(top))), "y": [t.units for t in top], "marker": {"color": MAIN}}
    x = axis(tickvals=bars["x"], ticktext=[label(tally.name, 20) for tally in top], showgrid=False)
    return [chart("Scrap by defect code", [bars], x, axis("Units"), wide=True, height=200), Grid(columns, rows, 12)]
