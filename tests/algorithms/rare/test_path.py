import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from yieldminer_algorithms.rare.path import l1_path, penalties_for


def problem(seed, units, terms, intercept):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(terms, units)) + rng.normal(size=units)
    X -= X.mean(axis=1, keepdims=True)
    y = rng.random(units) < expit(intercept + 2 * X[0] - X[1])
    y[:2] = True, False
    return X, y


def by_bounded_descent(X, y, penalty):
    """Each coefficient is the difference of two that are not negative."""

    def objective(both):
        odds = (both[: len(X)] - both[len(X) : -1]) @ X + both[-1]
        pull = X @ (errors := (expit(odds) - y) / len(y))
        value = np.mean(np.logaddexp(0, odds) - y * odds) + penalty * both[:-1].sum()
        return value, np.concatenate([penalty + pull, penalty - pull, [errors.sum()]])

    bounds = [(0, None)] * 2 * len(X) + [(None, None)]
    both = minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"ftol": 0, "gtol": 1e-10}).x
    return np.append(both[: len(X)] - both[len(X) : -1], both[-1])


@pytest.mark.parametrize(("units", "terms", "intercept"), [(400, 20, 0), (60, 150, 0), (5_000, 10, -9)])
def test_the_path_equals_a_general_optimisers(units, terms, intercept):
    X, y = problem(0, units, terms, intercept)
    penalties = penalties_for(X, y, 30, 0.02)
    path = l1_path(X, y, penalties, tolerance=1e-11)
    assert np.count_nonzero(path[0, :-1]) >= 1
    assert np.count_nonzero(path[-1, :-1]) >= 3
    for step in (0, 15, 29):
        assert path[step] == pytest.approx(by_bounded_descent(X, y, penalties[step]), abs=2e-3)


@given(st.integers(0, 10_000), st.integers(10, 300), st.integers(2, 40), st.integers(-8, 3), st.integers(2, 30))
def test_every_model_meets_the_optimality_conditions(seed, units, terms, intercept, count):
    X, y = problem(seed, units, terms, intercept)
    penalties = penalties_for(X, y, count, 1e-3)
    for penalty, coefs in zip(penalties, l1_path(X, y, penalties), strict=True):
        errors = y - expit(coefs[:-1] @ X + coefs[-1])
        pull, used = X @ errors / units, coefs[:-1] != 0
        assert abs(errors.mean()) < 3e-4
        assert (np.abs(pull) < penalty + 5e-4).all()
        assert pull[used] == pytest.approx(penalty * np.sign(coefs[:-1][used]), abs=5e-4)


def test_the_path_ends_before_too_many_terms():
    X, y = problem(0, 300, 50, 0)
    penalties = penalties_for(X, y, 50, 0.01)
    short, whole = l1_path(X, y, penalties, max_terms=5), l1_path(X, y, penalties)
    assert np.count_nonzero(short[-1, :-1]) <= 5 < np.count_nonzero(whole[len(short), :-1])
