"""Ridge logistic regression by Newton's method, for up to a few hundred terms."""

import numpy as np
from scipy.special import expit, logit

from yieldminer_algorithms.arrays import Flags, Floats


def cross_entropy(odds: Floats, is_bad: Flags) -> Floats:
    """Each unit's loss, from log-odds with units on the last axis."""
    return np.asarray(np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - is_bad * odds)


def ridge_logistic(X: Floats, is_bad: Flags, ridge: float, start: Floats | None = None) -> Floats:
    """The coefficients of X's rows and then the intercept. The penalty is scikit-learn's, with C = 1 / `ridge`."""
    design, pulls = np.vstack([X, np.ones(len(is_bad))]), np.append(np.full(len(X), ridge), 1e-9)
    coefs = np.append(np.zeros(len(X)), logit(is_bad.mean())) if start is None else start

    def objective(coefs: Floats) -> float:
        return float(cross_entropy(coefs @ design, is_bad).sum() + pulls @ coefs**2 / 2)

    reached = objective(coefs)
    for _ in range(100):
        risk = expit(coefs @ design)
        scaled, gradient = design * np.sqrt(risk * (1 - risk)), design @ (is_bad - risk) - pulls * coefs
        step = np.linalg.solve(scaled @ scaled.T + np.diag(pulls), gradient)
        if step @ gradient < 1e-4:
            return np.asarray(coefs + step)
        while (tried := objective(coefs + step)) > reached:
            step /= 2
        coefs, reached = coefs + step, tried
    return coefs
