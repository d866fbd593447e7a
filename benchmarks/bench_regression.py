"""The cross-validated lasso against LassoCV: 100 penalties and 5 folds, on a square, a tall and a wide table.

Both get the same raw floats, folds and tolerance. The line with the target follows the whole path, as LassoCV does.
The default fit stops once the held-out error has turned, and also estimates effects; it is shown beside it.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit

from benchmarks.harness import Comparison, timed
from yieldminer_algorithms import LassoEffects

SHAPES = [(5_000, 2_000), (100_000, 200), (500, 5_000)]


def line(rows, columns):
    """Stations of 40 columns share a factor, and ten columns matter."""
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, columns // 40)).repeat(40, axis=1)
    return X, X[:, rng.choice(columns, 10, replace=False)] @ np.linspace(0.2, 1, 10) + 2 * rng.normal(size=rows)


def comparisons(X, y):
    shape = f"{len(X):,} x {X.shape[1]:,}"
    whole = LassoEffects(patience=None, max_terms=X.shape[1], standardize=False, splits=0)
    fits = [
        ("whole path", 2, *timed(lambda: whole.fit(X, y))),
        ("default stop, with effects", None, *timed(lambda: LassoEffects(standardize=False).fit(X, y))),
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        theirs, peer = timed(lambda: LassoCV(alphas=100, cv=PredefinedSplit(whole.folds_), n_jobs=-1).fit(X, y))
    for how, target, ours, model in fits:
        gap = np.abs(model.coef_ - peer.coef_).max()
        answers = f"penalty {model.alpha_:.4g} and {peer.alpha_:.4g}; coefficients within {gap:.1g}"
        agree = np.isclose(model.alpha_, peer.alpha_) and gap < 0.01
        yield Comparison(f"Lasso, {how}, {shape}", "scikit-learn LassoCV", ours, theirs, target, answers, agree)


def run():
    list(comparisons(*line(100, 400)))
    for shape in SHAPES:
        yield from comparisons(*line(*shape))
