"""ReliefF, and RReliefF for a numeric target."""

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Block, Dataset, add
from yieldminer_algorithms.data.prepared import Prepared
from yieldminer_algorithms.data.sampling import balanced_rows, sample_rows
from yieldminer_algorithms.kernels import in_threads, kernel
from yieldminer_algorithms.selection.neighbours import Points, Scaling, merge, nearest
from yieldminer_algorithms.selection.ranking import Halves, Ranking, default_k, ranking_of

PROBES = 2_000
_BELL_SPREAD = 1 / 7
"""The standard deviation of a bell-shaped parameter, as a share of its range."""


def relieff(
    dataset: Dataset,
    k: int | None = None,
    neighbours: int = 10,
    probes: int | None = PROBES,
    seed: int = 0,
    adjusted: bool = True,
    resample: bool = True,
) -> Ranking:
    """A weight is a parameter's mean difference between near units of unlike outcome, less that of like outcome.

    Probes are shared equally among classes, so that rare failures all take part. Pairs with a gap in a
    parameter are left out of its means. Neighbours come from other lots: a lot's own units share their tools
    and their fate, which would credit every tool.

    Plain ReliefF favours categories, most of all when a class is rare. If `adjusted`, each class of probes
    weighs the same, and the weight of a parameter with a wide spread is scaled to that of a bell-shaped one.
    """
    outcome = dataset.units.outcome
    classes = (np.zeros(len(dataset)) if outcome.kind == "number" else outcome.values).astype(np.int64)
    scaling = Scaling.of(dataset)
    prepared = Prepared(dataset, scaling.points, 5)
    rows = balanced_rows(classes, probes or len(dataset), seed)
    chosen = prepared.fold(lambda points: [points], add) if len(rows) == len(dataset) else []
    probed = chosen[0] if len(chosen) == 1 else scaling.points(Block(rows, dataset.collect(rows=rows)))
    units, neighbours = dataset.units, min(neighbours, len(dataset))
    groups = units.lot if units.lot_names and units.lot_count > 1 else np.arange(len(dataset))
    _, ids = prepared.fold(lambda points: nearest(probed, points, classes, groups, neighbours), merge)
    weights = _number_weights(outcome.values, rows, ids) if outcome.kind == "number" else _weights(classes, rows, ids)
    if adjusted:
        weights /= np.bincount(classes[rows])[classes[rows], None, None]
    halves = Halves.of(dataset.units, seed, resample)
    period, shape = halves.period[rows], (halves.members.shape[1], 2, 2, len(scaling.columns))
    by_period, measured = np.argsort(period, kind="stable"), scaling.measured
    count, exact = len(dataset), probed.exact

    def measure(points: Points) -> Floats:
        place = np.full(count + 1, -1)
        place[points.rows] = np.arange(len(points.rows))
        places = place[ids].reshape(len(rows), -1)

        def part(start: int, stop: int) -> Floats:
            sums = np.zeros(shape)
            _accumulate(exact, points.exact, measured, by_period[start:stop], period, places, weights, sums)
            return sums

        return np.asarray(np.sum(in_threads(part, len(rows), grain=64, per_core=1), axis=0))

    sums = halves.sums(prepared.fold(measure, add))
    seen = (sums[:, :, 1] > 0).all(axis=1)
    means = sums[:, :, 0] / np.where(sums[:, :, 1] > 0, sums[:, :, 1], 1)
    scores = np.where(seen, means[:, 0] - means[:, 1], 0)
    if adjusted:
        scores *= _BELL_SPREAD / np.maximum(_spreads(probed.exact[sample_rows(len(rows), 512)], measured), _BELL_SPREAD)
    return ranking_of(dataset, "ReliefF", scores[:, np.argsort(scaling.columns)], default_k(dataset, k))


def _spreads(points: Floats, measured: int) -> Floats:
    """Standard deviations, from the differences that ReliefF itself uses: a category's is 0 or 1."""
    known = np.maximum(np.count_nonzero(~np.isnan(points), axis=0), 1)
    variances = np.nansum((points - np.nansum(points, axis=0) / known) ** 2, axis=0) / known
    for column in range(measured, len(variances)):
        shares = np.unique(points[:, column], return_counts=True)[1] / len(points)
        variances[column] = (1 - shares @ shares) / 2
    return np.asarray(np.sqrt(variances))


def _weights(classes: Ints, rows: Ints, ids: Ints) -> Floats:
    """Each pair's weight as unlike and as like. Other classes count by their share of the units."""
    prior = np.bincount(classes) / len(classes)
    own = classes[rows, None] == np.arange(len(prior))
    unlike = np.where(own, 0, prior / np.maximum(1 - prior[classes[rows], None], 1e-12))
    found = np.maximum((ids >= 0).sum(axis=2), 1)
    return np.repeat(np.stack([unlike / found, own / found], axis=2), ids.shape[2], axis=1)


def _number_weights(target: Floats, rows: Ints, ids: Ints) -> Floats:
    unlike = np.abs(target[rows, None] - target[ids[:, 0]]) / (np.ptp(target) or 1)
    return np.stack([unlike, 1 - unlike], axis=2)


@kernel
def _accumulate(
    probes: Floats, points: Floats, measured: int, chosen: Ints, period: Ints, places: Ints, weights: Floats,
    sums: Floats,
) -> None:  # fmt: skip
    for probe in chosen:
        for pair in range(places.shape[1]):
            for side in range(2):
                weight = weights[probe, pair, side]
                if weight == 0 or places[probe, pair] < 0:
                    continue
                a, b = probes[probe], points[places[probe, pair]]
                differences, seen = sums[period[probe], side, 0], sums[period[probe], side, 1]
                for j in range(measured):
                    gap = abs(a[j] - b[j])
                    differences[j] += weight * gap if gap == gap else 0.0
                    seen[j] += weight if gap == gap else 0.0
                for j in range(measured, len(a)):
                    differences[j] += weight * (a[j] != b[j])
                    seen[j] += weight
