import numpy as np
import polars as pl
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from tests.workers.shaping.support import cells, graded, minutes, said, step, table
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.table import Column

X = np.where(np.random.default_rng(0).random((40, 2)) < 0.2, np.nan, np.random.default_rng(1).gamma(2, size=(40, 2)))


def line(**more):
    gappy = {name: pl.Series(values, nan_to_null=True) for name, values in zip("xy", X.T, strict=True)}
    return graded(lot=[number // 8 for number in range(40)], **gappy, **more)


def test_a_filter_counts_what_it_leaves_out():
    rows = table(x=[1, None, 3], tool=["A", "A", "B"])
    kept = step("filter", rows, condition='x < 5 and tool == "A"')
    assert cells(kept)["x"] == [1]
    assert "Kept 1 of 3 rows" in said(kept)
    assert "1 lack a value" in said(kept)
    with pytest.raises(InputError, match="No row meets"):
        step("filter", rows, condition='tool == "a"')


def test_choosing_columns_keeps_the_roles():
    units = line(**{"Oven [1] temp": X[:, 0] > 1, "oven fan": X[:, 1] > 1})
    chosen = step("choose_columns", units, keep=["oven*", "x"], drop=["*fan"], rename={"x": "gap", "lot": "batch"})
    assert list(chosen.columns) == ["grade", "batch", "gap", "Oven [1] temp"]
    assert (chosen.with_role("lot"), chosen.bad) == ("batch", ("SCRAP",))
    assert step("choose_columns", units, drop=["grade"]).bad == ()
    for settings, message in [({"rename": {"x": "y"}}, "Two columns"), ({"keep": ["z*"]}, "No column is named")]:
        with pytest.raises(InputError, match=message):
            step("choose_columns", units, **settings)


def test_deriving_columns():
    rows = table(a=[6, 1, None], b=[3, 0, 1])
    ratio = step("derive", rows, name="r", formula="a / b", unit="mm/s")
    assert (cells(ratio)["r"], ratio.columns["r"].unit) == ([2, None, None], "mm/s")
    assert cells(step("derive", rows, name="big", formula="a > 2"))["big"] == ["yes", "no", None]
    assert cells(step("derive", rows, name="a", formula='"k"', overwrite=True)) == {"a": ["k"] * 3, "b": [3, 0, 1]}
    with pytest.raises(InputError, match="'a' already"):
        step("derive", rows, name="a", formula="1")


def test_a_column_made_from_the_target_is_a_leak_and_so_is_one_made_from_that():
    once = step("derive", line(), name="a", formula='x if grade == "OK" else y')
    twice = step("derive", once, name="b", formula="a + 1")
    assert [parameter.name for parameter in twice.dataset.parameters] == ["x", "y"]


@pytest.mark.parametrize("method", ["median", "mean"])
def test_imputing_agrees_with_scikit_learn(method):
    units, baseline = line(), table(x=X[:20, 0], y=X[:20, 1])
    baseline = baseline.changed(baseline.frame.fill_nan(None))
    for port, fitted in ((None, X), (baseline, X[:20])):
        filled = step("impute", units, port, method=method).frame.select("x", "y")
        np.testing.assert_allclose(filled, SimpleImputer(strategy=method).fit(fitted).transform(X))


def test_the_previous_value_is_the_one_before_in_time():
    rows = table(t=minutes(3, 0, 2, 1, None), x=[None, None, 5, 7, None], tool=["B", "A", None, "A", None])
    rows = rows.changed(None, {"t": Column("time", "time")})
    filled = cells(step("impute", rows, columns=["x"], method="previous", mark=True))
    assert (filled["x"], filled["x missing"]) == ([5, None, 5, 7, None], [1, 1, 0, 0, 1])
    assert cells(step("impute", rows, columns=["tool"]))["tool"] == [*"BAAAA"]


@pytest.mark.parametrize("node", ["impute", "standardise"])
def test_grades_and_lots_are_never_changed(node):
    with pytest.raises(InputError, match="'outcome' step first"):
        step(node, table(passed=[1, 0, None]))
    with pytest.raises(InputError, match="only parameters"):
        step(node, line(), columns=["lot"])
    assert step(node, line()).frame["lot"].equals(line().frame["lot"])


@pytest.mark.parametrize(
    ("method", "scaler"),
    [("standard", StandardScaler()), ("robust", RobustScaler(unit_variance=True)), ("range", MinMaxScaler())],
)
def test_standardising_agrees_with_scikit_learn(method, scaler):
    units = line()
    for port, fitted in ((None, X), (units.changed(units.frame.head(20)), X[:20])):
        count = np.isfinite(fitted).sum(axis=0)
        expected = scaler.fit(fitted).transform(X) * (np.sqrt(1 - 1 / count) if method == "standard" else 1)
        scaled = step("standardise", units, port, method=method)
        np.testing.assert_allclose(scaled.frame.select("x", "y"), expected, atol=1e-6)


def test_a_column_with_no_spread_is_left_alone():
    assert cells(step("standardise", table(x=[0.1] * 3, y=[1, 2, 3]), columns=["x"])) == {
        "x": [0.1] * 3,
        "y": [1, 2, 3],
    }


def test_stacking_matches_columns_by_name():
    tables = [table(id=[7], x=[1], gone=[None]), table(x=[2.5], id=["A8"], gone=[3], new=["n"])]
    stacked = step("stack", tables, source="from")
    assert cells(stacked) == {
        "id": ["7", "A8"],
        "x": [1, 2.5],
        "gone": [None, 3],
        "new": [None, "n"],
        "from": ["table 1", "table 2"],
    }


def test_a_column_in_two_units_of_measure_cannot_be_used_once_stacked():
    tables = [table(p=[1.0]).changed(None, {"p": Column("number", unit=unit)}) for unit in ("bar", "psi")]
    with pytest.raises(InputError, match="in bar in one table and in psi"):
        step("stack", tables).need("p")


@pytest.mark.parametrize("per", ["lot", "day"])
def test_aggregating_agrees_with_pandas(per):
    units = line(time=minutes(*range(39 * 300, -1, -300)), tool=[*"AAAB"] * 10)
    statistics = {"mean": "mean", "spread": "std", "min": "min", "max": "max", "sum": lambda x: x.sum(min_count=1)}
    result = step("aggregate", units, per=per, statistics=list(statistics))
    frame = units.frame.to_pandas().assign(day=lambda f: f.time.dt.floor("D"), ok=lambda f: f.grade == "OK")
    groups = frame.assign(b=frame.tool == "B").groupby(per)
    for ours, theirs in statistics.items():
        np.testing.assert_allclose(result.frame["x" if ours == "mean" else f"x {ours}"], groups.x.agg(theirs))
    np.testing.assert_allclose(result.frame["yield"], groups.ok.mean())
    np.testing.assert_allclose(result.frame["tool B share"], groups.b.mean())
    assert cells(result)["units"] == groups.size().tolist()
    dataset = result.dataset
    assert (dataset.units.outcome.name, dataset.units.outcome.bad) == ("yield", "low")
    assert not any(p.name.startswith(("lot", "grade", "units")) for p in dataset.parameters)


def test_aggregating_by_columns_keeps_what_a_group_shares():
    rows = table(box=["a", "b", "a", None], site=["N", "S", "N", "S"], x=[1, 2, 3, 4])
    result = step("aggregate", rows, by=["box"], statistics=["max"])
    assert cells(result) == {"box": ["a", "b"], "units": [2, 1], "site": ["N", "S"], "x max": [3, 2]}
    assert "no group: 1 row" in said(result)
    with pytest.raises(InputError, match="No column of dates"):
        step("aggregate", rows, per="day")
