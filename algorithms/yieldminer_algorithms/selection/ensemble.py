"""One answer from several selectors' votes, by a two-component Bernoulli mixture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.data import Block, Dataset
from yieldminer_algorithms.data.sampling import sample_rows
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.response import Response, responses
from yieldminer_algorithms.selection.bins import binned
from yieldminer_algorithms.selection.ranking import Ranking

CHARTED = 6


@dataclass(frozen=True)
class Candidate:
    """A parameter that at least one selector voted for."""

    name: str
    kept: bool
    posterior: float
    votes: list[str]
    stability: float | None
    """The share of random halves of the lots on which it is voted for as strongly, or strongly enough."""
    stands_for: list[str]


@dataclass(frozen=True)
class Consensus(Ranking):
    """Its scores are posteriors. A stand-in comes last, with a score of 0."""

    methods: list[str]
    candidates: list[Candidate]
    responses: list[Response]


def ensemble(
    dataset: Dataset,
    rankings: Sequence[Ranking],
    k: int | None = None,
    threshold: float = 0.5,
    similarity: float = 0.9,
    charted: int = CHARTED,
) -> Consensus:
    """Keep the best `k`, or else those whose posterior is above `threshold`. Votes are joined by name."""
    votes = np.stack([_votes(dataset, ranking.selected) for ranking in rankings], axis=1)
    places = np.stack([_places(dataset, ranking) for ranking in rankings], axis=1)
    merit = np.lexsort((dataset.name_rank, -(1 / (1 + places)).sum(axis=1), -votes.sum(axis=1)))
    leader = _leaders(dataset, merit[votes[merit].any(axis=1)], similarity)
    leads = leader == np.arange(len(leader))
    votes = _pooled(votes, leader)
    bias, weights = _fit_mixture(votes[leads])
    posterior = expit(bias + votes @ weights) * leads
    # More votes always come first: with so few selectors, fitted reliabilities are too rough to overrule that.
    order = merit[np.lexsort((-np.round(posterior[merit], 2), -votes[merit].sum(axis=1), ~leads[merit]))]
    voted = order[: np.count_nonzero(votes.any(axis=1))]
    if k is None:
        # Selectors that barely overlap leave no posterior high; the best supported parameters are the answer.
        most = np.count_nonzero(votes[voted].sum(axis=1) == votes.sum(axis=1).max())
        k = int(np.count_nonzero(np.logical_and.accumulate(posterior[voted] > threshold)) or most)
    k = min(k, len(order))
    bar = np.minimum(posterior[voted], posterior[order[:k]].min(initial=1)) - 1e-9
    again = np.zeros((min(len(ranking.resampled) for ranking in rankings), len(voted)), dtype=bool)
    for half, row in enumerate(again):
        cast = _pooled(np.stack([_votes(dataset, r.resampled[half]) for r in rankings], axis=1), leader)[voted]
        row[:] = cast.any(axis=1) & (expit(bias + cast @ weights) >= bar)
    methods, names = [ranking.method for ranking in rankings], dataset.names
    candidates = [
        Candidate(
            names[column],
            place < k,
            float(posterior[column]),
            [method for method, vote in zip(methods, votes[column], strict=True) if vote],
            float(again[:, place].mean()) if len(again) else None,
            sorted(names[other] for other in np.flatnonzero(leader == column) if other != column),
        )
        for place, column in enumerate(voted)
    ]
    resampled = [[names[column] for column in voted[row]] for row in again]
    ranked = [names[column] for column in order]
    charts = responses(dataset, ranked[: min(k, charted)]) if charted else []
    return Consensus("Ensemble", ranked, posterior[order].tolist(), k, resampled, methods, candidates, charts)


def _votes(dataset: Dataset, names: list[str]) -> Flags:
    votes = np.zeros(len(dataset.names), dtype=bool)
    for name in names:
        if name not in dataset.index:
            raise InputError(f"A selector chose '{name}', which is not a parameter of the table given here.")
        votes[dataset.index[name]] = True
    return votes


def _places(dataset: Dataset, ranking: Ranking) -> Ints:
    place = {name: place for place, name in enumerate(ranking.names)}
    return np.array([place.get(name, len(dataset.names)) for name in dataset.names])


def _pooled(votes: Flags, leader: Ints) -> Flags:
    """A vote for a stand-in goes to the parameter that stands for it."""
    pooled = np.zeros_like(votes)
    columns, selectors = np.nonzero(votes)
    pooled[leader[columns], selectors] = True
    return pooled


def _leaders(dataset: Dataset, voted: Ints, similarity: float) -> Ints:
    """For each column, the first of `voted` that it closely follows in rank, or else itself."""
    rows = sample_rows(len(dataset), 1_024)
    bins = binned(dataset, 10)[0]
    codes = bins.encode(Block(rows, dataset.collect(rows=rows)))[1]
    known, ranks = codes > 0, codes.astype(np.float32)
    ranks -= ranks.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    ranks *= known
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), np.float32(1e-9))
    leader = np.full(len(codes), -1)
    for column, correlation in zip(voted, np.abs(ranks[voted] @ ranks.T), strict=True):
        if leader[column] < 0:
            leader[(leader < 0) & (correlation >= similarity)] = leader[column] = column
    return np.where(leader < 0, np.arange(len(leader)), leader)


def _fit_mixture(votes: Flags) -> tuple[float, Floats]:
    """The log-odds that a parameter matters, as a bias and a weight for each selector's vote."""
    patterns, counts = np.unique(votes.astype(np.float64), axis=0, return_counts=True)
    posterior = patterns.mean(axis=1)
    for _ in range(500):
        members = np.stack([counts * posterior, counts * (1 - posterior)])
        rates = (members @ patterns + 0.5) / (members.sum(axis=1, keepdims=True) + 1)
        # "Selected" is the component with the higher vote rates: a vote never counts against a parameter.
        selected, other = np.maximum(rates[0], rates[1]), rates[1]
        share = (members[0].sum() + 0.5) / (counts.sum() + 1)
        weights = logit(selected) - logit(other)
        bias = logit(share) + (np.log1p(-selected) - np.log1p(-other)).sum()
        posterior, before = expit(bias + patterns @ weights), posterior
        if np.abs(posterior - before).max() < 1e-8:
            break
    return float(bias), weights
