from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from tests.algorithms.contest.twins import twin
from tests.datasets import make_dataset
from tests.welds import laser_welds, spot_welds
from yieldminer_algorithms.contest import comparing
from yieldminer_algorithms.contest.comparing import compare
from yieldminer_algorithms.contest.learners import LEARNERS, Learner
from yieldminer_algorithms.contest.nested import Costs, held_out_scores, record_of
from yieldminer_algorithms.contest.result import ContestOptions
from yieldminer_algorithms.errors import InputError

QUICK = ContestOptions(classifiers=["pruned_tree", "linear_svm", "qda"], folds=4)


def means(result, measure):
    return {standing.name: standing.mean for standing in result.leagues[measure].standings}


def test_sharing_inner_fits_gives_what_a_grid_search_in_each_fold_gives():
    (X, y), fold, options = spot_welds(0, 200), np.arange(200) // 50, ContestOptions(classifiers=["logistic"])
    X[:, 3] = np.sin(X[:, 3])  # No reading is wild enough to be limited.
    scores = held_out_scores(make_dataset(X, y), fold, options)[0]["logistic"]
    grid = {"model": [twin("logistic", setting, X, y) for setting in LEARNERS["logistic"].settings]}
    pipeline, expected = Pipeline([("scale", StandardScaler()), ("model", None)]), []
    pipeline.set_params(model=grid["model"][0])
    for seen, held in LeaveOneGroupOut().split(X, y, fold):
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=LeaveOneGroupOut())
        expected.append(search.fit(X[seen], y[seen], groups=fold[seen]).score(X[held], y[held]))
    assert record_of(scores, fold, y, Costs(0.5, 1), options).auc == pytest.approx(expected, abs=2e-3)


def test_a_curved_window_is_won_by_a_curved_model_which_maps_it():
    result = compare(
        make_dataset(*spot_welds(0, 600), levels={2: ("class 2", "class 3")}), replace(QUICK, map=["p0000"])
    )
    assert result.entries[-1].name == "linear_svm"
    assert result.leagues["auc"].standings[-1].waller not in result.leagues["auc"].standings[0].waller
    assert {name for name, _ in result.importance[:2]} == {"p0000", "p0001"}
    assert abs(dict(result.importance).get("p0003", 0)) < 0.1
    region = result.region
    heat = np.log(np.outer(np.square(region.y.grid), region.x.grid))
    flagged = np.array(region.margins[result.entries[0].name]) > 0
    assert flagged[heat < 1.3].mean() > 0.9
    assert flagged[abs(heat - 2.2) < 0.2].mean() < 0.1
    for entry in result.entries:
        assert np.trapezoid(entry.roc.caught, entry.roc.false_alarms) == pytest.approx(
            means(result, "auc")[entry.name], abs=0.01
        )
        assert entry.sensitivities == pytest.approx(
            np.interp([0.25, 0.1], entry.roc.false_alarms, entry.roc.caught), abs=0.04
        )


def test_a_dearer_miss_buys_more_catches_with_more_false_alarms():
    dataset = make_dataset(*spot_welds(0, 600))
    cheap, dear = (compare(dataset, replace(QUICK, miss_cost=cost)).validation for cost in (0.1, 10))
    assert dear.caught > cheap.caught
    assert dear.false_alarms > cheap.false_alarms


def test_selection_inside_the_folds_finds_nothing_in_noise():
    result = compare(make_dataset(*laser_welds(0, shift=0)), QUICK)
    assert max(means(result, "auc").values()) < 0.6


def test_a_lots_fingerprint_does_not_pass_as_skill_in_either_loop():
    rng = np.random.default_rng(0)
    lots = rng.permutation(600) // 10
    X, y = rng.normal(size=(60, 6))[lots] + 0.01 * rng.normal(size=(600, 6)), (rng.random(60) < 0.4)[lots]
    options = replace(QUICK, classifiers=["pruned_tree"])
    assert means(compare(make_dataset(X, y), options), "auc")["pruned_tree"] > 0.9
    for way in ("time", "chance"):
        assert means(compare(make_dataset(X, y, lots=lots), replace(options, folds_by=way)), "auc")["pruned_tree"] < 0.7


def test_an_outlier_reaches_no_model_that_leaves_it_out():
    (X, y), fold = spot_welds(0, 200), np.arange(200) // 50
    before = held_out_scores(make_dataset(X, y), fold, QUICK)[0]
    X[0] = 1e6, np.nan, 1, -1e6
    for name, after in held_out_scores(make_dataset(X, y), fold, QUICK)[0].items():
        assert (after[0, :, 1:] == before[name][0, :, 1:]).all()
        assert (after[1, :, 50:] != before[name][1, :, 50:]).any()


def test_the_latest_lots_play_no_part():
    X, y = spot_welds(0, 400)
    first = compare(make_dataset(X, y), QUICK)
    y[300:] = ~y[300:]
    second = compare(make_dataset(X, y), QUICK)
    assert (second.model, second.leagues) == (first.model, first.leagues)
    assert second.assessment.auc.value == pytest.approx(1 - first.assessment.auc.value)


def test_qda_survives_a_grade_with_no_spread_and_a_failure_sinks_nothing(monkeypatch):
    def singular(*_):
        raise np.linalg.LinAlgError("Singular matrix")

    monkeypatch.setitem(LEARNERS, "linear_svm", Learner(singular, {}))
    X, y = spot_welds(0)
    X[y, 3] = 0
    result = compare(make_dataset(X, y), QUICK)
    assert result.failed == {"linear_svm": "Singular matrix"}
    assert means(result, "auc")["qda"] > 0.9
    with pytest.raises(InputError, match="No classifier could be fitted: Singular"):
        compare(make_dataset(X, y), replace(QUICK, classifiers=["linear_svm"]))


def test_thinning_the_good_units_leaves_cost_and_accuracy_as_in_production(monkeypatch):
    X = np.random.default_rng(0).normal(size=(6_000, 2))
    dataset, options = make_dataset(X[:, :1], X.sum(axis=1) > 2.2), replace(QUICK, classifiers=["qda"], miss_cost=2)
    whole = compare(dataset, options)
    monkeypatch.setattr(comparing, "_MOST_UNITS", 1_200)
    thinned = compare(dataset, options)
    assert whole.region is None
    assert means(thinned, "cost") == pytest.approx(means(whole, "cost"), rel=0.15)
    assert means(thinned, "accuracy") == pytest.approx(means(whole, "accuracy"), abs=0.02)


def test_a_tree_asks_only_for_the_parameters_that_it_splits_on():
    X = np.random.default_rng(0).normal(size=(400, 6))
    model = compare(make_dataset(X, X[:, 4] > 0.5), replace(QUICK, classifiers=["pruned_tree"])).model
    assert [parameter.name for parameter in model.parameters] == ["p0004"]
    assert (model.score(np.array([[0.0, 1.0]])) > model.threshold).tolist() == [False, True]


def test_few_failing_lots_give_fewer_folds_and_then_a_refusal():
    X, lots = spot_welds(0, 200)[0], np.arange(200) // 20
    y = (np.arange(200) % 7 == 0) & (lots % 3 == 0)
    assert compare(make_dataset(X, y, lots=lots), replace(QUICK, folds=10)).folds == 3
    with pytest.raises(InputError, match="only 2 of 10 lots"):
        compare(make_dataset(X, y & (lots < 5), lots=lots), QUICK)
