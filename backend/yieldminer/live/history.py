"""A monitor's checks as charts."""

from collections.abc import Sequence

from yieldminer.live.schemas import InspectionReply
from yieldminer_algorithms.watching import Rate
from yieldminer_workers.views.charts import BAD, GOOD, MAIN, axis, chart
from yieldminer_workers.views.parts import Part


def show_history(checks: Sequence[InspectionReply]) -> list[Part]:
    """The oldest first."""

    def trace(name: str, colour: str, symbol: str, values: Sequence[float | None]) -> dict[str, object]:
        points = {"x": list(range(1, len(checks) + 1)), "y": values, "mode": "lines+markers", "name": name}
        said = [f"{check.created:%Y-%m-%d %H:%M} UTC, version {check.version}" for check in checks]
        looks = {"line": {"color": colour}, "marker": {"symbol": symbol, "size": 7}, "cliponaxis": False}
        return points | looks | {"text": said}

    def share(rate: Rate | None) -> float | None:
        return rate.flagged / rate.units if rate and rate.units else None

    healths = [check.health for check in checks]
    rates = [
        trace("Bad units", BAD, "diamond", [share(health.caught) for health in healths]),
        trace("Good units", GOOD, "square", [share(health.false_alarms) for health in healths]),
        trace("All units", MAIN, "circle", [health.flagged / health.units for health in healths]),
    ]
    drifted = [None if health.drift is None else len(health.drift) for health in healths]
    order = axis("Check, oldest first", tickformat="d", dtick=1 + len(checks) // 12)
    counts = axis("Parameters", rangemode="tozero", dtick=1 + max(filter(None, drifted), default=0) // 6)
    return [
        chart("Units that the model flags", rates, order, axis("Share flagged", tickformat=".0%", rangemode="tozero")),
        chart("Inputs that have drifted", [trace("Drifted", MAIN, "circle", drifted)], order, counts),
    ]
