"""One parameter over time: its chart, its patterns and its capability."""

from dataclasses import dataclass, replace

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.control.capability import capability_of
from yieldminer_algorithms.control.charts import (
    DEFAULT_RULES,
    DEFAULT_SMOOTHING,
    ControlChart,
    Kind,
    Track,
    control_chart,
)
from yieldminer_algorithms.control.nelson import RULES
from yieldminer_algorithms.control.result import Change, ControlResult, Plot
from yieldminer_algorithms.data import Parameter, Units
from yieldminer_algorithms.data.units import ClockKind
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.multiplicity import LEVEL
from yieldminer_algorithms.timeline import peaks

_STRETCHES, _MOST_SIGNALS = 500, 5_000
_UNITS_PER_RATE, _LEAST_PER_RATE, _WANTED_RATES = 50, 3, 20


@dataclass(frozen=True)
class ChartOptions:
    chart: Kind = "auto"
    subgroup_size: int | None = None
    baseline: int | None = None
    rules: tuple[int, ...] = DEFAULT_RULES
    smoothing: float = DEFAULT_SMOOTHING
    false_alarm_rate: float = LEVEL
    lower_limit: float | None = None
    upper_limit: float | None = None


def study(parameter: Parameter, readings: Floats, units: Units, options: ChartOptions) -> ControlResult:
    """`readings` are by row id. Subgroups are the lots, if they are named and no size is given."""
    need_order(units)
    order, size = units.order, options.subgroup_size
    if size is None and units.lot_names is not None:
        subgroups = units.lot[order]
    else:
        subgroups = np.arange(len(units)) // (size or _usual_size(len(units), options))
    readings, baseline = readings[order], options.baseline
    chart = control_chart(
        readings, subgroups, options.chart, baseline=baseline, rules=options.rules, smoothing=options.smoothing
    )
    known = chart.point >= 0
    at = units.clock[order][known][np.unique(chart.point[known], return_index=True)[1]]
    result = summarised(parameter, chart, at, units.clock_kind, options.false_alarm_rate, second_opinions=True)
    if baseline is not None and baseline < len(at):
        known &= chart.point < baseline
        result = replace(result, baseline_end=float(units.clock[order][known].max()))
    if options.lower_limit is None and options.upper_limit is None:
        return result
    if chart.kind == "laney":
        raise InputError("Spec limits apply to a measurement, not to the scrap rate. Name a parameter.")
    capability = capability_of(readings[known], chart.sigma, options.lower_limit, options.upper_limit)
    return replace(result, capability=capability)


def _usual_size(count: int, options: ChartOptions) -> int:
    """A short table gets smaller points, enough to scan; but frozen limits must not depend on the table's length."""
    if options.chart != "laney":
        return 1
    return _UNITS_PER_RATE if options.baseline else min(max(count // _WANTED_RATES, _LEAST_PER_RATE), _UNITS_PER_RATE)


def need_order(units: Units) -> None:
    if units.clock_kind == "none":
        raise InputError(f"The rows are sorted by '{units.outcome.name}', not by time. Name the time column.")


def summarised(
    parameter: Parameter, chart: ControlChart, at: Floats, clock: ClockKind, rate: float, *, second_opinions: bool
) -> ControlResult:
    """Scans the chart's points for patterns, at that false-alarm rate."""
    from yieldminer_algorithms.chart_patterns.scan import LEAST_POINTS, scan, second_opinion

    found, changes = scan(chart.means, rate) if len(at) >= LEAST_POINTS else None, []
    for mark in found.marks if found else ():
        end = float(at[mark.end]) if mark.end + 1 < len(at) else None
        opinion = second_opinion(chart.means, mark) if second_opinions else None
        changes.append(Change(mark.pattern, float(at[mark.start]), end, mark.size, mark.period, opinion))
    level, *spread = chart.tracks
    fitted = found.fitted if found and changes and chart.kind != "ewma" else None
    plots = [_plot(level, at, fitted), *(_plot(track, at, None) for track in spread)]
    firing = {rule: at[level.rules >> rule & 1 > 0] for rule in RULES}
    signals = [(rule, len(times), float(times[0])) for rule, times in firing.items() if len(times)]
    facts = parameter.name, parameter.unit, chart.kind, clock, len(at), None
    return ControlResult(*facts, plots, signals, changes if found else None)


def _plot(track: Track, at: Floats, fitted: Floats | None) -> Plot:
    shown = _shown(track)
    at, values, centre, low, high = (line[shown] for line in (at, track.values, track.centre, track.low, track.high))
    lines = at.tolist(), values.tolist(), centre.tolist(), low.tolist(), high.tolist(), track.rules[shown].tolist()
    return Plot(track.statistic, *lines, [] if fitted is None else fitted[shown].tolist())


def _shown(track: Track) -> Ints:
    """Past the most signals that can be drawn, each stretch keeps its farthest of each kind."""
    points = np.flatnonzero(~np.isnan(track.values))
    if len(points) <= 3 * _STRETCHES:
        return points
    values, rules = track.values[points], track.rules[points]
    signals: Ints = np.flatnonzero(rules)
    if len(signals) > _MOST_SIGNALS:
        signals = peaks(np.abs(values - track.centre[points]), _STRETCHES, rules)
    extremes = np.union1d(peaks(values, _STRETCHES), peaks(-values, _STRETCHES))
    return np.asarray(points[np.union1d(extremes, signals)])
