"""Coordinate descent for the lasso on a Gram matrix, with Anderson acceleration.

The objective is scikit-learn's: half the mean squared residual, plus the penalty times the sum of |coefs|.
`gradient` always equals `score - gram @ coefs`.
"""

import numpy as np

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.kernels import summing_kernel

MAX_SWEEPS = 10_000
_MEMORY = 5


@summing_kernel
def descend(
    gram: Floats, score: Floats, variance: float, penalty: float, tolerance: float, coefs: Floats, gradient: Floats
) -> bool:
    """Improve `coefs` until the duality gap is within `tolerance` times the target's variance. False if it never is."""
    past = np.empty((_MEMORY + 2, 2, len(coefs)))
    for sweep in range(MAX_SWEEPS):
        if _objective_and_gap(score, variance, penalty, coefs, gradient)[1] <= tolerance * variance:
            return True
        for term in range(len(coefs)):
            if gram[term, term] > 0:
                pull = gradient[term] + gram[term, term] * coefs[term]
                shrunk = pull - min(max(pull, -penalty), penalty)
                _set(gram, coefs, gradient, term, shrunk / gram[term, term])
        slot = sweep % (_MEMORY + 1)
        for term in range(len(coefs)):
            past[slot, 0, term], past[slot, 1, term] = coefs[term], gradient[term]
        if slot == _MEMORY:
            _extrapolate(gram, past)
            now = _objective_and_gap(score, variance, penalty, coefs, gradient)[0]
            if _objective_and_gap(score, variance, penalty, past[-1, 0], past[-1, 1])[0] < now:
                for term in range(len(coefs)):
                    coefs[term], gradient[term] = past[-1, 0, term], past[-1, 1, term]
    return False


@summing_kernel
def move(gram: Floats, coefs: Floats, gradient: Floats, wanted: Floats) -> None:
    for term in range(len(coefs)):
        _set(gram, coefs, gradient, term, wanted[term])


@summing_kernel
def _set(gram: Floats, coefs: Floats, gradient: Floats, term: int, value: float) -> None:
    step = value - coefs[term]
    if step != 0:
        coefs[term] = value
        for other in range(len(gradient)):
            gradient[other] -= step * gram[term, other]


@summing_kernel
def _objective_and_gap(
    score: Floats, variance: float, penalty: float, coefs: Floats, gradient: Floats
) -> tuple[float, float]:
    explained = slack = size = 0.0
    steepest = penalty
    for term in range(len(coefs)):
        explained += coefs[term] * score[term]
        slack += coefs[term] * gradient[term]
        size += abs(coefs[term])
        steepest = max(steepest, abs(gradient[term]))
    residual, shrink = variance - explained - slack, penalty / steepest
    objective = residual / 2 + penalty * size
    return objective, objective - shrink * (variance - explained) + shrink**2 * residual / 2


@summing_kernel
def _extrapolate(gram: Floats, past: Floats) -> None:
    """Put into `past[-1]` the mix of the remembered sweeps whose steps cancel best."""
    shares = _shares(past)
    for part in range(2):
        for term in range(past.shape[2]):
            past[-1, part, term] = 0.0
            for row in range(_MEMORY):
                past[-1, part, term] += shares[row] * past[row + 1, part, term]
    for term in range(past.shape[2]):
        if past[-1, 0, term] * past[_MEMORY, 0, term] <= 0:
            _set(gram, past[-1, 0], past[-1, 1], term, 0.0)


@summing_kernel
def _shares(past: Floats) -> Floats:
    """By elimination. A singular system gives NaN, which fails the caller's test of the objective."""
    system = np.ones((_MEMORY, _MEMORY + 1))
    for row in range(_MEMORY):
        for column in range(_MEMORY):
            total = 0.0
            for term in range(past.shape[2]):
                first = past[row + 1, 0, term] - past[row, 0, term]
                total += first * (past[column + 1, 0, term] - past[column, 0, term])
            system[row, column] = total * (1 + 1e-8 * (row == column))
    for pivot in range(_MEMORY):
        for row in range(_MEMORY):
            factor = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            for column in range(_MEMORY + 1):
                system[row, column] -= factor * system[pivot, column]
    shares = np.array([system[row, _MEMORY] / system[row, row] for row in range(_MEMORY)])
    shares /= shares.sum()
    return shares
