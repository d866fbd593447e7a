"""CART, its pruning, random forests and gradient boosting, from one kernel on binned terms.

scikit-learn spends about a millisecond of Python on each tree, and a comparison grows some fifty thousand.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from yieldminer_algorithms.arrays import Bytes, Flags, Floats, Ints
from yieldminer_algorithms.classifiers.forms import Trees
from yieldminer_algorithms.kernels import kernel

FOREST_TREES = 100
LEARNING_RATE = 0.1
LEAST_LEAF = 5
"""Units in a leaf of a single or a boosted tree."""
_MOST_DEPTH = 30
_LARGEST_STEP = 4.0
"""In log-odds. A Newton step on a leaf of rare defects would otherwise be in the hundreds."""
_TERM, _CUT, _LEFT, _VALUE, _GAIN = range(5)


@dataclass(frozen=True, eq=False)
class Binned:
    bins: Bytes
    cuts: Floats
    """Terms by 255, midway between readings. With no more distinct readings than bins, splits are exact."""

    @classmethod
    def of(cls, X: Floats) -> "Binned":
        bins, cuts = np.empty(X.shape, dtype=np.uint8), np.full((len(X), 255), np.inf)
        for term, readings in enumerate(X):
            distinct = np.unique(readings)
            places = np.unique(np.linspace(0, len(distinct) - 2, 255).round().astype(np.int64)).clip(0)
            cuts[term, : len(places)] = (distinct[places] + distinct[np.minimum(places + 1, len(distinct) - 1)]) / 2
            bins[term] = np.searchsorted(cuts[term], readings)
        return cls(bins, cuts)

    def form(self, trees: Sequence[Floats]) -> Trees:
        sizes = [len(tree) for tree in trees]
        roots, nodes = np.cumsum(sizes) - sizes, np.vstack(trees)
        term, cut, left = nodes[:, [_TERM, _CUT, _LEFT]].T.astype(np.int64)
        number = np.where(term < 0, nodes[:, _VALUE], self.cuts[term, cut])
        return Trees(roots.tolist(), term.tolist(), number.tolist(), (left + np.repeat(roots, sizes)).tolist())


def pruned_trees(X: Floats, is_bad: Flags, complexities: Sequence[float]) -> list[Trees]:
    """One tree, cut back until each split earns that share of the root's Gini impurity. Leaves hold scrap rates."""
    binned, count = Binned.of(X), len(is_bad)
    tree = _grow(binned.bins, np.arange(count), is_bad * 1.0, np.ones(count), len(X), LEAST_LEAF, _MOST_DEPTH, 1)[0]
    return [binned.form([_prune(tree, complexity * count * is_bad.var())]) for complexity in complexities]


def forest(X: Floats, is_bad: Flags, share: float, seed: int) -> Trees:
    """Each split tries a `share` of the terms. Leaves grow with the table, which bounds the size of the model."""
    binned, count, random = Binned.of(X), len(is_bad), np.random.default_rng(seed)
    settings = is_bad * 1.0, np.full(count, 1.0 * FOREST_TREES), max(1, int(share * len(X))), forest_leaf(count)
    states = random.integers(1, 2**31 - 1, FOREST_TREES).tolist()
    return binned.form(
        [_grow(binned.bins, random.integers(0, count, count), *settings, _MOST_DEPTH, state)[0] for state in states]
    )


def forest_leaf(units: int) -> int:
    return 1 + units // 2_000


def boosted(X: Floats, is_bad: Flags, depth: int, stages: Sequence[int]) -> list[Trees]:
    """The log-odds after each number of trees, from one run."""
    binned, rows, start = Binned.of(X), np.arange(len(is_bad)), logit(is_bad.mean())
    odds, trees = np.full(len(rows), start), [np.array([[-1, 0, 0, start, 0]])]
    for _ in range(max(stages)):
        risk = expit(odds)
        tree, leaves = _grow(binned.bins, rows.copy(), is_bad - risk, risk * (1 - risk), len(X), LEAST_LEAF, depth, 1)
        tree[:, _VALUE] = LEARNING_RATE * np.minimum(np.maximum(tree[:, _VALUE], -_LARGEST_STEP), _LARGEST_STEP)
        odds += tree[:, _VALUE][leaves]
        trees.append(tree)
    return [binned.form(trees[: stage + 1]) for stage in stages]


def _prune(tree: Floats, price: float) -> Floats:
    tree, left, splits = tree.copy(), tree[:, _LEFT].astype(np.int64), np.flatnonzero(tree[:, _TERM] >= 0)
    worth, reached = np.zeros(len(tree)), np.arange(len(tree)) == 0
    for node in splits[::-1]:
        worth[node] = max(tree[node, _GAIN] - price + worth[left[node]] + worth[left[node] + 1], 0)
    for node in splits:
        reached[left[node] : left[node] + 2] = reached[node] and worth[node] > 0
    tree[worth == 0, _TERM] = -1
    tree[:, _LEFT] = (np.cumsum(reached) - 1)[left]
    return tree.compress(reached, axis=0)


@kernel
def _grow(
    bins: Bytes, rows: Ints, target: Floats, weight: Floats, tried: int, least: int, most_depth: int, state: int
) -> tuple[Floats, Ints]:
    """The nodes, parents first, and each unit's leaf. A node's value is its sum of `target` over that of `weight`.

    Splits minimise the squared error of `target`, which for 0 and 1 is Gini's impurity. `rows` is reordered.
    """
    room = min(2 * len(rows), 2 ** (most_depth + 1))
    nodes, spans = np.zeros((room, 5)), np.zeros((room, 3), dtype=np.int64)
    leaves, terms, tally = np.zeros(len(target), dtype=np.int64), np.arange(len(bins)), np.zeros((256, 2))
    spans[0, 1], node, count = len(rows), 0, 1
    while node < count:
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        own, total, mass, mixed = rows[start:stop], 0.0, 1e-300, False
        for row in own:
            total, mass, leaves[row] = total + target[row], mass + weight[row], node
            mixed |= target[row] != target[own[0]]
        nodes[node, _TERM], nodes[node, _VALUE], seen = -1, total / mass, 0
        for place in range(len(terms) if mixed and depth < most_depth and len(own) >= 2 * least else 0):
            if tried < len(terms):
                state = state * 48_271 % 2_147_483_647
                other = place + state % (len(terms) - place)
                terms[place], terms[other] = terms[other], terms[place]
            gain, cut = _best_cut(bins[terms[place]], own, target, total, least, tally)
            if gain > nodes[node, _GAIN] * (1 + 1e-9):
                nodes[node, _TERM], nodes[node, _CUT], nodes[node, _GAIN] = terms[place], cut, gain
            seen += cut >= 0
            if seen == tried:
                break
        if nodes[node, _TERM] >= 0:
            middle = start + _partition(bins[int(nodes[node, _TERM])], own, int(nodes[node, _CUT]))
            spans[count, 0], spans[count, 1], spans[count, 2] = start, middle, depth + 1
            spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = middle, stop, depth + 1
            nodes[node, _LEFT], count = count, count + 2
        node += 1
    return nodes[:count].copy(), leaves


@kernel
def _best_cut(bins: Bytes, rows: Ints, target: Floats, total: float, least: int, tally: Floats) -> tuple[float, int]:
    """The fall in squared error, and the last bin on the left or -1. `tally` is zero before and after."""
    low, high = 255, 0
    for row in rows:
        own = bins[np.uint64(row)]
        tally[own, 0] += 1
        tally[own, 1] += target[np.uint64(row)]
        low, high = min(low, own), max(high, own)
    best, cut, last, size, part, mean = 0.0, -1, low, 0.0, 0.0, total / len(rows)
    for own in range(low, high + 1):
        if tally[own, 0]:
            if least <= size <= len(rows) - least:
                excess, balance = (part - size * mean) ** 2 * len(rows), size * (len(rows) - size)
                if excess > best * balance * (1 + 1e-9) or cut < 0:
                    best, cut = excess / balance, (last + own - 1) // 2
            last, size, part = own, size + tally[own, 0], part + tally[own, 1]
            tally[own, 0] = tally[own, 1] = 0
    return best, cut


@kernel
def _partition(bins: Bytes, rows: Ints, cut: int) -> int:
    middle = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[middle] = rows[middle], row
        middle += bins[row] <= cut
    return middle
