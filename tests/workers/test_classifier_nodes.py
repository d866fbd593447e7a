"""The two model nodes and their templates."""

import json
from dataclasses import asdict
from functools import cache
from typing import get_args

import numpy as np
import polars as pl
import pytest

from tests.welds import laser_welds, spot_welds, ultrasonic_welds
from yieldminer_algorithms.classifiers import splits
from yieldminer_algorithms.contest.result import Name
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.nodes.classifiers import ContestSettings, compare_classifiers
from yieldminer_workers.nodes.outcome import OutcomeSettings, outcome
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.parts import Chart, Text
from yieldminer_workers.views.run import show_run
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.library import as_frame, node_types, show
from yieldminer_workers.workflow.node import Context
from yieldminer_workers.workflow.runner import run_workflow

# For each node, the settings to start from, and another value for every setting.
CHANGES = {
    "rare_events": (
        {"screen": "relieff"},
        {"method": "paper", "test_share": 0.4, "screen": "none", "criterion": "aic", "relief_threshold": -1}
        | {"neighbours": 1, "max_correlation": 0.01, "penalties": 5, "max_terms": 1},
    ),
    "compare_classifiers": (
        {"classifiers": ["logistic"], "folds": 3},
        {"test_share": 0.4, "miss_cost": 9, "classifiers": ["qda"], "map": ["electrode", "humidity"], "folds": 4}
        | {"folds_by": "chance", "tune_by": "cost", "specificities": [0.5], "max_parameters": 1},
    ),
}


def graded(frame, y):
    return frame.with_columns(grade=np.where(y, "bad", "good"))


def spot_frame():
    X, y = spot_welds(0)
    frame = pl.DataFrame(X, schema=["weld <b>s</b>", "current", "electrode", "humidity"])
    return graded(frame.with_columns(pl.format("class {}", pl.col("electrode").cast(int) + 2).alias("electrode")), y)


@cache
def welds():
    return outcome(Table.of(spot_frame()), OutcomeSettings(target="grade", bad=["bad"]))


def run(name, seed=0, **settings):
    kind = node_types()[name]
    return kind.run({"table": [welds()]}, kind.settings(**settings), Context(seed=seed))


@pytest.mark.parametrize("name", CHANGES)
def test_every_setting_changes_the_result(name):
    start, changes = CHANGES[name]
    assert changes.keys() == node_types()[name].settings.model_fields.keys()
    first = run(name, **start)
    assert run(name, **start) == first
    for setting, value in changes.items():
        changed = run(name, **start | {setting: value})
        assert changed != first, setting
        assert show(changed)[0].tone == "lead"


def test_the_seed_picks_the_good_units_of_a_large_table(monkeypatch):
    monkeypatch.setattr(splits, "_MOST_READINGS", 0)
    monkeypatch.setattr(splits, "_LEAST_ROWS", 150)
    assert run("rare_events", seed=1).model != run("rare_events").model


@pytest.mark.parametrize("classifier", [None, *get_args(Name)])
def test_a_stored_model_scores_as_it_was_tested(classifier, tmp_path):
    result = run("compare_classifiers", classifiers=[classifier], folds=3) if classifier else run("rare_events")
    store = ArtifactStore(tmp_path)
    loaded = store.load(store.save(result), type(result))
    assert loaded == result
    model, tested = loaded.model, result.validation.bad + result.validation.good
    values = model.features.readings(welds().dataset)[:, -tested:]
    scores = model.score(values)
    assert (scores == result.model.score(values)).all()
    assert (scores > model.threshold).sum() == result.validation.caught + result.validation.false_alarms
    assert model.score(values[:, 7:8]) == pytest.approx(scores[7])
    assert np.corrcoef(model.contributions(values).sum(axis=0), scores)[0, 1] > 0.85
    assert np.isfinite(model.score(np.full((len(values), 1), np.nan))).all()
    charts = json.dumps([asdict(part) for part in show(loaded) if isinstance(part, Chart)], allow_nan=False)
    assert "<b>" not in charts


def test_a_mistyped_map_is_refused_before_any_fit():
    with pytest.raises(InputError, match="'grade' is not a parameter"):
        run("compare_classifiers", map=["grade"])


def templated(template, frame, tmp_path, **inputs):
    frame.write_parquet(tmp_path / "line.parquet")
    done = run_workflow(load(template), {"dataset": str(tmp_path / "line.parquet"), "target": "grade", **inputs})
    return done.results["model"], [part for part in show_run(done.graph, done.results) if isinstance(part, Text)]


def test_the_rare_template_sets_a_leak_aside_and_says_how_little_few_defects_prove(tmp_path):
    X, y = ultrasonic_welds(0, 6_000, 30)
    frame = graded(pl.DataFrame(X), y).with_columns(rework_minutes=y * (5 + abs(X[:, 50])), lot=np.arange(6_000) // 50)
    result, texts = templated("rare-events", frame, tmp_path)
    assert texts[0].text.startswith("A model of column_")
    assert f"catches {result.validation.caught} of {y[4_500:].sum()} bad units" in texts[0].text
    assert texts[1].text.startswith("With only")
    assert "restating the outcome: rework_minutes" in texts[-1].text
    assert as_frame(result)["Risky when"].unique().to_list() == ["high"]


def test_a_strong_feature_is_not_taken_for_a_leak(tmp_path):
    X, y = laser_welds(0)
    result, _ = templated("rare-events", graded(pl.DataFrame(X[:, :200]), y), tmp_path, bad=["bad"], method="paper")
    assert len(result.model.parameters) == 1
    assert result.assessment.mpcd.value > 0.95


def test_the_comparison_template_warns_when_there_is_nothing_to_learn(tmp_path):
    inputs = {"bad": ["bad"], "ignore": ["weld <b>s</b>", "current"], "classifiers": ["tree", "qda"], "miss_cost": 50}
    _, texts = templated("compare-classifiers", spot_frame(), tmp_path, **inputs)
    assert "does best of 2 classifiers" in texts[0].text
    assert [text.text[:13] for text in texts if text.tone == "warning"] == ["The test does", "At this cost "]


def test_a_tree_that_finds_nothing_to_split_on_is_still_shown():
    frame = pl.DataFrame({"shift": [0.0, 1.0] * 100, "speed": [1.0, 1.0, 2.0, 2.0] * 50})
    table = outcome(Table.of(graded(frame, np.arange(200) % 20 < 4)), OutcomeSettings(target="grade"))
    result = compare_classifiers(table, ContestSettings(classifiers=["pruned_tree"], folds=3), Context())
    assert result.model.parameters == []
    assert result.model.contributions(np.empty((0, 3))).shape == (0, 3)
    assert show(result)[2].tone == "warning"


def test_a_model_that_flags_most_good_units_is_warned_of(tmp_path):
    row = np.arange(1_200)
    bad = row % 8 == 0
    reading = np.random.default_rng(0).normal(size=1_200) + 4 * bad + 2.6 * (row >= 900)
    result, texts = templated("rare-events", graded(pl.DataFrame({"force": reading}), bad), tmp_path, keep=["force"])
    assert result.assessment.catch.holds
    assert texts[1].text.startswith("It flags most of the good units")


@pytest.mark.parametrize("template", ["rare-events", "compare-classifiers"])
def test_a_file_sorted_by_grade_is_not_said_to_be_split_in_time(template, tmp_path):
    only = {"classifiers": ["qda"]} if template == "compare-classifiers" else {}
    _, texts = templated(template, spot_frame().sort("grade"), tmp_path, bad=["bad"], **only)
    assert "at random" in texts[0].text
    assert not [text for text in texts if "of time" in text.text or "earlier" in text.text]
