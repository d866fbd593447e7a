import pytest

from tests.workers.shaping.support import cells, graded, minutes, said, step, table
from yieldminer_algorithms.errors import InputError

IDS = [f"U{number:03}" for number in range(40)]


def retested(**more):
    """Ten of forty units fail, and are tested again; five then pass. The file has the retests first."""
    return table(
        serial=IDS[:10] + IDS,
        tested=minutes(*range(100, 110), *range(40)),
        grade=["OK"] * 5 + ["SCRAP"] * 15 + ["OK"] * 30,
        **more,
    )


@pytest.mark.parametrize(("node", "setting"), [("unit_table", "retests"), ("resolve_retests", "keep")])
def test_first_pass_and_final_yield_are_told_apart(node, setting):
    for settings, scrap in (({}, 10), ({setting: "final"}, 5)):
        result = step(node, retested(), target="grade", **settings)
        assert sorted(cells(result)["serial"]) == IDS
        assert cells(result)["grade"].count("SCRAP") == scrap
        assert "First-pass yield is 75.0% and final yield 87.5%" in said(result)
    assert "First-pass yield is 25.0%" in said(step(node, retested(), target="grade", bad=["OK"]))


def test_the_attempt_number_orders_tests_and_is_no_parameter():
    result = step("unit_table", retested(attempt=[1] * 10 + [2] * 10 + [1] * 30), target="grade")
    assert cells(result)["grade"].count("SCRAP") == 5
    assert result.columns["attempt"].set_aside == "leak"


def test_named_columns_settle_retests():
    tests = table(box=["a", "a", "b"], n=[2, 1, 1], x=[1, 2, 3])
    assert cells(step("resolve_retests", tests, unit=["box"]))["x"] == [1, 3]
    assert cells(step("resolve_retests", tests, unit=["box"], order="n"))["x"] == [2, 3]
    with pytest.raises(InputError, match="no column is named as a unit id"):
        step("resolve_retests", tests)


def test_rows_that_share_an_id_but_are_not_retests_all_count():
    grades = ["OK", "OK", "OK", "SCRAP"] * 20
    screws = table(workpiece_id=sorted(IDS * 2), location=["left", "right"] * 40, grade=grades)
    wafers = table(lot=sorted("ABCDEFGH" * 10), wafer=list(range(10)) * 8, grade=grades)
    kinds = table(part=["bolt", "nut"] * 40, grade=grades)
    unread = table(serial=IDS + ["NOREAD"] * 40, grade=grades)
    for units in (screws, wafers, kinds, unread):
        assert step("unit_table", units, target="grade").frame.equals(units.frame)


def test_grades_are_joined_by_id_and_not_by_row_number():
    units = table(index=range(40), panel_id=IDS, x=range(40))
    grades = table(index=range(39), SN=IDS[:0:-1], grade=[f"g{number}" for number in range(39, 0, -1)])
    result = step("unit_table", units, grades, target="grade")
    assert cells(result)["grade"] == [None, *(f"g{number}" for number in range(1, 40))]


def test_retests_in_the_grades_and_grades_per_lot():
    result = step("unit_table", table(serial=IDS, x=range(40)), retested(), target="grade")
    assert cells(result)["grade"] == ["SCRAP"] * 10 + ["OK"] * 30
    units = table(serial=IDS, lot=["A", "B"] * 20)
    assert cells(step("unit_table", units, table(lot=["B", "A"], grade=[1, 2]), target="grade"))["grade"] == [2, 1] * 20


def test_grades_of_other_units_are_refused():
    with pytest.raises(InputError, match="No row matches"):
        step("unit_table", table(unit=IDS), table(unit=["Z1", "Z2"], grade=["OK", "NOK"]), target="grade")


def test_a_catalogue_describes_parameters_and_yields_deviations():
    units = table(Temp=[218.0, 223.0], flow=[1.0, 5.0], aim=[2.0, 2.0])
    catalogue = table(
        tag=["temp", "flow", "gone"],
        station=["oven", "pump", "x"],
        order=[2, 1, 3],
        unit=["°C", None, None],
        setpoint=["220", "aim", None],
        USL=[230, None, None],
        adjustable=["yes", "no", None],
    )
    result = step("attach_catalogue", units, catalogue)
    temp = result.columns["Temp"]
    assert (temp.station, temp.station_order, temp.unit, temp.set_point) == ("oven", 2, "°C", 220)
    assert (temp.upper_limit, temp.adjustable, result.columns["flow"].adjustable) == (230, True, False)
    assert (cells(result)["Temp deviation"], cells(result)["flow deviation"]) == ([2, 3], [1, 3])
    assert "not in the table: gone" in said(result)
    assert cells(step("attach_catalogue", units, catalogue, deviation="signed"))["Temp deviation"] == [-2, 3]
    assert step("attach_catalogue", units, catalogue, deviation="none").frame.equals(units.frame)
    assert step("attach_catalogue", units, catalogue, key="setpoint").columns["aim"].station == "pump"
    assert "Temp deviation" not in step("unit_table", units, None, catalogue, target="Temp").columns


@pytest.mark.parametrize(
    ("catalogue", "message"),
    [
        ({"name": ["x"], "lsl": ["low"]}, "'lsl' for 'x' is 'low'"),
        ({"name": ["x"], "lsl": [5], "usl": [1]}, "above its upper limit"),
        ({"name": ["x", "x"], "unit": ["mm", "m"]}, "two values"),
        ({"name": ["y"], "unit": ["mm"]}, "names no column"),
        ({"name": ["x"], "colour": ["red"]}, "describes nothing"),
    ],
)
def test_a_faulty_catalogue_is_refused(catalogue, message):
    with pytest.raises(InputError, match=message):
        step("attach_catalogue", graded(x=range(40)), table(**catalogue))
