"""Did a fix work? The outcome before and after a date, with lots as the trials."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.data import Dataset, Units
from yieldminer_algorithms.data.lots import with_lots
from yieldminer_algorithms.data.units import moment
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.intervals import Estimate, clustered_variance, effect, mean_of, means_by, t_quantile
from yieldminer_algorithms.rules import Rule
from yieldminer_algorithms.timeline import Timeline, timeline_of

_LEAST_LOTS = 3
_STRETCHES = 12
_POWER_Z = 1.96 + 0.84
"""A two-sided 5% test that finds the expected change four times in five."""


@dataclass(frozen=True)
class Side:
    units: int
    lots: int
    level: Estimate
    exposed: float | None
    """The share of units that meet the finding's rule."""
    inside: float | None
    """Their outcome."""


@dataclass(frozen=True)
class BeforeAfter:
    date: float
    rule: str | None
    before: Side
    after: Side
    change: Estimate
    expected: float
    """The change that a working fix would bring."""
    verdict: Literal["better", "worse", "unchanged", "undecided"]
    more_lots: int | None
    """When undecided. None if no number would do, because there are too few lots before the date."""
    timeline: Timeline


def before_and_after(dataset: Dataset, date: float, rules: list[Rule], expected: float | None = None) -> BeforeAfter:
    """By default the fix is expected to remove the excess of `rules`; with none, half of the scrap."""
    units = with_lots(dataset).units
    if units.clock_kind == "none":
        raise InputError("The rows are sorted by outcome and have no time, so before and after are unknown.")
    after, values = units.clock >= date, units.outcome.values
    if after.all() or not after.any() or len(np.unique(units.lot[~after])) < _LEAST_LOTS:
        span = " to ".join(moment(float(end), units.clock_kind) for end in (units.clock.min(), units.clock.max()))
        raise InputError(f"The date needs {_LEAST_LOTS} lots before it and one after; production runs from {span}.")
    cover = np.logical_or.reduce([Rule(rule.conditions).covers(dataset) for rule in rules]) if rules else None
    products = units.product_group
    change = effect(values, after, [], products, units.lot).value
    if len(np.intersect1d(products[after], products[~after])) == 0:
        raise InputError("No product was made both before and after the date, so there is nothing to compare.")
    adjusted = values - change * after
    residual = adjusted - means_by(products, adjusted, np.ones(len(units)))
    (early, early_lots), (late, late_lots) = (_variance(residual, units, part) for part in (~after, after))
    # A few lots say little about their own spread, so they are taken to vary at least as the earlier ones did.
    late = max(late, early * early_lots / late_lots) if late_lots < _STRETCHES else late
    margin = t_quantile(min(early_lots, _STRETCHES) + min(late_lots, _STRETCHES) - 2) * math.sqrt(early + late)
    worse = -1 if units.outcome.bad == "low" else 1
    hoped = _expected(values[~after], None if cover is None else cover[~after], units) if expected is None else expected
    hoped = abs(hoped)
    verdict: Literal["better", "worse", "unchanged", "undecided"] = "undecided"
    if abs(change) > margin:
        verdict = "worse" if change * worse > 0 else "better"
    elif change * worse - margin > -hoped:
        verdict = "unchanged"
    room = (hoped / _POWER_Z) ** 2 - early
    more = max(math.ceil(late * late_lots / room) - late_lots, 1) if verdict == "undecided" and room > 0 else None
    sides = _side(units, ~after, cover), _side(units, after, cover)
    text = "; or ".join(str(Rule(rule.conditions)) for rule in rules) or None
    estimate = Estimate(change, change - margin, change + margin)
    return BeforeAfter(date, text, *sides, estimate, -worse * hoped, verdict, more, timeline_of(units, after))


def _variance(residual: Floats, units: Units, part: Flags) -> tuple[float, int]:
    """Of the part's mean: the largest of what its units, its lots and its stretches of lots show."""
    own = units.take(np.flatnonzero(part))
    influence = (residual[part] - residual[part].mean()) / part.sum()
    by_groups = (clustered_variance(influence, groups)[0] for groups in (own.lot, own.periods(_STRETCHES)))
    return max(float(influence @ influence), *by_groups), own.lot_count


def _expected(values: Floats, cover: Flags | None, units: Units) -> float:
    if cover is not None and cover.any() and not cover.all():
        return float(values.mean() - values[~cover].mean())
    return float(values.std() if units.outcome.kind == "number" else values.mean()) / 2


def _side(units: Units, part: Flags, cover: Flags | None) -> Side:
    values, lots = units.outcome.values[part], units.lot[part]
    exposed = None if cover is None else float(cover[part].mean())
    inside = float(values[cover[part]].mean()) if cover is not None and exposed else None
    return Side(len(values), len(np.unique(lots)), mean_of(values, lots), exposed, inside)
