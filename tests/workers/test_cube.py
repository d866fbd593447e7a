from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.intervals import mean_of
from yieldminer_workers.nodes.cube import CubeSettings, cube
from yieldminer_workers.nodes.outcome import OutcomeSettings, outcome
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.cube import query
from yieldminer_workers.tables.cube.result import Cube
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.cube import show_cube
from yieldminer_workers.views.parts import Chart, Grid
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.runner import run_workflow


@pytest.fixture(scope="module")
def table():
    """A unit every hour of January and February 2024."""
    rng, hours = np.random.default_rng(0), range(60 * 24)
    frame = pl.DataFrame(
        {
            "lot": [hour // 18 for hour in hours],
            "time": [datetime(2024, 1, 1) + timedelta(hours=hour) for hour in hours],
            "station": rng.choice(["etch", "coat"], len(hours)),
            "tool": rng.choice(["A", "B", "C"], len(hours)),
            "bore": np.where(rng.random(len(hours)) < 0.05, np.nan, rng.normal(74, 0.01, len(hours))),
            "grade": np.where(rng.random(len(hours)) < 0.15, "SCRAP", "GOOD"),
        },
        nan_to_null=True,
    )
    return outcome(Table.of(frame), OutcomeSettings(target="grade"))


def run(table, *rows, **settings):
    return cube(table, CubeSettings(rows=rows, **settings))


def units(result):
    return {tuple(group.members): group.units for group in result.groups if group.across is None}


def grids(result):
    return [part for part in show_cube(result) if isinstance(part, Grid)]


def test_every_cell_and_subtotal_is_that_of_its_own_rows(table):
    statistics = ["mean", "sd", "min", "median", "max"]
    result = run(
        table, "time:month", "station", across="tool", measures=["bore"], statistics=statistics, quantiles=[0.9]
    )
    assert len(result.groups) == (1 + 2 + 4) * (1 + 3)
    frame = table.frame.with_columns(month=pl.col("time").dt.strftime("%Y-%m"))
    for group in result.groups:
        wanted = dict(zip(["month", "station"], group.members, strict=False))
        rows = frame.filter(pl.col("tool") == (group.across or pl.col("tool")), **wanted)
        bore = rows["bore"].drop_nulls().to_numpy()
        assert (group.units, group.lots) == (rows.height, rows["lot"].n_unique())
        assert vars(group.outcome) == pytest.approx(
            vars(mean_of(1.0 * (rows["grade"] == "GOOD").to_numpy(), rows["lot"].to_numpy()))
        )
        expected = [bore.mean(), bore.std(ddof=1), bore.min(), np.median(bore), bore.max(), np.quantile(bore, 0.9)]
        assert group.measures == pytest.approx(expected, rel=1e-9)


def test_time_drills_down_from_month_to_day_to_shift_and_rolls_up_again(table):
    months, days, shifts = (units(run(table, "time", depth=depth)) for depth in (1, 2, None))
    assert months == {(): 1_440, ("2024-01",): 744, ("2024-02",): 696}
    assert months.items() < days.items() < shifts.items()
    assert (days["2024-02", "2024-02-29"], shifts["2024-02", "2024-02-29", "22-06"]) == (24, 8)


def test_other_grains_of_time(table):
    assert units(run(table, "time:shift", shifts=[19, 8])) == {(): 1_440, ("08-19",): 660, ("19-08",): 780}
    assert units(run(table, "time:year", "time:week"))["2024", "2024-W09"] == 4 * 24
    assert units(run(table, "time:hour"))["23-00",] == 60


@pytest.mark.parametrize("bins", [2, 7])
def test_a_bin_holds_what_its_label_says(table, bins):
    *_, missing = groups = run(table, "bore", bins=bins, measures=["bore"], statistics=["min", "max"]).groups
    assert (len(groups), missing.members, missing.units) == (bins + 2, ["(missing)"], table.frame["bore"].null_count())
    for group in groups[1:-1]:
        ends = group.members[0].replace("below", "0 to").replace("and up", "to 99").split(" to ")
        assert float(ends[0]) <= group.measures[0] < group.measures[1] < float(ends[1])
        assert group.units == pytest.approx(table.frame["bore"].count() / bins, rel=0.15)


@given(st.lists(st.none() | st.floats(-1e9, 1e9) | st.sampled_from([0.0, 1.0, 1e300]), min_size=1), st.integers(2, 9))
def test_any_numbers_are_binned_and_counted_once(values, bins):
    result = run(Table.of(pl.DataFrame({"x": values}, {"x": pl.Float64})), "x:bins", bins=bins, measures=["x"])
    total, *parts = units(result).values()
    assert total == sum(parts) == len(values)


def test_lot_numbers_are_members_in_numeric_order(table):
    assert list(units(run(table, "lot")))[1:] == [(str(lot),) for lot in range(80)]


def test_slice_and_dice_keep_the_bins_of_the_whole_table(table):
    diced = run(table, "bore", keep={"time:month": ["2024-02"], "tool": ["A", "C"]}, where='station == "etch"')
    rows = table.frame.filter(pl.col("time").dt.month() == 2, pl.col("tool") != "B", station="etch")
    assert diced.groups[0].units == rows.height
    assert units(diced).keys() == units(run(table, "bore")).keys()


def test_the_pivot_has_a_column_for_each_member(table):
    result = run(table, "station", across="tool", measures=["bore"])
    yields, means, cells = grids(result)
    assert list(yields.columns) == ["station", "A", "B", "C", "(all)"]
    rows = table.frame.filter(station="etch", tool="B")
    assert (yields.rows[2][0], yields.rows[2][2]) == ("etch", pytest.approx((rows["grade"] == "GOOD").mean()))
    assert means.rows[2][2] == pytest.approx(rows["bore"].mean())
    assert len(cells.rows) == 12


def test_a_numeric_target_shows_its_mean(table):
    numeric = outcome(Table.of(table.frame), OutcomeSettings(target="bore"))
    result = run(numeric, "tool")
    assert (result.outcome, result.groups[0].outcome.value) == ("Mean bore", pytest.approx(table.frame["bore"].mean()))
    [grid] = grids(run(numeric, "time:day", "time:hour", keep={"time:day": ["2024-01-01"]}))
    assert grid.rows[-1][-2:] == [None, None]


@pytest.mark.parametrize("text", ['x"; DROP TABLE facts; --', "O'Neil", "k0", "*", "^t.*$", "a:b", "Units", "<b>%{x}"])
def test_names_and_values_stay_text(table, text):
    frame = table.frame.with_columns(pl.col("tool").replace("A", text)).rename({"tool": text, "bore": f"{text} 2"})
    renamed = replace(table.changed(frame), notes=())
    result = run(renamed, text, keep={text: [text]}, measures=[f"{text} 2"])
    assert units(result)[text,] == (table.frame["tool"] == "A").sum()
    [grid] = grids(result)
    assert len(grid.columns) == len(grid.rows[0])
    assert "<b>" not in str([part.data for part in show_cube(result) if isinstance(part, Chart)])


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        ("tol", {}, "Did you mean 'tool'"),
        ("time:days", {}, "Did you mean 'day'"),
        ("tool:bins", {}, "cannot be grouped by 'bins'"),
        ("tool", {"keep": {"station": ["etsh"]}}, "Did you mean 'etch'"),
        ("tool", {"where": "bore > 99"}, "No unit is left"),
        ("tool", {"across": "tool"}, "is in the rows"),
        ("tool", {"across": "lot"}, "80 columns"),
        ("tool", {"measures": ["station"]}, "does not hold numbers"),
        ("bore:value", {}, "the limit is 1,000"),
    ],
)
def test_what_cannot_be_shown_is_explained(table, monkeypatch, rows, settings, message):
    monkeypatch.setattr(query, "MAX_CELLS", 1_000)
    with pytest.raises(InputError, match=message):
        run(table, rows, **settings)


def test_the_template_runs_and_the_result_can_be_stored(table, tmp_path):
    table.frame.write_csv(tmp_path / "line.csv")
    inputs = {"dataset": str(tmp_path / "line.csv"), "target": "grade", "rows": ["station", "tool"]}
    result = run_workflow(load("cube"), inputs | {"measures": "bore", "quantiles": "0.5"}).results["cube"]
    assert result.measures == ["Mean of bore", "SD of bore", "P50 of bore"]
    assert units(result) == units(run(table, "station", "tool"))
    store = ArtifactStore(tmp_path / "store")
    assert store.load(store.save(result), Cube) == result
