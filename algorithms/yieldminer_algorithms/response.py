"""The outcome against one parameter: the data behind a finding's chart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.data import Dataset, Parameter, Units
from yieldminer_algorithms.intervals import Estimate, mean_of

_MOST_LEVELS = 16


@dataclass(frozen=True)
class Point:
    at: float | str
    """The median reading of a bin, or a level."""
    units: int
    outcome: Estimate


@dataclass(frozen=True)
class Response:
    parameter: str
    unit: str | None
    target: str
    is_rate: bool
    overall: float
    points: list[Point]
    missing: Point | None


def responses(dataset: Dataset, names: Sequence[str]) -> list[Response]:
    columns = [dataset.index[name] for name in names]
    pairs = zip(columns, dataset.collect(columns), strict=True)
    return [response_of(dataset.parameters[column], values, dataset.units) for column, values in pairs]


def response_of(parameter: Parameter, values: Floats, units: Units, cuts: Sequence[float] = ()) -> Response:
    """Bins hold about equal numbers of units, with finer ones in the tails, and never straddle one of `cuts`."""
    outcome, known = units.outcome, ~np.isnan(values)
    distinct = np.unique(values[known])
    if parameter.levels is not None or len(distinct) <= 12:
        edges = distinct[:-1]
    else:
        count = int(np.clip(known.sum() // 40, 3, 10))
        shares = np.arange(1, count) / count
        shares = np.concatenate([[0.04], shares, [0.96]]) if known.sum() >= 1000 else shares
        kept = np.ones(len(shares), dtype=bool)
        for cut in cuts:
            kept &= np.abs(shares - np.mean(values[known] <= cut)) > 0.025
        edges = np.unique(np.concatenate([np.quantile(values[known], shares[kept]), cuts]))
    bins = np.where(known, np.searchsorted(edges, values), -1)
    order = np.argsort(bins, kind="stable")
    points, missing = [], None
    for rows in np.split(order, np.flatnonzero(np.diff(bins[order])) + 1):
        estimate = mean_of(outcome.values[rows], units.lot[rows])
        if not known[rows[0]]:
            missing = Point("missing", len(rows), estimate)
        else:
            middle = float(np.median(values[rows]))
            points.append(Point(parameter.levels[int(middle)] if parameter.levels else middle, len(rows), estimate))
    if parameter.levels and len(points) > _MOST_LEVELS:
        overall = outcome.values.mean()
        points = sorted(points, key=lambda p: -abs(p.outcome.value - overall) * p.units**0.5)[:_MOST_LEVELS]
    is_rate = outcome.kind == "pass_fail"
    return Response(
        parameter.name, parameter.unit, outcome.name, is_rate, float(outcome.values.mean()), points, missing
    )
