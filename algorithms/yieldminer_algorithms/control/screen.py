"""Ranks every measurement by how unstable it is over time."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.chart_patterns.scan import LEAST_POINTS
from yieldminer_algorithms.control.charts import control_chart
from yieldminer_algorithms.control.constants import D2
from yieldminer_algorithms.control.result import Instability, Screen
from yieldminer_algorithms.control.study import need_order, summarised
from yieldminer_algorithms.data import Block, Dataset, add
from yieldminer_algorithms.data.lots import with_lots
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.multiplicity import LEVEL, holm

_MOST_POINTS = 500
_CHARTS = 4


def screen(dataset: Dataset, scanned: int = 20, false_alarm_rate: float = LEVEL) -> Screen:
    """A point is a lot's mean, or that of several. The rate is shared among all parameters, scanned or not."""
    need_order(dataset.units)
    units, columns = with_lots(dataset).units, np.flatnonzero(~dataset.is_category)
    period = units.periods(_MOST_POINTS)
    offsets = _means(dataset, columns, units.product_group) if units.product else None
    points = _means(dataset, columns, period, offsets)
    usable = np.isfinite(points).sum(axis=1) >= LEAST_POINTS
    usable[usable] = np.nanstd(points[usable], axis=1) > 1e-12 * np.abs(np.nanmean(points[usable], axis=1))
    if not usable.any():
        raise InputError(
            f"No measurement varies over {LEAST_POINTS} or more lots; the table has {units.lot_count:,}. "
            "Add more data, or set the lot column to none."
        )
    points, columns = points[usable], columns[usable]
    index, p_values, beyond = _measures(points)
    moves = holm(p_values) <= false_alarm_rate
    at, ranking, charts = np.bincount(period, units.clock) / np.bincount(period), list[Instability](), []
    for row in np.lexsort((dataset.name_rank[columns], -index, ~moves)):
        parameter, changes = dataset.parameters[columns[row]], None
        if len(ranking) < scanned:
            chart, rate = control_chart(points[row], rules=[1]), false_alarm_rate / len(columns)
            found = summarised(parameter, chart, at[chart.point >= 0], units.clock_kind, rate, second_opinions=False)
            changes = found.changes
            charts += [replace(found, plots=found.plots[:1])] if moves[row] or changes else []
        ranking.append(Instability(parameter.name, float(index[row]), bool(moves[row]), float(beyond[row]), changes))
    notes = [f"Each product's own level ('{units.product.column}') is taken out first."] if units.product else []
    if left_out := len(dataset.parameters) - len(columns):
        notes.append(f"Left out: {left_out:,} that are categories, constant, or read at under {LEAST_POINTS} points.")
    return Screen(ranking, units.clock_kind, len(at), charts[:_CHARTS], tuple(notes))


def _means(dataset: Dataset, columns: Ints, group: Ints, products: Floats | None = None) -> Floats:
    """Parameters by groups. Given their means by product, as if every unit were of an average product."""
    count, product = int(group.max()) + 1, dataset.units.product_group
    if products is not None:
        seen = np.isfinite(products)
        products = products - np.nansum(products, axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True).clip(1)

    def measure(block: Block) -> Floats:
        sums, groups, made = np.zeros((2, len(columns), count)), group[block.rows], product[block.rows]
        for place, column in enumerate(columns):
            values = block.values[column] - (0 if products is None else products[place, made])
            known = ~np.isnan(values)
            sums[:, place] = np.bincount(groups, np.where(known, values, 0), count), np.bincount(groups, known, count)
        return sums

    totals, counts = dataset.blocks.fold(measure, add)
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def _measures(points: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's stability index, the p-value of von Neumann's test on its ranks, and its share beyond the limits."""
    packed = np.take_along_axis(points, np.isnan(points).argsort(axis=1, kind="stable"), axis=1)
    count, sigma = np.isfinite(packed).sum(axis=1), np.nanmean(np.abs(np.diff(packed)), axis=1) / D2
    beyond = (np.abs(packed - np.nanmean(packed, axis=1, keepdims=True)) > 3 * sigma[:, None]).sum(axis=1) / count
    # Ties must not rank in time order, which would make a trend of them.
    shuffle = np.random.default_rng(0).permutation(packed.shape[1])
    ranks = np.where(
        np.isnan(packed), np.nan, shuffle[packed[:, shuffle].argsort(axis=1, kind="stable")].argsort(axis=1)
    )
    likeness = 1 - np.nanmean(np.diff(ranks) ** 2, axis=1) / (2 * np.nanvar(ranks, axis=1, ddof=1))
    return np.nanstd(packed, axis=1, ddof=1) / sigma, ndtr(-likeness * np.sqrt(count)), beyond
