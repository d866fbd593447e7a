"""Slow, obvious versions of the selectors, and a table with everything that they must take."""

import numpy as np
from sklearn.metrics import mutual_info_score

CATEGORIES = {2: tuple("ABCD"), 5: ("no", "yes")}


def awkward(seed, target, rows=150, columns=9):
    """Gaps, categories, an outlier, a constant and an empty column; `target` is two, rare, three or number."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) * rng.choice([1e-3, 1, 1e4], columns) + 1e3
    X[:, 2], X[:, 5], X[:, 6], X[:, 7] = rng.integers(4, size=rows), rng.integers(2, size=rows), 7, np.nan
    signal = (X[:, 0] - 1e3) / X[:, 0].std() + (X[:, 2] == 1) + rng.normal(size=rows)
    X[3, 1] = 1e3 + 30 * X[:, 1].std()
    X[rng.random(X.shape) < 0.08] = np.nan
    rank = signal.argsort().argsort()
    return X, {"two": signal > 0.5, "rare": rank < 3, "three": np.digitize(rank, [8, 70]), "number": signal}[target]


def codes(X, bins=10):
    out = np.full(X.shape, -1)
    for column, values in enumerate(X.T):
        known = values[~np.isnan(values)]
        if len(set(known)) > bins:
            known = np.searchsorted(np.quantile(known, np.arange(1, bins) / bins, method="inverted_cdf"), known)
        out[~np.isnan(values), column] = known
    return out


def gains(X, y, bins=10):
    classes = np.searchsorted(np.quantile(y, [0.2, 0.4, 0.6, 0.8]), y) if y.dtype == float else y
    return np.array([mutual_info_score(column, classes) for column in codes(X, bins).T])


def mrmr_picks(X, y, k):
    """Columns and their scores. A column with fewer than ten values is charged the chance overlap of ten."""
    coded, relevance, picks = codes(X).T, gains(X, y), {}
    values = np.minimum([len(set(column)) for column in coded], 10)

    def score(j):
        chance = (values.max() - values[j]) * (values - 1) / (2 * len(y))
        return relevance[j] - np.mean([mutual_info_score(coded[j], coded[p]) + chance[p] for p in picks] or 0)

    for _ in range(k):
        best = max((j for j in range(len(coded)) if j not in picks and relevance[j] > 1e-12), key=score)
        picks[best] = score(best)
    return picks


def relief_weights(X, y, k, categories=(), lots=None, adjusted=False):
    is_category, numeric = np.isin(np.arange(X.shape[1]), list(categories)), y.dtype == float
    scaled = np.where(is_category, np.nan_to_num(X, nan=-1), X)
    for column in np.flatnonzero(~is_category):
        if len(known := np.sort(X[~np.isnan(X[:, column]), column])):
            scaled[:, column] = (X[:, column] - known[len(known) // 2]) / (np.ptp(known) or 1)

    def differences(a, b):
        return np.where(is_category, a != b, abs(a - b))

    classes, lots = np.zeros(len(y), int) if numeric else y.astype(int), np.arange(len(y)) if lots is None else lots
    prior, sums, seen = np.bincount(classes) / len(y), np.zeros((2, X.shape[1])), np.zeros((2, X.shape[1]))
    for probe, own in enumerate(classes):
        order = np.argsort(differences(np.nan_to_num(scaled[probe]), np.nan_to_num(scaled)).sum(axis=1), kind="stable")
        for label in range(len(prior)):
            near = order[(classes[order] == label) & (lots[order] != lots[probe])][:k]
            for row in near:
                if numeric:
                    weights = np.array([unlike := abs(y[probe] - y[row]) / np.ptp(y), 1 - unlike])
                else:
                    weights = np.array([0, 1] if label == own else [prior[label] / (1 - prior[own]), 0]) / len(near)
                weights, gaps = weights / (prior[own] if adjusted else 1), differences(scaled[probe], scaled[row])
                sums, seen = sums + np.outer(weights, np.nan_to_num(gaps)), seen + np.outer(weights, ~np.isnan(gaps))
    means = np.ma.divide(sums, seen)
    scores = (means[0] - means[1]).filled(0)
    if adjusted:
        squares = np.ma.masked_invalid([differences(point, scaled) ** 2 for point in scaled]).mean(axis=(0, 1))
        scores /= np.maximum(7 * np.sqrt(squares.filled(0) / 2), 1)
    return scores
