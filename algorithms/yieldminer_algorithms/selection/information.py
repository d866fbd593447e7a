"""Information gain, and mRMR on mutual information. Both are in nats."""

import numpy as np

from yieldminer_algorithms.arrays import Bytes, Floats, Ints
from yieldminer_algorithms.data import Dataset, add
from yieldminer_algorithms.data.prepared import Prepared
from yieldminer_algorithms.kernels import in_threads, kernel
from yieldminer_algorithms.selection.bins import Bins, Coded, binned, classes_of
from yieldminer_algorithms.selection.ranking import Halves, Ranking, best_first, default_k, ranking_of


def information_gain(dataset: Dataset, k: int | None = None, bins: int = 10, seed: int = 0) -> Ranking:
    return ranking_of(dataset, "Information gain", _relevance(dataset, bins, seed), default_k(dataset, k))


def mrmr(dataset: Dataset, k: int | None = None, bins: int = 10, seed: int = 0) -> Ranking:
    """Pick, k times, the most relevance less mean redundancy with the earlier picks.

    A parameter's score is that difference when it was picked, or after the last pick. On the halves
    relevance is measured again and redundancy is not.
    """
    k, relevance = default_k(dataset, k), _relevance(dataset, bins, seed)
    cuts, coded = binned(dataset, bins)
    picks: list[int] = []
    unpicked, overlap, penalty = np.ones(len(cuts.sizes), dtype=bool), *np.zeros((2, len(cuts.sizes)))
    # A column that tells nothing overlaps with nothing, and would otherwise beat every weak one.
    useless = np.where(relevance[0] > 0, 0, np.inf)
    # By chance alone a column with few values overlaps less, and would win every late round. Charge the difference.
    seen = coded.fold(lambda block: _joint(cuts, block, np.zeros_like(block[0]), 1), add)
    used = np.add.reduceat(seen[:, 0] > 0, _starts(cuts)[:-1], dtype=np.int64)
    coarser = np.maximum(min(used.max(), bins) - used, 0) / (2 * len(dataset))
    for _ in range(k):
        if picks:
            overlap += _mutual_information(cuts, coded, picks[-1], len(dataset)) + coarser * (
                min(used[picks[-1]], bins) - 1
            )
            penalty[unpicked] = overlap[unpicked] / len(picks)
        order = best_first(dataset, relevance[0] - penalty - useless)
        picks.append(int(order[unpicked[order]][0]))
        unpicked[picks[-1]] = False
    scores = relevance - penalty
    scores[1:] -= useless
    return ranking_of(dataset, "mRMR", scores, k, np.concatenate([picks, order[unpicked[order]]]))


def _relevance(dataset: Dataset, bins: int, seed: int) -> Floats:
    """Information about the outcome, on the whole table and on each half."""

    def compute() -> Floats:
        (cuts, coded), halves, classes = binned(dataset, bins), Halves.of(dataset.units, seed), classes_of(dataset)
        class_count, periods = int(classes.max()) + 1, halves.members.shape[1]
        cell = halves.period * class_count + classes
        counts = coded.fold(lambda block: _joint(cuts, block, cell[block[0]], periods * class_count), add)
        sums = halves.sums(counts.reshape(-1, periods, class_count).transpose(1, 0, 2)).astype(counts.dtype)
        starts, table = _starts(cuts), _x_log_x(len(dataset))
        gains = np.array([_information(joint, starts, table) for joint in sums])
        # Every level adds (classes - 1) / 2n by chance alone. Charge for those beyond a number's bins.
        extra = np.maximum(cuts.sizes - bins - 1, 0) * (class_count - 1) / 2
        rows = np.maximum(halves.sums(np.bincount(halves.period).astype(np.float64)), 1)
        return np.asarray(np.maximum(gains - extra / rows[:, None], 0))

    return dataset.shared(("relevance", bins, seed), compute)


def _mutual_information(cuts: Bins, coded: Prepared[Coded], column: int, rows: int) -> Floats:
    width = int(cuts.sizes[column])
    counts = coded.fold(lambda block: _joint(cuts, block, block[1][column], width), add)
    return _information(counts, _starts(cuts), _x_log_x(rows))


def _starts(cuts: Bins) -> Ints:
    return np.concatenate([[0], np.cumsum(cuts.sizes)])


def _x_log_x(rows: int) -> Floats:
    """A look-up table for the small counts that most cells hold."""
    counts = np.arange(min(rows, 4096) + 1, dtype=np.float64)
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _joint(cuts: Bins, block: Coded, other: Ints, width: int) -> Ints:
    """Counts of every column's codes, stacked, by the values of `other`."""
    codes, starts = block[1], _starts(cuts)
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
def _information(counts: Ints, starts: Ints, table: Floats) -> Floats:
    def x_log_x(count: int) -> float:
        return float(table[count] if count < len(table) else count * np.log(count))

    rows, base = 0, 0.0
    for other in range(counts.shape[1]):
        margin = 0
        for code in range(starts[1]):
            margin += counts[code, other]
        rows, base = rows + margin, base - x_log_x(margin)
    information = np.zeros(len(starts) - 1)
    for column in range(len(information)):
        total, used = base + x_log_x(rows), 0
        for code in range(starts[column], starts[column + 1]):
            margin = 0
            for other in range(counts.shape[1]):
                margin += counts[code, other]
                total += x_log_x(counts[code, other])
            total, used = total - x_log_x(margin), used + (margin > 0)
        if used > 1 and total > 0:
            information[column] = total / rows
    return information
