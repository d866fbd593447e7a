"""Splits, features, thresholds and the final test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.datasets import make_dataset
from yieldminer_algorithms.classifiers.assessment import assess, auc_of
from yieldminer_algorithms.classifiers.features import features_of
from yieldminer_algorithms.classifiers.logistic import ridge_logistic
from yieldminer_algorithms.classifiers.splits import dealt_folds, earlier_part, folds_of
from yieldminer_algorithms.classifiers.thresholds import smooth_sweep, sweep
from yieldminer_algorithms.errors import InputError

SEEDS = st.integers(0, 10_000)


def units_of(y, lots):
    return make_dataset(np.zeros((len(y), 1)), np.asarray(y, dtype=bool), lots=lots).units


@given(SEEDS, st.integers(4, 40), st.sampled_from([0.05, 0.5, 0.9]), st.booleans())
def test_parts_hold_whole_lots_and_both_grades(seed, count, rate, pure):
    rng = np.random.default_rng(seed)
    lots = np.repeat(np.arange(count), rng.integers(1, 9, count))
    y = (rng.random(count) < rate)[lots] if pure else rng.random(len(lots)) < rate
    if (fewest := min(len(set(lots[y])), len(set(lots[~y])))) < 2:
        return
    units = units_of(y, lots)
    for fold in (folds_of(units, 5), dealt_folds(units, 5, seed)):
        assert 2 <= fold.max() + 1 <= min(5, fewest)
        assert len(set(zip(lots, fold, strict=True))) == count
        assert len(set(zip(y, fold, strict=True))) == 2 * (fold.max() + 1)
    try:
        earlier = earlier_part(units, 0.25, 1)
    except InputError:
        assert not any(len(set(zip(y, lots <= cut, strict=True))) == 4 for cut in range(count))
    else:
        assert lots[earlier].max() < lots[~earlier].min()
        assert len(set(zip(y, earlier, strict=True))) == 4


def test_folds_are_stretches_of_time_and_the_cut_moves_to_leave_defects_for_the_test():
    y = (np.arange(1_000) % 50 == 7) & (np.arange(1_000) < 600)
    units = units_of(y, np.arange(1_000) // 10)
    assert (np.diff(folds_of(units, 4)) >= 0).all()
    assert np.bincount(folds_of(units, 4), y).tolist() == [3, 3, 3, 3]
    assert y[~earlier_part(units, 0.25, 2)].sum() == 1


def test_four_lots_with_failures_in_two_give_two_folds_or_a_refusal_that_counts_them():
    units = units_of(np.isin(np.arange(80), [3, 9, 44, 50]), np.arange(80) // 20)
    assert folds_of(units, 5).max() == 1
    with pytest.raises(InputError, match="Bad units occur in only 2 of 4 lots"):
        earlier_part(units, 0.25, 2)


@given(SEEDS)
def test_the_threshold_search_equals_trying_every_midpoint(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(40) < rng.integers(1, 39)
    scores = (rng.normal(size=40) + y).round(1)
    distinct, curve = np.unique(scores), sweep(scores, y)
    middles = ((distinct[1:] + distinct[:-1]) / 2)[::-1]

    def mpcd(threshold):
        return (scores[y] > threshold).mean() * (scores[~y] <= threshold).mean()

    assert curve.thresholds[1:-1] == pytest.approx(middles)
    assert curve.mpcd == pytest.approx([0, *map(mpcd, middles), 0])
    assert mpcd(curve.best(curve.mpcd)) == pytest.approx(max(map(mpcd, middles)))


def test_a_smoothed_threshold_misses_fewer_new_defects():
    rng, y, found = np.random.default_rng(0), np.arange(5_015) < 15, []
    for _ in range(60):
        scores = rng.normal(size=len(y)) + 5 * y
        found.append([curve.best(curve.mpcd) for curve in (sweep(scores, y), smooth_sweep(scores, y))])
    plain, smoothed = np.mean(found, axis=0)
    assert abs(smoothed - 2.5) < 0.4 < plain - 2.5


def test_the_papers_confusion_matrix_gives_its_mpcd_and_a_wide_interval():
    y = np.arange(10_000) % 1_500 == 0
    scores = np.where(y | (np.arange(10_000) % 500 == 1), 1.0, 0.0)
    validation, assessment = assess(scores, 0.5, units_of(y, None))
    assert (validation.bad, validation.caught, validation.good, validation.false_alarms) == (7, 7, 9_973 + 20, 20)
    assert assessment.mpcd.value == pytest.approx(0.9980, abs=5e-5)
    assert 0.5 < assessment.catch.caught.low < 0.65
    assert assessment.auc.low < 0.9


def test_the_auc_interval_covers_the_truth_when_lots_share_their_fate():
    rng, lots, covered = np.random.default_rng(0), np.arange(600) // 15, []
    for _ in range(200):
        y = (rng.random(40) < 0.3)[lots]
        scores = (rng.normal(size=40)[lots] + rng.normal(size=600) + y).round(1)
        auc = auc_of(scores, y, lots)
        covered.append(auc.low < 0.6915 < auc.high)
    assert auc.value == pytest.approx(roc_auc_score(y, scores))
    assert 0.9 < np.mean(covered) < 1


def test_features_survive_gaps_glitches_offsets_and_new_levels():
    rng, y = np.random.default_rng(0), np.arange(400) % 4 == 0
    X = np.column_stack([1e9 + rng.normal(size=400), rng.integers(0, 3, 400), np.full(400, 0.1), np.full(400, np.nan)])
    X[1, 0], X[2, :2] = -9999, np.nan
    features, own = features_of(make_dataset(X, y, levels={1: ("a", "b", "c")}))
    assert [features.label(term) for term in range(len(own))] == ["p0000", "p0001 = a", "p0001 = b", "p0001 = c"]
    assert features.read(X.T.copy()) == pytest.approx(own, abs=1e-5)
    assert own.std(axis=1) == pytest.approx(1, abs=1e-5)
    assert -5 < own[0, 1] < -3
    assert not own[:, 2].any()
    assert [parameter.name for parameter in features.keep(np.array([3, 1])).parameters] == ["p0001"]


def test_ridge_logistic_equals_scikit_learns_even_when_the_grades_separate():
    X = np.random.default_rng(0).normal(size=(200, 4))
    peer = LogisticRegression(C=50, solver="newton-cholesky", tol=1e-10).fit(X, y := X[:, 0] + X[:, 1] > 1.5)
    assert ridge_logistic(X.T, y, 0.02) == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=1e-3)
