"""Drops irrelevant terms by a ranking, and redundant ones by HCR."""

import math
from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.classifiers.features import Features
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.rare.result import RareOptions, Screen, Screening
from yieldminer_algorithms.selection.relief import relieff

_MOST_RELEVANT = 500
_MOST_PROBES = 20_000
_ALPHA = 0.05
_SHOWN = 40


@dataclass(frozen=True, eq=False)
class Screened:
    kept: Ints
    copies: dict[int, list[int]]
    summary: Screening


def hcr(X: Floats, max_correlation: float) -> Ints:
    """For each standardised row of X, best first, the row that stands for it: itself, or a better one that was kept."""
    alike = np.abs(X @ X.T) > max_correlation * X.shape[1] * (1 + 1e-5)
    heads = np.full(len(X), -1)
    for term in range(len(X)):
        if heads[term] < 0:
            heads[alike[term] & (heads < 0)] = heads[term] = term
    return heads


def screen(dataset: Dataset, features: Features, X: Floats, method: Screen, options: RareOptions) -> Screened:
    if method == "none" or not len(X):
        return Screened(np.arange(len(X)), {}, Screening("none", len(X), len(X), len(X), None, []))
    is_bad, threshold = dataset.units.outcome.is_bad, None
    weights = np.abs(X @ ((is_bad - is_bad.mean()) / is_bad.std()).astype(np.float32)) / len(is_bad)
    order = np.argsort(-weights.round(6), kind="stable")
    if method == "relieff":
        weights, threshold = _relief(dataset, features.owners, options)
        order = order[np.argsort(-weights[order], kind="stable")]
    count = len(order) if threshold is None else max(int((weights >= threshold).sum()), 1)
    relevant = order[: min(count, _MOST_RELEVANT)]
    heads = relevant[hcr(X[relevant], options.max_correlation)]
    copies = {int(head): relevant[(heads == head) & (relevant != head)].tolist() for head in np.unique(heads)}
    best = [(features.label(term), float(weights[term]), term in copies) for term in order[:_SHOWN].tolist()]
    summary = Screening(method, len(X), len(relevant), len(copies), threshold, best)
    return Screened(relevant[heads == relevant], copies, summary)


def _relief(dataset: Dataset, owners: Ints, options: RareOptions) -> tuple[Floats, float]:
    """Each term's weight, and the least that counts. The paper's bound is lowered if it would keep nothing."""
    probes = min(len(dataset), _MOST_PROBES)
    ranking = relieff(dataset, None, options.neighbours, probes, options.seed, adjusted=False, resample=False)
    weights = np.array(ranking.scores)[np.argsort([dataset.index[name] for name in ranking.names])][owners]
    if options.relief_threshold is not None:
        return weights, options.relief_threshold
    bound = 1 / math.sqrt(_ALPHA * probes)
    return weights, bound if weights.max() >= bound else float(weights.max()) / 2
