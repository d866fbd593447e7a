"""Did scrap really change, and when? Lots, not units, are the trials."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.data import Units
from yieldminer_algorithms.intervals import Estimate, mean_of, means_by
from yieldminer_algorithms.timeline import Timeline, timeline_of

_MOST_POINTS = 500
_LEAST_POINTS = 3
_MOST_STAGES = 6
_SHUFFLES = 999


@dataclass(frozen=True)
class Stage:
    """A stretch of production between two changes."""

    start: float
    end: float
    units: int
    level: Estimate


@dataclass(frozen=True)
class Tally:
    name: str
    units: int
    share: float
    """Of all scrap."""
    before: float
    after: float
    """The code's rate among all units of the reference stage, and of the last."""


@dataclass(frozen=True)
class Mix:
    """The part of the change that a different mix of products brings about, with each one's level unchanged."""

    column: str
    change: float
    explains_all: bool
    products: list[tuple[str, float, float, float]]
    """Name, level, and share of production before and after."""


@dataclass(frozen=True)
class Trend:
    verdict: Literal["rose", "fell", "returned", "steady", "unknown"]
    stages: list[Stage]
    reference: int
    """The stage that the last is compared with: the one that differs most from it."""
    timeline: Timeline
    mix: Mix | None
    pareto: list[Tally]


def find_trend(units: Units, alpha: float = 0.05, seed: int = 0) -> Trend:
    values, point = units.outcome.values, units.periods(_MOST_POINTS)
    known = units.clock_kind != "none" and point.max() + 1 >= 2 * _LEAST_POINTS
    cuts = _change_points(values, point, alpha, seed) if known else []
    members = [(point >= start) & (point < stop) for start, stop in pairwise([0, *cuts, int(point.max()) + 1])]
    stages = [
        Stage(start, end, int(m.sum()), mean_of(values[m], units.lot[m]))
        for m, (start, end) in zip(members, _spans(units, members), strict=True)
    ]
    first, last = stages[0].level, stages[-1].level
    reference = int(np.argmax([abs(stage.level.value - last.value) for stage in stages]))
    if len(stages) == 1:
        return Trend(
            "steady" if known else "unknown", stages, 0, timeline_of(units), None, _pareto(units, *members * 2)
        )
    returned = len(stages) > 2 and first.low <= last.high and last.low <= first.high
    reference = reference if returned else 0
    before, after = members[reference], members[-1]
    return Trend(
        "returned" if returned else "rose" if last.value > first.value else "fell",
        stages,
        reference,
        timeline_of(units),
        _mix(units, point, before, after, alpha, seed),
        _pareto(units, before, after),
    )


def _spans(units: Units, members: list[Flags]) -> list[tuple[float, float]]:
    """Lots may overlap in time, so stages are dated by how many units were made before them."""
    clock, made = units.clock[units.order], np.cumsum([0, *(part.sum() for part in members)])
    return [(float(clock[start]), float(clock[stop - 1])) for start, stop in pairwise(made)]


def _change_points(values: Floats, point: Ints, alpha: float, seed: int) -> list[int]:
    """Binary segmentation. Each split must beat those of shuffled lots, at its stretch's share of `alpha`."""
    sizes = np.bincount(point)
    means = np.bincount(point, values) / sizes
    # Lots differ by more than their size explains, so a large lot counts for less than its units.
    weights = sizes / (sizes + sizes.mean())
    rng, cuts, waiting = np.random.default_rng(seed), list[int](), [(0, len(sizes))]
    while waiting and len(cuts) < _MOST_STAGES - 1:
        start, stop = waiting.pop(0)
        if stop - start < 2 * _LEAST_POINTS:
            continue
        orders = np.vstack(
            [np.arange(start, stop), rng.permuted(np.tile(np.arange(start, stop), (_SHUFFLES, 1)), axis=1)]
        )
        evidence, found = _strongest(means[orders], weights[orders])
        if (evidence >= evidence[0] - 1e-12).mean() <= alpha * (stop - start) / len(sizes):
            new = [start + cut for cut in found if 0 < cut < stop - start]
            cuts += new
            waiting += pairwise([start, *new, stop])
    return sorted(cuts)


def _strongest(means: Floats, weights: Floats) -> tuple[Floats, list[int]]:
    """For each row the contrast of its best step or bump, and where that lies in the first row."""
    count, zero = means.shape[1], np.zeros((len(means), 1))
    weight = np.hstack([zero, np.cumsum(weights, axis=1)])
    excess = np.hstack([zero, np.cumsum(weights * (means - np.average(means[0], weights=weights[0])), axis=1)])
    steps = np.arange(_LEAST_POINTS, count - _LEAST_POINTS + 1)
    grid = np.unique(np.linspace(_LEAST_POINTS, count - _LEAST_POINTS, 30).astype(np.int64))
    first, last = np.nonzero(grid - grid[:, None] >= _LEAST_POINTS)
    starts, stops = np.concatenate([0 * steps, grid[first]]), np.concatenate([steps, grid[last]])
    inside = weight[:, stops] - weight[:, starts]
    contrast = (excess[:, stops] - excess[:, starts]) ** 2 / (inside * (1 - inside / weight[:, -1:]))
    # A bump has two dates to fit, and must do that much better than a step.
    contrast[:, len(steps) :] *= 0.75
    best = int(np.argmax(contrast[0]))
    found = [int(starts[best]), int(stops[best])]
    for end in (0, 1) if found[0] else ():
        others, near = found[1 - end], steps[np.abs(steps - found[end]) <= count // 30]
        near = near[np.abs(near - others) >= _LEAST_POINTS]
        inner = np.abs(weight[0, near] - weight[0, others])
        found[end] = int(
            near[np.argmax((excess[0, near] - excess[0, others]) ** 2 / (inner * (1 - inner / weight[0, -1])))]
        )
    return contrast.max(axis=1), found


def _mix(units: Units, point: Ints, before: Flags, after: Flags, alpha: float, seed: int) -> Mix | None:
    if units.product is None:
        return None
    values, codes, ones = units.outcome.values, units.product_group, np.ones(len(units))
    # Products are compared within short periods, so that one made only in bad times is not blamed for them.
    period = units.periods(12)
    level: Floats = np.zeros(len(units))
    for _ in range(50):
        level = means_by(codes, values - means_by(period, values - level, ones), ones)
    change, total = (float(series[after].mean() - series[before].mean()) for series in (level, values))
    if change / total < 0.2:
        return None
    change = min(change, total, key=abs)
    names, shares = (
        ["(none)", *units.product.names],
        [np.bincount(codes[m], minlength=codes.max() + 1) / m.sum() for m in (before, after)],
    )
    shifted = [code for code in np.argsort(-np.abs(shares[1] - shares[0]))[:8] if (codes == code).any()]
    products = [(names[c], float(values[codes == c].mean()), float(shares[0][c]), float(shares[1][c])) for c in shifted]
    return Mix(units.product.column, change, not _change_points(values - level, point, alpha, seed), products)


def _pareto(units: Units, before: Flags, after: Flags) -> list[Tally]:
    if units.defect is None or units.outcome.kind == "number":
        return []
    bad, codes, names = units.outcome.is_bad, units.defect.codes + 1, ["(no code)", *units.defect.names]
    counts, earlier, later = (np.bincount(codes[bad & part], minlength=len(names)) for part in (True, before, after))
    return [
        Tally(names[c], int(counts[c]), counts[c] / bad.sum(), earlier[c] / before.sum(), later[c] / after.sum())
        for c in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ]
