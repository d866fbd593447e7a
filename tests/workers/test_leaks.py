import numpy as np
import polars as pl
import pytest

from tests.lines import table_of
from yieldminer_workers.nodes.leaks import LeakSettings, leaks

N = 2000
rng = np.random.default_rng(0)
HEAT, NOISE, CHANCE = rng.normal(size=N), rng.normal(size=N), rng.random(N)
TOOL = rng.choice(list("ABCDEFGH"), N)
BAD = rng.random(N) < 0.02 + 0.97 * (HEAT > 1.6) + 0.9 * (TOOL == "C")


def set_aside(columns, target=None, keep=()):
    frame = pl.DataFrame({"heat": HEAT + 50, "tool": TOOL, **columns}, nan_to_null=True)
    if target is None:
        table = table_of(frame.with_columns(grade=np.where(BAD, "SCRAP", "GOOD")))
    else:
        table = table_of(frame.with_columns(thickness=target), "thickness", "high")
    table = leaks(table, LeakSettings(keep=list(keep)))
    found = {name for name, column in table.columns.items() if column.set_aside == "leak"}
    assert not found & set(table.dataset.names)
    return found


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", BAD * 7.5),
        ("x", np.where(BAD, rng.choice(["E1", "E2", "E3"], N), "none")),
        ("x", np.where(BAD, NOISE, np.nan)),
        ("x", np.where(BAD & (CHANCE < 0.3), NOISE, np.nan)),
        ("x", np.where(BAD, np.nan, NOISE)),
        ("x", BAD * np.exp(NOISE)),
        ("x", BAD + 0.05 * NOISE),
        ("x", (BAD ^ (CHANCE < 0.01)) * 1),
        ("rework_flag", np.where(BAD, CHANCE < 0.8, CHANCE < 0.03) * 1),
        ("Reworked", np.where(BAD & (CHANCE < 0.2), "yes", "no")),
    ],
)
def test_a_restated_outcome_is_set_aside_and_can_be_put_back(name, values):
    assert set_aside({name: values}) == {name}
    assert set_aside({name: values}, keep=[name]) == set()


def test_even_a_cause_that_explains_all_scrap_is_no_leak():
    assert set_aside({"pressure": np.where(BAD, 1 + np.abs(NOISE) / 3, 1 - np.abs(NOISE))}) == set()


def test_flags_that_together_spell_the_grade_are_leaks():
    kind = rng.integers(4, size=N)
    for members in (BAD, ~BAD):
        flags = {f"k{number}": (members & (kind == number)) * 1 for number in range(4)}
        assert set_aside(flags | {"night": (CHANCE < 0.5) * 1}) == set(flags)


def test_a_measurement_in_other_words_is_a_leak_but_its_cause_is_not():
    target = HEAT + 0.1 * NOISE + 8 * (TOOL == "C")
    columns = {
        "a": 100 - target,
        "b": np.exp(target),
        "c": np.where(target > 1, "thick", "thin"),
        "d": (TOOL == "C") * 1,
    }
    assert set_aside(columns, target) == {"a", "b", "c"}


def test_a_machines_error_code_stays_a_parameter():
    frame = pl.DataFrame({"error_code": rng.choice(["E0", "E1", "E2"], N), "grade": np.where(BAD, "SCRAP", "GOOD")})
    frame = frame.with_columns(defect=np.where(BAD, rng.choice(["void", "crack"], N), "none"))
    table = table_of(frame)
    assert (table.columns["error_code"].role, table.with_role("defect")) == ("parameter", "defect")
