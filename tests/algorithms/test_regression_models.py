"""The penalised models, against scikit-learn and NIST."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LassoCV, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from yieldminer_algorithms import LassoEffects, RidgeEffects
from yieldminer_algorithms.errors import InputError


def line(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + 0.7 * rng.normal(size=(rows, 1))
    return X, X[:, :4] @ [2, -1.5, 1, 0.5] + rng.normal(size=rows)


@parametrize_with_checks([LassoEffects(penalties=20, splits=2), RidgeEffects(penalties=20, splits=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(400, 30), (300, 280), (80, 600)])
def test_lasso_path_is_that_of_lasso_cv(shape):
    X, y = line(*shape)
    penalties = np.geomspace(3, 0.06, 25)
    ours = LassoEffects(penalties, patience=None, standardize=False, tolerance=1e-10, splits=0).fit(X, y)
    peer = LassoCV(alphas=penalties, cv=PredefinedSplit(ours.folds_), tol=1e-9, max_iter=10**6).fit(X, y)
    assert np.count_nonzero(peer.coef_) >= 4
    np.testing.assert_allclose(ours.mse_path_, peer.mse_path_, rtol=1e-5)
    np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-6)
    np.testing.assert_allclose(ours.predict(X), peer.predict(X), atol=1e-5)


def test_the_penalties_tried_are_those_of_lasso_cv():
    X, y = line(200, 10)
    np.testing.assert_allclose(
        LassoEffects(patience=None, standardize=False).fit(X, y).alphas_, LassoCV().fit(X, y).alphas_
    )


@pytest.mark.parametrize("shape", [(300, 20), (60, 400)])
@pytest.mark.parametrize(
    ("ours", "peer", "penalties"),
    [(LassoEffects(tolerance=1e-12), Lasso(tol=1e-12, max_iter=10**5), [0.4, 0.1]), (RidgeEffects(), Ridge(), [30, 1])],
)
def test_gaps_and_scales_are_fitted_inside_each_fold(ours, peer, penalties, shape):
    X, y = line(*shape)
    X = X * np.geomspace(1e-3, 1e3, shape[1]) + 1e4
    X[np.random.default_rng(1).random(shape) < 0.1] = np.nan
    X[3, 0] += 1
    ours.set_params(penalties=penalties).fit(X, y)

    def pipeline(alpha):
        return make_pipeline(SimpleImputer(), StandardScaler(), peer.set_params(alpha=alpha))

    folds = PredefinedSplit(ours.folds_)
    errors = [-cross_val_score(pipeline(a), X, y, cv=folds, scoring="neg_mean_squared_error") for a in penalties]
    np.testing.assert_allclose(ours.mse_path_, errors, rtol=1e-4)
    np.testing.assert_allclose(ours.predict(X), pipeline(ours.alpha_).fit(X, y).predict(X), atol=1e-4)


@pytest.mark.parametrize(("name", "digits"), [("Norris", 10), ("Pontius", 8), ("Longley", 8)])
def test_a_vanishing_ridge_penalty_gives_the_nist_values(data, name, digits):
    lines = (data / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [float(words[1]) for words in map(str.split, lines[:60]) if len(words) == 3 and words[0][1:].isdigit()]
    table = np.loadtxt(lines[60:])
    X = table[:, 1:] ** [1, 2] if name == "Pontius" else table[:, 1:]
    model = RidgeEffects(penalties=[1e-20]).fit(X, table[:, 0])
    np.testing.assert_allclose([model.intercept_, *model.coef_], certified, rtol=10.0**-digits)


@pytest.mark.parametrize("kind", [LassoEffects, RidgeEffects])
def test_frames_keep_their_names_and_levels(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"temp": rng.normal(200, 5, 600), "tool": rng.choice(["A", "B"], 600)})
    model = kind().fit(frame, 0.2 * frame.temp + 3 * (frame.tool == "B") + rng.normal(size=600))
    assert list(model.feature_names_in_) == ["temp", "tool"]
    assert dict(zip(model.terms_, model.coef_, strict=True)) == pytest.approx({"temp": 0.2, "tool = B": 3}, rel=0.1)
    assert {effect.label for effect in model.effects_ if effect.established} == {"temp", "tool = B"}
    unseen = model.predict(pd.DataFrame({"temp": [200.0] * 3, "tool": ["A", "new", "B"]}))
    assert unseen[0] < unseen[1] < unseen[2]


def test_no_lot_is_in_two_folds():
    lots = np.random.default_rng(0).integers(0, 90, 500)
    folds = LassoEffects().fit(*line(500, 8), groups=lots).folds_
    assert set(folds) == set(range(5))
    assert len(set(zip(lots, folds, strict=True))) == len(set(lots))


@pytest.mark.filterwarnings("ignore:The fit was still improving")
@pytest.mark.parametrize(
    "setting",
    [
        {"penalties": 7},
        {"folds": 3},
        {"patience": None},
        {"max_terms": 2},
        {"standardize": False},
        {"tolerance": 0.1},
        {"effects": 2},
        {"splits": 1},
        {"seed": 1},
    ],
    ids=str,
)
def test_every_setting_changes_the_fit(setting):
    usual, changed = (LassoEffects(**settings).fit(*line(300, 60)) for settings in ({}, setting))
    assert (usual.result_, len(usual.alphas_)) != (changed.result_, len(changed.alphas_))


def test_a_model_that_was_cut_short_says_so():
    with pytest.warns(UserWarning, match="still improving at 2 terms"):
        LassoEffects(max_terms=2).fit(*line(300, 60))


@pytest.mark.parametrize("setting", [{"folds": 1}, {"penalties": [0.1, -1]}, {"penalties": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        LassoEffects(**setting).fit(*line(50, 5))
