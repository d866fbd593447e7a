"""Whether a fix worked."""

from yieldminer_algorithms.before_after import BeforeAfter
from yieldminer_algorithms.data.units import moment
from yieldminer_workers.views.amounts import change, change_range, plural
from yieldminer_workers.views.parts import Cell, Format, Grid, Part, Text
from yieldminer_workers.views.timeline import timeline_chart


def change_in_words(result: BeforeAfter) -> str:
    timeline, is_rate = result.timeline, result.timeline.is_rate
    what, hoped = "scrap" if is_rate else f"mean {timeline.target}", change(abs(result.expected), is_rate)
    more = f"More lots alone cannot show a change of {hoped}, since earlier ones vary too much."
    if result.more_lots:
        more = f"About {plural(result.more_lots, 'more lot')} would show a change of {hoped}."
    opening = {
        "better": "It improved",
        "worse": "It got worse",
        "unchanged": "No effect",
        "undecided": "Too early to tell",
    }
    closing = {"unchanged": f" That rules out the {hoped} expected.", "undecided": f" {more}"}.get(result.verdict, "")
    since = f"since {moment(result.date, timeline.clock)}, {what} changed by {change_range(result.change, is_rate)}."
    return f"{opening[result.verdict]}: {since}{closing}"


def show_before_after(result: BeforeAfter) -> list[Part]:
    timeline, is_rate = result.timeline, result.timeline.is_rate
    style: Format = "percent" if is_rate else "number"
    columns: dict[str, Format] = {"Period": "text", "Units": "count", "Lots": "count", "Level": style}
    columns |= {"At least": style, "At most": style}
    columns |= {"Meet the rule": "percent", "Level inside the rule": style} if result.rule else {}
    rows: list[list[Cell]] = [
        [name, s.units, s.lots, s.level.value, s.level.low, s.level.high, *([s.exposed, s.inside] * bool(result.rule))]
        for name, s in (("Before", result.before), ("After", result.after))
    ]
    parts: list[Part] = [Text(change_in_words(result), "lead"), Grid(columns, rows)]
    parts += [Text(f"The rule: {result.rule}.", "note")] if result.rule else []
    return [*parts, timeline_chart("Lot by lot", timeline, ("Before", "After"))]
