from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from yieldminer_algorithms.regression import Regression
from yieldminer_workers.nodes.outcome import OutcomeSettings, outcome
from yieldminer_workers.nodes.regression import RegressionSettings, lasso, ridge
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.table import Column, Table
from yieldminer_workers.views.parts import Chart
from yieldminer_workers.views.regression import show_regression
from yieldminer_workers.workflow.node import Context


def line(rows=3_000):
    """Scrap rises by 2 points for each degree of the oven."""
    rng, lot = np.random.default_rng(0), np.arange(rows) // 15
    oven = rng.uniform(190, 205, 200)[lot] + rng.uniform(0, 5, rows)
    frame = pl.DataFrame(rng.normal(size=(rows, 40))).with_columns(
        lot=lot,
        time=pl.Series([datetime(2024, 1, 1) + timedelta(minutes=48 * row) for row in range(rows)]),
        oven=oven,
        grade=pl.Series(np.where(rng.random(rows) < 0.02 * (oven - 190), "SCRAP", "GOOD")),
    )
    return outcome(Table.of(frame, {"oven": Column("number", unit="°C")}), OutcomeSettings(target="grade"))


@pytest.mark.parametrize("step", [lasso, ridge])
@pytest.mark.parametrize(
    ("per", "rows", "label", "slope"),
    [("unit", 3_000, "oven", 0.02), ("lot", 200, "mean of oven", -0.02), ("day", 100, "mean of oven", -0.02)],
)
def test_the_effect_is_found_shown_and_stored(step, per, rows, label, slope, tmp_path):
    result = step(line(), None, RegressionSettings(per=per), Context())
    [effect] = [effect for effect in result.effects if effect.established]
    assert (result.rows, effect.label, effect.unit) == (rows, label, "°C")
    assert effect.effect.low < slope < effect.effect.high
    parts = show_regression(result)
    assert f"points {'higher' if slope > 0 else 'lower'} as {label} goes from" in parts[0].text
    assert sum(isinstance(part, Chart) for part in parts) == 2
    store = ArtifactStore(tmp_path)
    assert store.load(store.save(result), Regression) == result


@pytest.mark.parametrize("setting", [{"effects": 1}, {"splits": 2}, {"folds": 3}, {"max_terms": 5}], ids=str)
def test_every_setting_changes_the_result(setting):
    usual, changed = (ridge(line(), None, RegressionSettings(**settings), Context()) for settings in ({}, setting))
    assert usual != changed


def test_thin_data_is_explained():
    assert (
        "No effects could be estimated"
        in show_regression(lasso(line(60), None, RegressionSettings(), Context()))[0].text
    )
