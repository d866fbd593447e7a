import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from tests.datasets import make_dataset
from tests.welds import laser_welds, ultrasonic_welds
from yieldminer_algorithms import RareEventClassifier
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.rare import learning
from yieldminer_algorithms.rare.learning import detect_rare_events
from yieldminer_algorithms.rare.result import RareOptions
from yieldminer_algorithms.rare.screen import hcr


def test_the_planted_features_are_found_once_each_and_catch_new_defects():
    model = RareEventClassifier().fit(*ultrasonic_welds(0, 12_000, 30))
    assert sorted(np.flatnonzero(model.support_[:16]) % 4) == [0, 1, 2, 3]
    assert model.support_.sum() <= 6
    assert [len(copies) for copies in model.selection_.stand_ins.values()][:4] == [3, 3, 3, 3]
    X, y = ultrasonic_welds(1, 10_000, 2_000)
    flagged = model.predict(X)
    assert flagged[y].mean() * (1 - flagged[~y].mean()) > 0.97
    assert (flagged == (model.risk(X) > model.threshold_)).all()


@pytest.mark.parametrize(
    ("welds", "threshold"), [(lambda: ultrasonic_welds(0), 0.031622), (lambda: laser_welds(0, shift=8), 0.3535)]
)
def test_the_papers_method_has_its_thresholds_and_its_order_of_criteria(welds, threshold):
    result = detect_rare_events(make_dataset(*welds()), RareOptions(method="paper"))
    selection = result.selection
    assert selection.screening.threshold == pytest.approx(threshold, rel=0.02)
    assert selection.screening.kept < selection.screening.relevant < 54
    chosen = selection.candidates[selection.choices["mpcd"]]
    assert chosen == min(selection.candidates, key=lambda c: (-c.mpcd, c.terms, c.cross_entropy))
    assert len(result.model.parameters) == chosen.terms
    assert result.assessment.auc.value > 0.99


def test_a_relieff_bound_that_would_keep_nothing_is_lowered():
    selection = RareEventClassifier(method="paper").fit(*laser_welds(0, shift=2)).selection_
    assert selection.screening.threshold < 0.2
    assert 1 < selection.screening.relevant < 100


def test_hcr_keeps_the_best_of_each_group_and_does_not_chain():
    angles = np.radians([0, 20, 40, 90, 200])
    X = np.outer(np.cos(angles), [1, 1, -1, -1]) + np.outer(np.sin(angles), [1, -1, 1, -1])
    assert hcr(X, 0.9).tolist() == [0, 0, 2, 3, 0]
    assert hcr(X, 1).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("method", ["cross_validated", "paper"])
def test_the_latest_lots_play_no_part_and_neither_do_column_order_or_blocks(method):
    (X, y), options = ultrasonic_welds(0, 2_000, 40), RareOptions(method=method)
    first = detect_rare_events(dataset := make_dataset(X, y), options)
    X[1_500:] = 1e6 * X[1_500:][::-1]
    second = detect_rare_events(make_dataset(X[:, ::-1], y, names=dataset.names[::-1], blocks=3), options)
    assert second.model == first.model
    assert second.validation.caught < first.validation.caught


def test_screening_inside_the_folds_finds_nothing_in_noise():
    results = [detect_rare_events(make_dataset(*laser_welds(seed, shift=0)), RareOptions()) for seed in range(3)]
    assert np.mean([result.selection.candidates[-1].mpcd for result in results]) < 0.33
    assert not any(result.assessment.catch.holds for result in results)


def test_groups_keep_a_lots_fingerprint_from_passing_as_skill():
    rng = np.random.default_rng(0)
    lots = rng.permutation(600) // 15
    X, y = rng.normal(size=(40, 60))[lots] + 0.1 * rng.normal(size=(600, 60)), (np.arange(40) % 3 == 0)[lots]
    naive, grouped = (RareEventClassifier().fit(X, y, groups).selection_.candidates for groups in (None, lots))
    assert max(c.mpcd for c in naive) > 0.95
    assert max(c.mpcd for c in grouped) < 0.6


def test_risks_are_those_of_production_when_good_units_are_thinned(monkeypatch):
    monkeypatch.setattr(learning, "_MOST_UNITS", 2_000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 3))
    model = RareEventClassifier().fit(X, y := rng.random(30_000) < expit(X[:, 0] - 4.5))
    assert model.selection_.units == 2_000
    assert model.risk(X).mean() == pytest.approx(y.mean(), rel=0.1)


def test_categories_gaps_and_a_rare_class_that_sorts_first():
    rng = np.random.default_rng(0)
    tool, heat = rng.choice(list("ABCDE"), 3_000), rng.normal(size=3_000)
    y = np.where(rng.random(3_000) < expit(4 * (tool == "C") + 2 * heat - 7), "bad", "good")
    X = pl.DataFrame({"tool": tool, "idle": rng.normal(size=3_000), "heat": np.where(heat < -1.5, np.nan, heat)})
    model = RareEventClassifier().fit(X, y)
    assert sorted(model.selection_.stand_ins) == ["heat", "tool = C"]
    new = pl.DataFrame({"tool": ["C", "Z", None], "idle": [0.0] * 3, "heat": [2.0, 0.0, None]})
    assert model.predict(new).tolist() == ["bad", "good", "good"]


def test_contributions_add_up_to_the_score():
    X, y = ultrasonic_welds(0, 2_000, 40)
    model = RareEventClassifier().fit(X, y).model_
    values = model.features.readings(make_dataset(X, y, names=[f"x{column:02}" for column in range(54)]))[:, :50]
    values[0, 0] = np.nan
    assert model.contributions(values).sum(axis=0) + model.form.intercept == pytest.approx(model.score(values))
    assert model.contributions(values)[0, 0] == 0
    assert model.score(values[:, :0]).shape == (0,)


def test_a_numeric_target_is_graded_once_for_all_parts():
    X = np.random.default_rng(0).normal(size=(1_000, 3))
    y = X[:, 0] + np.arange(1_000) / 1_000
    result = detect_rare_events(make_dataset(X, y), RareOptions())
    assert result.validation.bad == (y[750:] > np.quantile(y, 0.8)).sum()
    assert result.bad_means.startswith("grade ≥")


def test_bad_input_is_refused_in_words():
    X, y = ultrasonic_welds(0, 400, 20)
    with pytest.raises(InputError, match="No parameter differs"):
        RareEventClassifier().fit(np.ones_like(X), y)
    with pytest.raises(InputError, match="only 1 of"):
        RareEventClassifier().fit(X, np.arange(400) == 200)
    with pytest.raises(InputError, match="Did you mean 'paper'"):
        RareEventClassifier(method="papers").fit(X, y)


def test_a_parameter_that_varies_in_one_fold_only_does_no_harm():
    X, y = np.zeros((400, 1)), np.arange(400) % 20 == 0
    X[:60, 0] = y[:60]
    for method in ("cross_validated", "paper"):
        result = detect_rare_events(make_dataset(X, y), RareOptions(method=method))
        assert result.validation.false_alarms == result.validation.caught == 0
