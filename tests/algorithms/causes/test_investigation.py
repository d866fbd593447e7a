"""Small tables whose causes are known exactly."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets import make_dataset
from tests.lines import simulated
from yieldminer_algorithms.causes import suspects
from yieldminer_algorithms.causes.investigation import find_causes
from yieldminer_algorithms.causes.recipe import find_recipe
from yieldminer_algorithms.causes.search import Options

N = 4000
LOTS = np.arange(N) // 25


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def X(rng):
    return rng.normal(size=(N, 30))


def investigate(X, risk, rng, options=None, **more):
    return find_causes(make_dataset(X, rng.random(N) < 0.03 + risk, **{"lots": LOTS, **more}), options)


def named(found):
    return sorted(cause.parameters for cause in found.causes)


def test_a_threshold_is_stated_with_its_cut_and_its_saving(X, rng):
    (cause,) = investigate(X, 0.4 * (X[:, 3] > 1.37), rng).causes
    (condition,) = cause.rules[0].conditions
    assert (condition.parameter, condition.high) == ("p0003", None)
    assert condition.low == pytest.approx(1.37, abs=0.03)
    assert cause.units == (X[:, 3] >= condition.low).sum()
    assert cause.inside.low < 0.43 < cause.inside.high
    assert cause.saving.low < 0.4 * (X[:, 3] > 1.37).mean() < cause.saving.high
    assert cause.later.verdict == "holds"


def test_two_bad_sides_make_one_window(X, rng):
    (cause,) = investigate(X, 0.5 * ((X[:, 0] < -2.2) | (X[:, 0] > 1)), rng).causes
    (condition,) = cause.rules[0].conditions
    assert (condition.test, len(cause.rules)) == ("outside", 1)
    assert condition.bounds == pytest.approx((-2.2, 1), abs=0.1)


def test_two_bad_tools_make_one_cause(X, rng):
    X[:, 0] = rng.integers(12, size=N)
    found = investigate(X, 0.3 * np.isin(X[:, 0], [2, 7]), rng, levels={0: tuple("ABCDEFGHIJKL")})
    assert [cause.rule for cause in found.causes] == ["p0000 is C or H"]


def test_a_tool_that_was_bad_for_a_while_gets_its_dates(X, rng):
    X[:, 0] = rng.integers(4, size=N)
    during = (LOTS >= 50) & (LOTS < 80)
    (cause,) = investigate(X, 0.4 * ((X[:, 0] == 1) & during), rng, levels={0: tuple("ABCD")}).causes
    period = cause.rules[0].period
    assert cause.parameters == ["p0000"]
    assert (period.start, period.end) == pytest.approx((1250, 2000), abs=50)
    assert cause.later.verdict == "over"


def test_a_pair_with_no_effect_alone_is_one_cause(X, rng):
    assert named(investigate(X, 0.2 * (X[:, 4] * X[:, 9] > 0), rng)) == [["p0004", "p0009"]]


def test_causes_that_add_up_are_not_stated_as_a_pair(X, rng):
    assert named(investigate(X, 0.15 * (X[:, 0] > 0) + 0.15 * (X[:, 1] > 0), rng)) == [["p0000"], ["p0001"]]


def test_a_slope_is_one_cause_and_its_correlates_are_none(X, rng):
    X[:, 1:6] = 0.8 * X[:, :1] + 0.6 * X[:, 1:6]
    assert named(investigate(X, 0.9 / (1 + np.exp(2 - 1.5 * X[:, 0])), rng)) == [["p0000"]]


def test_a_cause_inside_a_broad_cause_is_found(X, rng):
    risk = 0.2 * (X[:, 0] > -1) + 0.4 * (X[:, 1] > 1.6)
    assert named(investigate(X, risk, rng)) == [["p0000"], ["p0001"]]


def test_near_copies_are_listed_under_one_cause(X, rng):
    X[:, 1:13] = X[:, :1] + 0.003 * X[:, 1:13]
    X[:, 13] = 0.7 * X[:, 0] + 0.7 * X[:, 13]
    (cause,) = investigate(X, 0.3 * (X[:, 0] > 1.3), rng).causes
    assert sorted([*cause.parameters, *cause.stand_ins[cause.parameters[0]]]) == [f"p{c:04}" for c in range(13)]


def test_a_parameter_that_drifts_with_scrap_is_only_a_suspect(X, rng):
    X[:, 0] = 0.3 * X[:, 0] + LOTS / 40
    found = investigate(X, 0.2 * (LOTS / 160) ** 2, rng)
    assert not found.causes
    assert (found.suspects[0].parameters, found.suspects[0].doubt) == (["p0000"], suspects.DRIFT)


def test_one_change_of_setting_is_not_proof(X, rng):
    X[:, 0] = LOTS >= 90
    found = investigate(X, 0.2 * (LOTS >= 90), rng)
    assert not found.causes
    assert found.suspects[0].parameters == ["p0000"]


def test_one_burst_is_not_proof(X, rng):
    burst = (np.arange(N) >= 1005) & (np.arange(N) < 1020)
    X[burst, 0] += 8
    assert not investigate(X, 0.97 * burst, rng).causes


def test_a_climb_within_each_lot_is_not_blamed_on_a_parameter_that_climbs_too(X, rng):
    place = np.arange(N) % 25 / 25
    X[:, 0] += 5 * place
    assert not investigate(X, 0.25 * place, rng).causes


def test_a_product_is_not_blamed_on_its_settings(X, rng):
    product = rng.random(N) < 0.3
    X[:, 0] += 3 * product
    assert named(investigate(X, 0.2 * product, rng)) == [["p0000"]]
    assert not investigate(X, 0.2 * product, rng, product=product).causes


def test_a_gap_that_follows_from_scrapping_is_a_suspect(X, rng):
    stopped = rng.random(N) < 0.01
    X[stopped, 5] = np.nan
    found = investigate(X, 1.0 * stopped, rng)
    assert not found.causes
    assert found.suspects[0].doubt == suspects.UNMEASURED


def test_a_cause_that_stopped_acting_is_said_not_to_hold(X, rng):
    (cause,) = investigate(X, 0.4 * ((X[:, 0] > 1) & (LOTS < 100)), rng).causes
    assert cause.later.verdict == "fades"


@pytest.mark.parametrize(
    ("bad", "expected"), [("high", {("p0000", True)}), ("low", {("p0001", False)}), ("either", None)]
)
def test_a_measurement_has_a_bad_direction(X, rng, bad, expected):
    y = rng.standard_t(3, N) + 1.5 * (X[:, 0] > 1.3) - 1.5 * (X[:, 1] > 1.3)
    found = find_causes(make_dataset(X, y, lots=LOTS, bad=bad))
    narrow = {(cause.parameters[0], cause.raises) for cause in found.causes if cause.units < N / 2}
    assert narrow == (expected or {("p0000", True), ("p0001", False)})
    assert named(found) == [["p0000"], ["p0001"]]


def test_a_cause_of_one_defect_is_found_under_that_code():
    line, dataset = simulated(parameters=100, causes=("threshold",), risk=0.3, defect_codes=True, seed=1)
    rng, units = np.random.default_rng(0), dataset.units
    # Plenty of unrelated scrap hides the cause in the total.
    noise = (rng.random(len(units)) < 0.45) & ~units.outcome.is_bad
    codes = np.where(noise, units.defect.names.index("warp"), units.defect.codes)
    outcome = replace(units.outcome, values=units.outcome.values + noise)
    noisy = replace(dataset, units=replace(units, outcome=outcome, defect=replace(units.defect, codes=codes)))
    (cause,) = find_causes(noisy).causes
    assert (cause.parameters, cause.defect) == (line.causes[0].parameters, "crack")
    assert not find_causes(replace(noisy, units=replace(noisy.units, defect=None))).causes


def test_settings_change_the_result(X, rng):
    dataset = make_dataset(X, rng.random(N) < 0.03 + 0.5 * ((X[:, 0] > 1) & (X[:, 1] > 1)), lots=LOTS)
    assert named(find_causes(dataset)) == [["p0000", "p0001"]]
    assert all(len(names) == 1 for names in named(find_causes(dataset, Options(max_conditions=1))))
    assert not find_causes(dataset, Options(alpha=1e-200)).causes


def test_blocks_and_column_order_do_not_matter(X, rng):
    y = rng.random(N) < 0.03 + 0.5 * ((X[:, 0] > 1) & (X[:, 1] > 1)) + 0.2 * (X[:, 2] < -1.5)
    names, order = [f"p{column}" for column in range(30)], rng.permutation(30)
    one = find_causes(make_dataset(X, y, names=names))
    assert len(one.causes) == 2
    assert find_causes(make_dataset(X, y, names=names, blocks=7)) == one
    shuffled = find_causes(make_dataset(X[:, order], y, names=[names[column] for column in order]))
    assert [cause.rule for cause in shuffled.causes] == [cause.rule for cause in one.causes]


@given(st.integers(0, 10_000), st.integers(15, 400), st.integers(1, 60), st.booleans(), st.sampled_from([0, 0.3, 0.9]))
def test_any_small_table_gets_a_coherent_answer(seed, rows, lot_size, numeric, gaps):
    rng = np.random.default_rng(seed)
    X, lots = np.round(rng.normal(size=(rows, 6)) * rng.choice([0.2, 1, 100], 6)), np.arange(rows) // lot_size
    X[:, 0], X[:, 1] = rng.integers(3, size=rows), rng.normal(size=rows)[lots]
    y = np.round(rng.choice([0, 1, 5]) * (X[:, rng.integers(6)] > 0) + rng.normal(size=rows), 1)
    X[rng.random(X.shape) < gaps] = np.nan
    y = y if numeric else np.argsort(np.argsort(-y)) < max(5, rows * rng.uniform(0, 0.6))
    dataset = make_dataset(X, y, lots=lots if seed % 2 else None, levels={0: tuple("ABC")}, bad="either")
    found = find_causes(dataset)
    for cause in found.causes + found.suspects:
        assert cause.units == np.any([rule.covers(dataset) for rule in cause.rules], axis=0).sum()
    assert all(cause.p_adjusted <= 0.05 for cause in found.causes)
    assert 0 <= find_recipe(dataset, found).met_by <= 1
