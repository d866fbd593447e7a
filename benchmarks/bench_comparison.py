"""Comparison of 10,000 parameters over 3,000 units against SciPy's tests, vectorised along an axis.

Both give means, medians, standard deviations, distances and missing shares, with tests. The table has no gaps,
which keeps SciPy on its fast path. SciPy's tests know nothing of lots, and it is spared the test of medians.
"""

import numpy as np
from scipy import stats

from benchmarks.harness import Comparison, timed
from tests.datasets import make_dataset
from yieldminer_algorithms.comparison import compare

TOP = 20


def with_scipy(a, b):
    """Parameters by units. A thousand parameters at a time, since it is slower on all at once."""
    found = []
    for x, y in zip(*(np.array_split(side, max(len(side) // 1_000, 1)) for side in (a, b)), strict=True):
        distance = stats.ks_2samp(x, y, axis=1, method="asymp")
        tests = [stats.ttest_ind(x, y, axis=1, equal_var=False), stats.levene(x, y, axis=1), distance]
        indicators = [
            values
            for side in (x, y)
            for values in (side.mean(axis=1), np.median(side, axis=1), side.std(axis=1, ddof=1), np.isnan(side).mean(1))
        ]
        found.append([distance.statistic, *indicators, *(test.pvalue for test in tests)])
    return np.hstack(found)


def measured(units, parameters):
    X = np.random.default_rng(0).normal(size=(parameters, units))
    in_b = np.arange(units) >= units // 2
    X[:TOP, in_b] += 0.5
    lots, a, b = np.arange(units) // 25, X[:, ~in_b].copy(), X[:, in_b].copy()
    ours, result = timed(lambda: compare(make_dataset(X.T, X[0], lots=lots), in_b, top=TOP))
    theirs, table = timed(lambda: with_scipy(a, b))

    columns = [int(found.parameter[1:]) for found in result.differences]
    indicators = [
        [d.distance, *(pair[side] for side in (0, 1) for pair in (d.mean, d.median, d.spread, d.missing))]
        for d in result.differences
    ]
    gap = np.abs(np.transpose(indicators) - table[:9, columns]).max()
    shared = len(set(columns) & set(np.argsort(-table[0])[:TOP].tolist()))
    answers = f"{shared} of the top {TOP} alike; indicators within {gap:.0e}"
    work = f"Comparison, {units:,} x {parameters:,}"
    return Comparison(work, "SciPy, vectorised", ours, theirs, 2, answers, shared == TOP and gap < 1e-9)


def run():
    measured(200, 50)
    yield measured(3_000, 10_000)
