from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from yieldminer_algorithms.hypersphere.result import HypersphereResult
from yieldminer_algorithms.intervals import Estimate
from yieldminer_workers.nodes.hypersphere import HypersphereSettings, hypersphere
from yieldminer_workers.nodes.outcome import RoleSettings, roles
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.hypersphere import show_hypersphere
from yieldminer_workers.views.parts import Grid
from yieldminer_workers.views.run import show_run
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.node import Context
from yieldminer_workers.workflow.runner import run_workflow


def line(rows=1_000):
    """From unit 700 on, every tenth has a hot oven and is scrap."""
    rng, place = np.random.default_rng(0), np.arange(rows)
    bad = (place >= 700) & (place % 10 == 0)
    return pl.DataFrame(rng.normal(size=(rows, 11))).with_columns(
        unit=pl.Series([f"U{row}" for row in place]),
        lot=place // 20,
        oven=200 + rng.normal(size=rows) + 9 * bad,
        grade=pl.Series(np.where(bad, "SCRAP", "GOOD")),
    )


def result_of(frame, **settings):
    return hypersphere(roles(Table.of(frame), RoleSettings(target="grade")), HypersphereSettings(**settings), Context())


@pytest.mark.parametrize("graded", [True, False])
def test_the_template_flags_the_hot_units_with_or_without_grades(tmp_path, graded):
    line().write_csv(tmp_path / "line.csv")
    inputs = {"target": "grade", "keep": "oven"} if graded else {"ignore": "grade"}
    run = run_workflow(load("hypersphere"), {"dataset": tmp_path / "line.csv", **inputs})
    result, parts = run.results["hypersphere"], show_run(run.graph, run.results)
    assert {(a.unit, a.drivers[0][0]) for a in result.alarms[:30]} == {(f"U{n}", "oven") for n in range(700, 1_000, 10)}
    assert (result.validation.bad, result.validation.caught, result.learnt) == (30 * graded, 30 * graded, 700)
    assert parts[0].text.endswith("most often in oven.")
    alarms, rivals = (part for part in parts if isinstance(part, Grid))
    assert "oven = 2" in alarms.rows[0][-1]
    assert rivals.rows[0][1] == result.false_alarms.value


def test_a_few_catches_prove_nothing_while_the_false_alarms_are_as_uncertain():
    sure = result_of(line())
    unsure = replace(sure, caught=Estimate(0.1, 0.02, 0.35), false_alarms=Estimate(0, 0, 0.1))
    assert ["do not rely" in str(show_hypersphere(result)) for result in (sure, unsure)] == [False, True]


def test_two_bad_units_are_enough_for_the_template(tmp_path):
    line(720).write_csv(tmp_path / "line.csv")
    run = run_workflow(load("hypersphere"), {"dataset": tmp_path / "line.csv", "target": "grade"})
    assert (run.results["hypersphere"].validation.bad, run.results["hypersphere"].validation.caught) == (2, 2)


def test_a_file_sorted_by_grade_has_no_later_units():
    assert "held-out units" in show_hypersphere(result_of(line().sort("grade")))[0].text


def test_a_stored_model_scores_the_same(tmp_path):
    result, store = result_of(line()), ArtifactStore(tmp_path)
    loaded = store.load(store.save(result), HypersphereResult)
    values = np.ascontiguousarray(line()[[parameter.name for parameter in loaded.model.parameters]].to_numpy().T)
    assert loaded == result
    assert (loaded.model.score(values) == result.model.score(values)).all()


def test_a_long_run_is_summarised_and_keeps_its_strangest_unit():
    result = result_of(line(12_000).with_columns(grade=pl.col("grade").shuffle(0)), clusters=1, kernel_width=1)
    assert len(result.scores) < 3_000
    assert max(point.score for point in result.scores) == result.alarms[0].score


@pytest.mark.parametrize(
    "setting",
    [
        {"false_alarm_rate": 0.1},
        {"earlier_share": 0.5},
        {"clusters": 3},
        {"kernel_width": 0.3},
        {"published": True},
        {"compare": True},
    ],
    ids=str,
)
def test_every_setting_changes_the_result(setting):
    usual, changed = result_of(line()), result_of(line(), **setting)
    assert (usual.scores, usual.rivals) != (changed.scores, changed.rivals)
