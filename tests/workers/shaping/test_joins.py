import duckdb
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.workers.shaping.support import cells, graded, minutes, said, step, table
from yieldminer_algorithms.errors import InputError

keys = st.lists(st.none() | st.integers(1, 6), min_size=1, max_size=15)


@given(keys, keys, st.sampled_from(["keep", "drop"]))
def test_a_key_join_and_its_counts_agree_with_sql(left, right, unmatched):
    assume(set(left) & set(right) - {None})
    ours, theirs = table(k=left, a=range(len(left))), table(k=right, b=range(len(right)))
    with duckdb.connect() as database:
        database.register("ours", ours.frame)
        database.register("theirs", theirs.frame)
        kind = "left" if unmatched == "keep" else "inner"
        expected = database.sql(f"select ours.k, a, b from ours {kind} join theirs using (k) order by a, b").fetchall()
    joined = step("join_by_key", ours, theirs, on=["k"], unmatched=unmatched, multiply=True)
    assert joined.frame.rows() == expected
    hits = [right.count(key) if key else 0 for key in left]
    assert f"{len(left) - hits.count(0)} of {len(left)} row" in said(joined)
    assert f" {hits.count(0) if unmatched == 'drop' else 0} lost, {sum(h > 1 for h in hits)} multiplied" in said(joined)


def test_multiplying_rows_is_refused_with_an_example():
    with pytest.raises(InputError, match=r"multiply 1 row: 'b' is in 2 rows"):
        step("join_by_key", table(k=["a", "b"]), table(k=["b", "b", "z", "z"], x=range(4)), on=["k"])


def test_a_join_past_the_size_limit_is_refused_before_it_is_made():
    side = table(k=["a"] * 100_000, x=range(100_000))
    with pytest.raises(InputError, match="past the limit"):
        step("join_by_key", side, side, on=["k"], multiply=True)


def test_keys_that_never_match_are_refused():
    with pytest.raises(InputError, match=r"No row matches: 'k' is like 'A1'.*'B1'"):
        step("join_by_key", table(k=["A1"]), table(k=["B1"], x=[1]), on=["k"])


@pytest.mark.parametrize("theirs", [[417, 12], [417.0, 12.0], ["417 ", "12"], ["00417", "00012"]])
def test_ids_match_however_a_spreadsheet_saved_them(theirs):
    joined = step("join_by_key", table(id=["00012", "00417"]), table(sn=theirs, x=[1, 2]), on=["id"], other_on=["sn"])
    assert cells(joined) == {"id": ["00012", "00417"], "x": [2, 1]}


def test_ids_that_differ_only_in_zeros_stay_apart():
    joined = step("join_by_key", table(id=["07", "7", "8"]), table(id=["7", "008"], x=[1, 2]), on=["id"])
    assert cells(joined)["x"] == [None, 1, None]


def test_stand_ins_for_a_missing_id_match_nothing():
    ids = ["1", "unrecorded", "NOREAD", ""]
    assert cells(step("join_by_key", table(id=ids), table(id=ids, x=range(4)), on=["id"]))["x"] == [0, None, None, None]


def test_a_key_of_two_columns_and_names_that_clash():
    ours, theirs = table(lot=["a", "b"], no=[1, 1], x=[0, 0]), table(lot=["b", "a"], no=[1, 1], x=[5, 6], y=[7, 8])
    assert cells(step("join_by_key", ours, theirs, on=["lot", "no"]))["other x"] == [6, 5]
    assert list(step("join_by_key", ours, theirs, on=["lot", "no"], prefix="oven").columns)[3:] == ["oven x", "oven y"]


def test_parents_name_their_parts():
    assemblies = table(id=["A", "B"], front_id=["p1", "p3"], rearID=["p2", "gone"])
    panels = table(panel=["p1", "p2", "p3"], gap=[1.0, 2.0, 3.0])
    settings = {"on": ["front_id", "rearID"], "parts_on": "panel"}
    joined = step("join_parts", assemblies, panels, **settings)
    assert joined.frame.select("front gap", "rear gap").rows() == [(1, 2), (3, None)]
    assert "'rearID': 1 of 2 rows matched" in said(joined)
    assert cells(step("join_parts", assemblies, panels, **settings, unmatched="drop"))["id"] == ["A"]


def test_parts_name_their_parent_and_position():
    panels = table(parent=["A", "A", "B", "B"], side=["rear", "front", "front", "front"], gap=[2, 1, 3, 4])
    settings = {"on": ["id"], "parts_on": "parent", "position": "side"}
    with pytest.raises(InputError, match="multiply 1 row: 'B'"):
        step("join_parts", table(id=["A", "B"]), panels, **settings)
    joined = step("join_parts", table(id=["A", "B"]), panels, **settings, multiply=True)
    assert cells(joined) == {"id": ["A", "B", "B"], "front gap": [1, 3, 4], "rear gap": [2, None, None]}


def test_a_batch_goes_into_many_units_and_its_grade_is_only_a_parameter():
    batches = graded(name=[f"b{number}" for number in range(40)])
    joined = step("join_parts", table(resin=["b0", "b1", "b0"]), batches, on=["resin"], parts_on="name")
    assert cells(joined)["resin grade"] == ["SCRAP", "OK", "SCRAP"]
    assert (joined.columns["resin grade"].role, joined.bad) == ("parameter", ())


records = st.tuples(st.sampled_from("AB"), st.integers(0, 60))
units = st.lists(st.tuples(st.sampled_from("ABC"), st.none() | st.integers(0, 60), st.integers(0, 9)), min_size=1)


@given(
    units,
    st.lists(records, min_size=1, unique=True),
    st.sampled_from(["backward", "forward", "nearest"]),
    st.booleans(),
)
def test_a_time_join_agrees_with_a_scan(units, readings, direction, spans):
    def scan(room, start, length):
        if start is None:
            return None
        here = [at for place, at in readings if place == room]
        if spans and (inside := [at for at in here if start <= at <= start + length]):
            return sum(inside) / len(inside)
        low, high = start - 5 * (direction != "forward"), start + 5 * (direction != "backward")
        return min((at for at in here if low <= at <= high), key=lambda at: (abs(at - start), -at), default=None)

    expected = [scan(*unit) for unit in units]
    assume(any(value is not None for value in expected))
    rooms, starts, lengths = zip(*units, strict=True)
    ends = [None if start is None else start + length for start, length in zip(starts, lengths, strict=True)]
    places, times = zip(*readings, strict=True)
    joined = step(
        "join_by_time",
        table(room=rooms, start=minutes(*starts), end=minutes(*ends)),
        table(place=places, at=minutes(*times), humidity=times),
        time="start",
        other_time="at",
        on=["room"],
        other_on=["place"],
        tolerance=5,
        direction=direction,
        until="end" if spans else None,
    )
    assert cells(joined)["humidity"] == pytest.approx(expected)


def test_a_time_join_counts_and_refuses_like_any_other():
    ours, theirs = table(t=minutes(10, 50)), table(t=minutes(9, 9), rh=[40, 60])
    with pytest.raises(InputError, match="multiply 1 row: '2024-03-04 00:09"):
        step("join_by_time", ours, theirs, time="t", tolerance=2)
    joined = step("join_by_time", ours, theirs, time="t", tolerance=2, multiply=True, unmatched="drop", prefix="hall")
    assert cells(joined)["hall rh"] == [40, 60]
    assert "1 of 2 rows matched, 1 lost, 1 multiplied" in said(joined)


def test_a_numbered_clock_has_its_tolerance_in_its_own_unit():
    joined = step("join_by_time", table(t=[10, 14]), table(t=[8.5], x=["on"]), time="t", tolerance=2)
    assert cells(joined)["x"] == ["on", None]


@pytest.mark.parametrize(
    ("theirs", "settings", "message"),
    [
        (minutes(500), {}, "No row has a reading"),
        (pl.Series(dtype=pl.Datetime("us")), {}, "No row has a reading"),
        ([5], {}, "all hold dates, or all numbers"),
        (minutes(9), {"until": "end"}, "'end' is before 't' in row 1"),
    ],
)
def test_time_joins_that_cannot_be_right(theirs, settings, message):
    with pytest.raises(InputError, match=message):
        step("join_by_time", table(t=minutes(10), end=minutes(0)), table(t=theirs), time="t", tolerance=2, **settings)
