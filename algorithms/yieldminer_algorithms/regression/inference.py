"""P-values and intervals that stay valid after selection.

Terms are chosen on one half of the periods and tested on the other, with Holm's correction. Over many halves,
a term that was not chosen counts as p = 1, and twice the median is again a p-value.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.multiplicity import LEVEL, holm
from yieldminer_algorithms.regression.grams import Request, grams
from yieldminer_algorithms.regression.refit import refit, refit_request
from yieldminer_algorithms.regression.study import Study

FAVOURITES = 5
"""So many of the most chosen terms are listed even if no majority chose them, which leaves them at p = 1."""
NEAR_COPY = 0.95
"""Terms that correlate at least this much would split the halves' votes, so one stands for the others."""


@dataclass(frozen=True)
class Tested:
    term: int
    slope: Estimate
    p_adjusted: float
    stand_ins: list[int]


def effects_of_all(study: Study, terms: Ints, left_out: int) -> list[Tested]:
    """With so few terms that none has to be chosen, all units serve the test."""
    leader = _leaders(study, terms.tolist())
    return _estimate(study, leader, list(dict.fromkeys(leader.values())), None, left_out)


def effects_of_chosen(study: Study, halves: Sequence[Flags], chosen: Sequence[Ints], left_out: int) -> list[Tested]:
    votes = Counter(term for terms in chosen for term in terms.tolist())
    leader = _leaders(study, sorted(votes, key=lambda term: (-votes[term], term)))
    merged = [np.unique([leader[term] for term in terms]).astype(np.int64) for terms in chosen]
    found = grams(study, [refit_request(study, terms, ~half) for terms, half in zip(merged, halves, strict=True)])
    p_values = {term: np.ones(len(halves)) for term in leader.values()}
    for place, (terms, cells) in enumerate(zip(merged, found, strict=True)):
        for term, p_value in zip(terms, holm(refit(cells, len(terms)).p_values), strict=True):
            p_values[term][place] = p_value
    votes = Counter(term for terms in merged for term in terms.tolist())
    favourites = [term for term, count in votes.most_common(min(FAVOURITES, max(map(len, merged)))) if count > 1]
    listed = [term for term in p_values if 2 * votes[term] >= len(halves) or term in favourites]
    factor = 2 if len(halves) > 1 else 1
    medians = np.array([np.sort(p_values[term])[(len(halves) - 1) // 2] for term in listed])
    return _estimate(study, leader, listed, np.minimum(factor * medians, 1), left_out)


def _leaders(study: Study, terms: list[int]) -> dict[int, int]:
    """For each term, the earliest in the list of which it is a near-copy."""
    places = np.array(terms, dtype=np.int64)
    cell, none = np.zeros(len(study.sizes), dtype=np.int64), study.targets[:0]
    [[raw]] = grams(study, [Request(places, study.means(study.everything, places), cell, none)])
    scatter = raw[:-1, :-1] - np.outer(raw[-1, :-1], raw[-1, :-1] / raw[-1, -1])
    spread = np.sqrt(np.diag(scatter))
    alike = np.abs(scatter) >= NEAR_COPY * np.outer(spread, spread)
    leader: dict[int, int] = {}
    for term, copies in zip(terms, alike, strict=True):
        if term not in leader:
            leader = dict.fromkeys(places[copies].tolist(), term) | leader
    return {term: leader[term] for term in terms}


def _estimate(
    study: Study, leader: dict[int, int], listed: list[int], p_values: Floats | None, left_out: int
) -> list[Tested]:
    terms = np.array(listed, dtype=np.int64)
    fit = refit(grams(study, [refit_request(study, terms, study.everything)])[0], len(terms))
    p_values = holm(fit.p_values) if p_values is None else p_values
    # Any term could have been the one reported, so the intervals hold for all of them at once.
    candidates = max(int(np.count_nonzero(study.whole.weight)), 1) + left_out
    if left_out:
        # The selector has seen every half, so only Bonferroni's bound over all that it was offered still holds.
        p_values = np.clip(fit.p_values * candidates, p_values, 1)
    margins = -stdtrit(fit.freedom, LEVEL / 2 / candidates) * fit.errors
    tested = []
    for place in np.lexsort((terms, -np.abs(fit.slopes) / fit.errors, p_values)):
        if np.isfinite(margins[place]):
            term, p_value = int(terms[place]), float(p_values[place])
            slope = _interval(float(fit.slopes[place]), float(margins[place]), p_value)
            copies = sorted(other for other in leader if leader[other] == term != other)
            tested.append(Tested(term, slope, p_value, copies))
    return tested


def _interval(slope: float, margin: float, p_value: float) -> Estimate:
    """The near end is moved to zero where the interval would otherwise contradict the test."""
    near = abs(slope) - margin
    near = max(near, 0.0) if p_value <= LEVEL else min(near, 0.0)
    far = abs(slope) + margin
    return Estimate(slope, near, far) if slope >= 0 else Estimate(slope, -far, 0.0 - near)
