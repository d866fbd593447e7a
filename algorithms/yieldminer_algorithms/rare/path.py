"""The L1 logistic path, by proximal Newton steps on working sets.

The objective is glmnet's: the mean cross-entropy, plus the penalty times the sum of |coefs|. Readings are float32,
since a sweep is bound by memory; log-odds and coefficients are float64.
"""

import math

import numpy as np
from scipy.special import entr, expit, logit

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.classifiers.logistic import cross_entropy
from yieldminer_algorithms.kernels import summing_kernel

_MOST_STEPS = 100
_MOST_SWEEPS = 1_000


def penalties_for(X: Floats, y: Flags, count: int, least_share: float) -> Floats:
    """Falling evenly in logarithms, from just below the penalty that keeps every term out."""
    largest = float(np.abs(X @ (y - y.mean()).astype(X.dtype)).max(initial=0)) / len(y)
    return (largest or 1.0) * np.geomspace(1, least_share, count + 1)[1:]


def l1_path(X: Floats, y: Flags, penalties: Floats, max_terms: int | None = None, tolerance: float = 1e-7) -> Floats:
    """A row per penalty: the coefficients of X's rows, which are centred terms, and then the intercept. y is bad.

    The path ends before the first model with more than `max_terms`. A fit ends when no coordinate's step gains
    `tolerance` times the null deviance.
    """
    X, rate = np.ascontiguousarray(X, dtype=np.float32), float(y.mean())
    tolerance *= 2 * float(entr(rate) + entr(1 - rate))
    path = [np.append(np.zeros(len(X)), logit(rate))] * 2
    odds, pull = _log_odds(X, path[0]), _pulls(X, (y - rate).astype(np.float32), path[0])
    for penalty, before in zip(penalties, np.append(penalties[:1], penalties), strict=False):
        # The path is nearly straight, so going on as it came saves most of the sweeps.
        coefs = 2 * path[-1] - path[-2]
        coefs[:-1] *= coefs[:-1] * path[-1][:-1] > 0
        ahead = _log_odds(X, coefs)
        if _objective(y, ahead, coefs, penalty) < _objective(y, odds, path[-1], penalty):
            odds = ahead
        else:
            coefs = path[-1].copy()
        working = (coefs[:-1] != 0) | (pull > (3 * penalty - before) / 2)
        while True:
            _solve(X, y, np.flatnonzero(working), penalty, tolerance, coefs, odds)
            pull = _pulls(X, (y - expit(odds)).astype(np.float32), coefs)
            if not (missed := (pull > penalty) & ~working).any():
                break
            working |= missed
        if max_terms is not None and np.count_nonzero(coefs[:-1]) > max_terms and len(path) > 2:
            break
        path.append(coefs)
    return np.array(path[2:])


def _objective(y: Flags, odds: Floats, coefs: Floats, penalty: float) -> float:
    return float(cross_entropy(odds, y).mean() + penalty * np.abs(coefs[:-1]).sum())


def _solve(X: Floats, y: Flags, working: Ints, penalty: float, tolerance: float, coefs: Floats, odds: Floats) -> None:
    """Improves `coefs` and `odds` in place."""
    objective = _objective(y, odds, coefs, penalty)
    for _ in range(_MOST_STEPS):
        risk, wanted = expit(odds), coefs.copy()
        weights = np.maximum(risk * (1 - risk), 1e-9).astype(np.float32)
        move, gain = _descend(X, working, weights, (y - risk).astype(np.float32), penalty, tolerance, wanted)
        for share in 0.5 ** np.arange(20):
            tried, tried_odds = coefs + share * (wanted - coefs), odds + share * move
            if (reached := _objective(y, tried_odds, tried, penalty)) <= objective + tolerance / 100:
                coefs[:], odds[:], objective = tried, tried_odds, reached
                break
        if gain < tolerance:
            return


@summing_kernel
def _descend(
    X: Floats, working: Ints, weights: Floats, residuals: Floats, penalty: float, tolerance: float, coefs: Floats
) -> tuple[Floats, float]:
    """Coordinate descent on the quadratic model. Gives the change in log-odds, and the first sweep's largest gain.

    The intercept follows each step. With rare defects the weights sit far from the terms' means, and a separate
    intercept would take hundreds of sweeps.
    """
    count, total = X.shape[1], weights.sum()
    shift = residuals.sum() / total
    residuals -= np.float32(shift) * weights
    coefs[-1] += shift
    start, means, curvatures = residuals.copy(), np.empty(len(working), np.float32), np.empty(len(working))
    first = shift * shift * total / count
    for sweep in range(_MOST_SWEEPS):
        gain = 0.0
        for place, term in enumerate(working):
            x = X[term]
            if sweep == 0:
                means[place], curvatures[place] = _moments(x, weights, total)
            elif coefs[term] == 0:
                continue
            pull = _dot(x, residuals) / count + curvatures[place] * coefs[term]
            step = math.copysign(max(abs(pull) - penalty, 0), pull) / curvatures[place] - coefs[term]
            if step != 0:
                coefs[term] += step
                coefs[-1] -= step * means[place]
                gain = max(gain, curvatures[place] * step * step)
                size, mean = np.float32(step), means[place]
                for unit in range(count):
                    residuals[unit] -= size * weights[unit] * (x[unit] - mean)
        first = max(first, gain) if sweep == 0 else first
        if gain < max(tolerance / 2, first / 100):
            break
    return (start - residuals) / weights + shift, first


@summing_kernel
def _moments(x: Floats, weights: Floats, total: float) -> tuple[float, float]:
    first = second = np.float32(0)
    for unit in range(len(x)):
        first += weights[unit] * x[unit]
        second += weights[unit] * x[unit] * x[unit]
    return float(first / total), max(float(second - first * first / total), 1e-5 * float(second), 1e-12) / len(x)


@summing_kernel
def _dot(a: Floats, b: Floats) -> float:
    total = np.float32(0)
    for unit in range(len(a)):
        total += a[unit] * b[unit]
    return float(total)


@summing_kernel
def _pulls(X: Floats, residuals: Floats, coefs: Floats) -> Floats:
    """The size of the gradient, for the terms that are out of the model."""
    pulls = np.zeros(len(X))
    for term in range(len(X)):
        if coefs[term] == 0:
            pulls[term] = abs(_dot(X[term], residuals)) / len(residuals)
    return pulls


@summing_kernel
def _log_odds(X: Floats, coefs: Floats) -> Floats:
    odds = np.full(X.shape[1], coefs[-1])
    for term in range(len(X)):
        x, coef = X[term], coefs[term]
        if coef != 0:
            for unit in range(len(x)):
                odds[unit] += coef * x[unit]
    return odds
