"""Finds the lots of a table that names none, from its parameters. The outcome plays no part."""

import math
from dataclasses import replace

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data.dataset import Dataset
from yieldminer_algorithms.data.lot_keys import lot_key
from yieldminer_algorithms.data.units import Labels, Units
from yieldminer_algorithms.kernels import summing_kernel

_LEAST_UNITS = 300
_PROBED_UNITS = 1_500
_MOST_COLUMNS = 256
_MOST_READINGS = 30_000_000
_SHORTEST, _LONGEST = 3, 100
_LEAST_LOTS, _LEAST_MEAN_SIZE = 8, 4


def with_lots(dataset: Dataset) -> Dataset:
    """The dataset itself if it names its lots or shows none; runs of consecutive units then stand in for them."""

    def compute() -> Dataset:
        units = dataset.units
        if units.lot_names is not None or units.lots_inferred or len(units) < _LEAST_UNITS:
            return dataset
        lot, keyed = None if units.clock_kind == "none" else _by_jumps(dataset), _by_key(dataset)
        # Jumps also find the lots that a key confuses, but not lots that are made side by side.
        if keyed is not None and (lot is None or keyed.max() > 1.5 * lot.max()):
            lot = keyed
        return dataset if lot is None else replace(dataset, units=replace(units, lot=lot, lots_inferred=True))

    return dataset.shared("lots", compute)


def _by_key(dataset: Dataset) -> Ints | None:
    if (key := lot_key(dataset)) is None:
        return None
    values, units = dataset.collect([key])[0], dataset.units
    distinct, codes = np.unique(values, return_inverse=True)
    lots = Labels(dataset.names[key], np.where(np.isnan(values), -1, codes), [""] * len(distinct))
    lot = Units.of(units.outcome, lots=lots, clock=units.clock).lot
    return lot if lot.max() < len(units) / _LEAST_MEAN_SIZE else None


def _by_jumps(dataset: Dataset) -> Ints | None:
    if not len(columns := _sticky_columns(dataset)):
        return None
    order, log_units = dataset.units.order, math.log(len(dataset))
    scores = _standardised(dataset.collect(columns)[:, order], dataset, columns)
    # Scaled by their steps from unit to unit, so that a column that only changes between lots counts most.
    scores /= np.maximum(np.sqrt((np.diff(scores) ** 2).mean(axis=1, keepdims=True) / 2), 0.1)
    penalty = len(columns) + 2 * math.sqrt(_noise(scores) * log_units) + 4 * log_units
    starts = _rejoined(scores, segments(np.ascontiguousarray(scores.T, dtype=np.float32), penalty), penalty)
    starts = _confirmed(scores, starts)
    lot = np.empty(len(order), dtype=np.int64)
    lot[order] = np.cumsum(starts) - 1
    return lot if _LEAST_LOTS <= starts.sum() <= len(order) / _LEAST_MEAN_SIZE else None


def _sticky_columns(dataset: Dataset) -> Ints:
    """The columns in which consecutive units are most alike."""
    probed = dataset.units.order[:_PROBED_UNITS]
    values = dataset.collect(rows=np.sort(probed))[:, np.argsort(np.argsort(probed))]
    scores = _standardised(values, dataset, np.arange(len(values)))
    likeness = np.einsum("ij,ij->i", scores[:, 1:], scores[:, :-1]) / len(probed)
    best = np.lexsort((dataset.name_rank, -likeness))[: min(_MOST_COLUMNS, max(_MOST_READINGS // len(dataset), 8))]
    return np.asarray(best[likeness[best] > 3 / math.sqrt(len(probed))])


def _standardised(values: Floats, dataset: Dataset, columns: Ints) -> Floats:
    """Gaps become the mean, and outliers are reined in. Levels are scrambled, so that neighbours differ too."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    is_category = dataset.is_category[columns]
    values[is_category] = np.sin(values[is_category] * 2.4) * known[is_category]
    values -= values.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    values *= known
    values /= np.maximum(np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1]), 1e-300)[:, None]
    return np.clip(values, -3, 3, out=values)


def _noise(scores: Floats) -> float:
    """The sum of squared covariances of the columns' noise: their number, unless they are correlated."""
    steps = np.diff(scores[:, :_PROBED_UNITS])
    return float(((steps @ steps.T / (2 * steps.shape[1])) ** 2).sum())


def _confirmed(scores: Floats, starts: Ints) -> Ints:
    """Readings that climb within a lot split it. Where columns that hold still confirm many cuts, only those stay."""
    moves = np.diff(scores) != 0
    still = moves.mean(axis=1) <= starts.mean()
    confirmed = starts * np.append(True, moves[still].any(axis=0))
    return confirmed if still.sum() >= 3 and confirmed.sum() >= 0.4 * starts.sum() else starts


def _rejoined(scores: Floats, starts: Ints, penalty: float) -> Ints:
    """Undoes the cuts that were made only because a lot is longer than the segments that are tried."""
    edges = np.flatnonzero(starts)
    totals, sizes = np.add.reduceat(scores, edges, axis=1).T, np.diff(edges, append=len(starts))
    total, size = totals[0], sizes[0]
    for edge, next_total, next_size in zip(edges[1:], totals[1:], sizes[1:], strict=True):
        apart = ((total / size - next_total / next_size) ** 2).sum() * size * next_size / (size + next_size)
        starts[edge] = apart >= penalty
        total, size = (next_total, next_size) if starts[edge] else (total + next_total, size + next_size)
    return starts


@summing_kernel
def segments(scores: Floats, penalty: float) -> Ints:
    """1 where a lot starts, in the partition that explains most variance net of a penalty per lot."""
    count = len(scores)
    best, start_of = np.full(count + 1, -np.inf), np.zeros(count + 1, dtype=np.int64)
    best[0], total = 0.0, np.empty(scores.shape[1], dtype=np.float32)
    for stop in range(_SHORTEST, count + 1):
        total[:] = 0
        for start in range(stop - 1, max(stop - _LONGEST, 0) - 1, -1):
            square = np.float32(0)
            for column in range(len(total)):
                total[column] += scores[start, column]
                square += total[column] * total[column]
            value = best[start] + square / (stop - start) - penalty
            if stop - start >= _SHORTEST and value > best[stop]:
                best[stop], start_of[stop] = value, start
    starts = np.zeros(count, dtype=np.int64)
    while count > 0:
        count = start_of[count]
        starts[count] = 1
    return starts
