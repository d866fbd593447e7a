from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from yieldminer_algorithms.comparison import Comparison
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.nodes.comparison import CompareSettings, compare
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.comparison import show_comparison
from yieldminer_workers.views.parts import Chart, Grid
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.runner import run_workflow

LATER = 'time >= "2024-01-26"'


@pytest.fixture(scope="module")
def frame():
    """From 26 January the oven is hotter and the product is another. Tool T3 varies more in pressure."""
    rng, row = np.random.default_rng(0), np.arange(1_200)
    tool = rng.choice(["T1", "T2", "T3"], 1_200)
    return pl.DataFrame(
        {
            "lot": [f"L{number}" for number in row // 20],
            "time": [datetime(2024, 1, 1) + timedelta(hours=hour) for hour in range(1_200)],
            "product": np.where(rng.random(1_200) < 0.2 + 0.3 * (row >= 600), "<b>big", "small"),
            "tool": tool,
            "oven": rng.normal(200, 1, 1_200) + 2 * (row >= 600),
            "pressure": rng.normal(size=1_200) * np.where(tool == "T3", 3, 1),
            "flow": rng.normal(size=1_200),
        }
    )


def run(frame, other=None, **settings):
    return compare(Table.of(frame), None if other is None else Table.of(other), CompareSettings(**settings))


def differing(result):
    return [found.parameter for found in result.differences if found.differs_in]


def test_periods_differ_in_settings_and_product_mix(frame):
    result = run(frame, b=LATER)
    assert differing(result) == ["oven", "product"]
    assert [(side.name, side.units, side.lots) for side in result.sides] == [("the rest", 600, 30), (LATER, 600, 30)]


def test_groups_leave_out_other_units_and_the_column_that_defines_them(frame):
    result = run(frame, a='tool == "T1"', b='tool == "T3"')
    assert differing(result) == ["pressure"]
    assert f"on neither side: {(frame['tool'] == 'T2').sum()} units" in result.notes[-1]


def test_a_unit_whose_side_cannot_be_told_is_on_neither(frame):
    gappy = frame.with_columns(pl.when(pl.col("flow") < 1).then("tool"))
    assert sum(side.units for side in run(gappy, a='tool == "T1"').sides) == gappy["tool"].count()


def test_two_tables_compare_like_two_periods(frame):
    result = run(frame[:600].with_columns(extra=pl.col("flow")), frame[600:])
    assert result.differences == run(frame, b=LATER).differences
    assert "Not compared, being in one table only: extra." in result.notes


def test_conditions_narrow_two_tables(frame):
    result = run(frame[:600], frame[600:], b='tool == "T3"')
    assert result.sides[1].units == (frame[600:]["tool"] == "T3").sum()
    assert "pressure" in differing(result)


def test_tables_with_no_lots_or_dates_keep_their_order_as_runs(frame):
    offsets = np.random.default_rng(1).normal(size=(48, 40)).repeat(25, axis=0)
    bare = pl.DataFrame(offsets + frame["flow"].to_numpy()[:, None])
    assert run(bare[:600], bare[600:]).established == 0


def test_settings_change_the_result(frame):
    assert differing(run(frame, b=LATER, by="spread")) == []
    assert len(run(frame, b=LATER, top=2).differences) == 2
    assert not run(frame, b=LATER, lot="none").lots_known
    shuffled = frame.drop("lot").sample(fraction=1, shuffle=True, seed=0)
    assert [run(shuffled, b=LATER, time=time).sides[0].lots for time in (None, "none")] == [24, 48]


def test_a_formula_ranks_the_parameters(frame):
    first = run(frame, b=LATER, formula="(mean_b - mean_a) / sd_a if p < 0.05 else 0").differences[0]
    before, after = frame["oven"][:600], frame["oven"][600:]
    assert (first.parameter, first.score) == ("oven", pytest.approx((after.mean() - before.mean()) / before.std()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Say what to compare"),
        ({"a": 'tool == "T9"'}, "No unit is on the side"),
        ({"a": "oven > 0"}, "side 'the rest'"),
        ({"a": "oven > 200", "b": "oven > 201"}, "share"),
        ({"b": "oven"}, "a condition is needed"),
        ({"a": "ovn > 1"}, "Did you mean 'oven'"),
        ({"b": LATER, "formula": "mean_c"}, "formula reads mean_a"),
        ({"b": LATER, "formula": "mean_a.__class__()"}, "no function"),
        ({"b": LATER, "formula": "distance", "by": "mean"}, "not by both"),
    ],
)
def test_what_cannot_be_compared_is_explained(frame, settings, message):
    with pytest.raises(InputError, match=message):
        run(frame, **settings)


def test_the_view_overlays_both_sides_and_keeps_text_as_text(frame):
    parts = show_comparison(run(frame, b=LATER))
    assert parts[0].text == "2 of 5 parameters differ between A and B: oven, product."
    assert next(part for part in parts if isinstance(part, Grid)).rows[0][:2] == ["oven", "mean, median"]
    oven, product, *_ = (part for part in parts if isinstance(part, Chart))
    assert ([trace["name"] for trace in oven.data], oven.layout["barmode"]) == (["A", "B"], "overlay")
    assert product.layout["xaxis"]["ticktext"] == ["&lt;b&gt;big", "small"]


def test_the_template_takes_one_file_or_two_and_the_result_can_be_stored(frame, tmp_path):
    for name, part in {"all": frame, "before": frame[:600], "after": frame[600:]}.items():
        part.write_csv(tmp_path / f"{name}.csv")
    one = {"dataset": str(tmp_path / "all.csv"), "b": LATER}
    two = {"dataset": str(tmp_path / "before.csv"), "other": str(tmp_path / "after.csv")}
    store = ArtifactStore(tmp_path / "store")
    for inputs in (one, two):
        result = run_workflow(load("compare"), inputs).results["compare"]
        assert differing(result) == ["oven", "product"]
        assert store.load(store.save(result), Comparison) == result
