"""Information gain, and mRMR on mutual information. Both are in nats."""

import numpy as np

from yieldminer_algorithms.arrays import Bytes, Floats, Ints
from yieldminer_algorithms.data import Dataset, add
from yieldminer_algorithms.data.prepared import Prepared
from yieldminer_algorithms.kernels import in_threads, kernel
from yieldminer_algorithms.selection.bins import Bins, Coded, binned, classes_of
from yieldminer_algorithms.selection.ranking import Halves, Ranking, best_first, default_k, ranking_of

_X_LOG_X: Floats = np.arange(4096.0) * np.log(np.maximum(np.arange(4096), 1))
"""A look-up table for the small counts that most cells hold."""


def information_gain(
    dataset: Dataset, k: int | None = None, bins: int = 10, seed: int = 0, resample: bool = True
) -> Ranking:
    return ranking_of(dataset, "Information gain", _relevance(dataset, bins, seed, resample), default_k(dataset, k))


def mrmr(dataset: Dataset, k: int | None = None, bins: int = 10, seed: int = 0, resample: bool = True) -> Ranking:
    """Pick, k times, the most relevance less mean redundancy with the earlier picks.

    A parameter's score is that difference when it was picked, or after the last pick. On the halves
    relevance is measured again and redundancy is not.
    """
    k, relevance = default_k(dataset, k), _relevance(dataset, bins, seed, resample)
    cuts, coded = binned(dataset, bins)
    picks: list[int] = []
    unpicked, overlap, penalty = np.ones(len(cuts.sizes), dtype=bool), *np.zeros((2, len(cuts.sizes)))
    # A column that tells nothing overlaps with nothing, and would otherwise beat every weak one.
    useless = np.where(relevance[0] > 0, 0, 1e3)
    # By chance alone a column with few values overlaps less, and would win every late round. Charge the difference.
    seen = coded.fold(lambda block: _joint(cuts, block, np.zeros_like(block[0]), 1), add)
    used = np.add.reduceat(seen[:, 0] > 0, cuts.starts[:-1], dtype=np.int64)
    coarser = np.maximum(min(used.max(), bins) - used, 0) / (2 * len(dataset))
    for _ in range(k):
        if picks:
            overlap += _mutual_information(cuts, coded, picks[-1]) + coarser * (min(used[picks[-1]], bins) - 1)
            penalty[unpicked] = overlap[unpicked] / len(picks)
        merit = np.where(unpicked, relevance[0] - penalty - useless, -np.inf)
        picks.append(int(best_first(dataset, merit, 1)[0]))
        unpicked[picks[-1]] = False
    scores, order = relevance - penalty, best_first(dataset, merit)
    scores[1:] -= useless
    return ranking_of(dataset, "mRMR", scores, k, np.concatenate([picks, order[unpicked[order]]]))


def _relevance(dataset: Dataset, bins: int, seed: int, resample: bool) -> Floats:
    """Information about the outcome, on the whole table and on each half."""

    def compute() -> Floats:
        (cuts, coded), halves = binned(dataset, bins), Halves.of(dataset.units, seed, resample)
        classes = classes_of(dataset)
        class_count, periods = int(classes.max()) + 1, halves.members.shape[1]
        cell = halves.period * class_count + classes
        counts = coded.fold(lambda block: _joint(cuts, block, cell[block[0]], periods * class_count), add)
        sums = halves.sums(counts.reshape(-1, periods, class_count).transpose(1, 0, 2))
        gains = np.array([_information(cuts, joint) for joint in sums])
        # Every level adds (classes - 1) / 2n by chance alone. Charge for those beyond a number's bins.
        extra = np.maximum(cuts.sizes - bins - 1, 0) * (class_count - 1) / 2
        rows = np.maximum(halves.sums(np.bincount(halves.period)), 1)
        return np.asarray(np.maximum(gains - extra / rows[:, None], 0))

    return dataset.shared(("relevance", bins, seed, resample), compute)


def _mutual_information(cuts: Bins, coded: Prepared[Coded], column: int) -> Floats:
    width = int(cuts.sizes[column])
    counts = coded.fold(lambda block: _joint(cuts, block, block[1][column], width), add)
    return _information(cuts, counts)


def _information(cuts: Bins, counts: Ints) -> Floats:
    margins, starts = counts[: cuts.starts[1]].sum(axis=0), cuts.starts
    grain = 50_000 * len(cuts.sizes) // counts.size
    parts = in_threads(
        lambda a, b: _measure(counts, starts[a : b + 1], margins, _X_LOG_X), len(cuts.sizes), grain=grain, per_core=1
    )
    return np.concatenate(parts)


def _joint(cuts: Bins, block: Coded, other: Ints, width: int) -> Ints:
    """Counts of every column's codes, stacked, by the values of `other`."""
    codes, starts = block[1], cuts.starts
    counts, cells = np.zeros((starts[-1], width), dtype=np.int32), other.astype(np.uint32)
    grain = 100_000 // max(len(cells), 1)
    in_threads(lambda a, b: _count(codes[a:b], starts[a:b], cells, counts), len(codes), grain=grain, per_core=2)
    return counts


@kernel
def _count(codes: Bytes, starts: Ints, other: Ints, counts: Ints) -> None:
    width, flat, whole = np.uint64(counts.shape[1]), counts.reshape(-1), len(codes) // 4 * 4
    # Four columns at a time: their counters are independent, so the increments overlap.
    for j in range(0, whole, 4):
        a, b, c, d = codes[j], codes[j + 1], codes[j + 2], codes[j + 3]
        to_a, to_b = flat[starts[j] * counts.shape[1] :], flat[starts[j + 1] * counts.shape[1] :]
        to_c, to_d = flat[starts[j + 2] * counts.shape[1] :], flat[starts[j + 3] * counts.shape[1] :]
        for row in range(len(other)):
            cell = np.uint64(other[row])
            to_a[a[row] * width + cell] += 1
            to_b[b[row] * width + cell] += 1
            to_c[c[row] * width + cell] += 1
            to_d[d[row] * width + cell] += 1
    for j in range(whole, len(codes)):
        for row in range(len(other)):
            counts[starts[j] + codes[j, row], other[row]] += 1


@kernel
def _measure(counts: Ints, starts: Ints, margins: Ints, table: Floats) -> Floats:
    def x_log_x(count: int) -> float:
        return float(table[np.uint64(count)] if count < len(table) else count * np.log(count))

    rows, base = 0, 0.0
    for margin in margins:
        rows, base = rows + margin, base - x_log_x(margin)
    information = np.zeros(len(starts) - 1)
    for column in range(len(information)):
        total, used = base + x_log_x(rows), 0
        for code in range(starts[column], starts[column + 1]):
            margin, cells = 0, 0.0
            for count in counts[code]:
                margin, cells = margin + count, cells + x_log_x(count)
            total, used = total + (cells - x_log_x(margin)), used + (margin > 0)
        if used > 1 and total > 0:
            information[column] = total / rows
    return information
