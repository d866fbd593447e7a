"""Which classifiers differ: ANOVA, Duncan's and Waller and Duncan's letters, and Nadeau and Bengio's test."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from string import ascii_lowercase

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import fdtrc, roots_legendre, stdtr

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.contest.result import Anova, League, Name, Standing
from yieldminer_algorithms.multiplicity import LEVEL, holm

_K_RATIO = 100
_LARGEST_T = 1e3


def league(results: Mapping[Name, Floats], lower_is_better: bool = False) -> League:
    """From each classifier's results on the same folds. Equal means keep their order."""
    names = sorted(results, key=lambda name: results[name].mean() * (1 if lower_is_better else -1))
    values = np.array([results[name] for name in names])
    means, folds = values.mean(axis=1), values.shape[1]
    table = anova(values) if len(names) > 1 else None
    by_duncan, by_waller = (test(means, table) if table else ["a"] for test in (duncan, waller_duncan))
    chances = [None, *holm(np.array([corrected_p(own - values[0]) for own in values[1:]])).tolist()]
    errors = values.std(axis=1, ddof=1) / math.sqrt(folds)
    columns = names, means.tolist(), errors.tolist(), by_duncan, by_waller, chances
    return League([Standing(*row) for row in zip(*columns, strict=True)], table)


def anova(values: Floats) -> Anova:
    """`values` is groups by repeats."""
    (groups, repeats), centred = values.shape, values - values[0, 0]
    q, f = groups - 1, groups * (repeats - 1)
    between, within = repeats * float(centred.mean(axis=1).var(ddof=1)), float(centred.var(axis=1, ddof=1).mean())
    if within <= 1e-20 * between:
        return Anova(q, f, between, 0, None, None)
    return Anova(q, f, between, within, between / within, float(fdtrc(q, f, between / within)))


def duncan(means: Floats, table: Anova) -> list[str]:
    """Letters for sorted means."""
    return _letters(means, lambda span: _range(span, table.within_freedom) * _error(table))


def waller_duncan(means: Floats, table: Anova) -> list[str]:
    """Letters for sorted means."""
    t = waller_t(table.between_freedom, table.within_freedom, table.ratio or 0)
    return _letters(means, lambda span: t * math.sqrt(2) * _error(table))


def waller_t(q: int, f: int, F: float) -> float:
    """The t at which the Bayes risks of the two errors stand in the k-ratio of 100."""
    # With u = sin² the integrand has no pole at q = 1, and the nodes crowd towards 0, where a large F puts the weight.
    nodes, weights = roots_legendre(200)
    u, v = np.sin((nodes + 1) * np.pi / 4) ** 2, q + f
    logs = (q - 1) / 2 * np.log(u) + np.log1p(-u) - (v - 1) / 2 * np.log(f + q * F * u)
    weights, b = weights * np.exp(logs - logs.max()), np.sqrt(v * (1 - u) / (f + q * F * u))

    def risk(t: float) -> float:
        z = t * b
        return float(weights @ ((v + z**2) / (v - 1) * stats.t.pdf(z, v) + z * stdtr(v, z)))

    def excess(t: float) -> float:
        return risk(t) - _K_RATIO * risk(-t)

    return float(brentq(excess, 0, _LARGEST_T)) if excess(_LARGEST_T) > 0 else _LARGEST_T


def corrected_p(differences: Floats) -> float:
    """A paired t-test over folds, with the variance widened for the training units that folds share."""
    folds, mean = len(differences), float(differences.mean())
    error = math.sqrt((1 / folds + 1 / (folds - 1)) * differences.var(ddof=1))
    return float(2 * stdtr(folds - 1, -abs(mean) / max(error, 1e-12)))


@cache
def _range(span: int, freedom: int) -> float:
    return float(stats.studentized_range.ppf((1 - LEVEL) ** (span - 1), span, freedom))


def _error(table: Anova) -> float:
    """The standard error of one mean."""
    return math.sqrt(table.within_square / (table.within_freedom / (table.between_freedom + 1) + 1))


def _letters(means: Floats, least_gap: Callable[[int], float]) -> list[str]:
    """Each longest run of means whose ends do not differ gets a letter; nothing inside it differs."""
    letters, unused, covered = [""] * len(means), iter(ascii_lowercase), -1
    for first in range(len(means)):
        for last in range(len(means) - 1, covered, -1):
            if last == first or abs(means[first] - means[last]) <= least_gap(last - first + 1) + 1e-12:
                letter, covered = next(unused), last
                letters[first : last + 1] = [own + letter for own in letters[first : last + 1]]
                break
    return letters
