import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets import make_dataset
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.knowledge.finding import Claim, Finding
from yieldminer_algorithms.knowledge.matching import distance, has_grown, shape_of
from yieldminer_algorithms.knowledge.measuring import carried_over, check_form, measure
from yieldminer_algorithms.rules import Condition, Rule
from yieldminer_algorithms.rules.rule import Period


def between(low, high=None, name="x"):
    return Condition(name, "within", low, high)


def on(*levels):
    return Condition("x", "levels", levels=levels)


def finding(*conditions, period=None, share=0.1, span=(990, 1010)):
    claim = Claim([Rule(conditions, period)])
    return Finding("cause", str(claim), claim.parameters, "", claim, share=share, ranges={"x": span} if span else {})


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (finding(between(1005)), finding(between(1007)), True),
        (finding(between(1005)), finding(between(1007), share=0.9), True),
        (finding(between(1005)), finding(between(995)), False),
        (finding(between(1005)), finding(between(None, 1005)), False),
        (finding(between(1005)), finding(between(1005, 1012)), True),
        (finding(between(1000, 1001)), finding(between(1002, 1003)), False),
        (finding(between(5), span=None), finding(between(6), share=0.05, span=None), True),
        (finding(between(5), span=None), finding(between(1), share=0.6, span=None), False),
        (finding(between(5), span=None), finding(between(None, 6), span=None), False),
        (finding(on("A")), finding(on("B")), False),
        (finding(on("A")), finding(on("A", "B")), True),
        (finding(on("A")), finding(Condition("x", "not_levels", levels=("A",))), False),
        (finding(on("A"), between(1, name="y")), finding(between(1.2, name="y"), on("A")), True),
        (finding(on("A"), period=Period(0, 9, "date")), finding(on("A"), period=Period(5, 20, "date")), True),
        (finding(on("A"), period=Period(0, 9, "date")), finding(on("A"), period=Period(15, 20, "date")), False),
    ],
)
def test_which_rules_are_the_same_finding(one, other, same):
    assert shape_of(one) == shape_of(other)
    assert (distance(one, other) <= 1, distance(other, one) <= 1) == (same, same)


@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(0.01, 1e4), st.floats(-1e4, 1e4))
def test_matching_does_not_depend_on_the_unit_of_measure(first, second, scale, offset):
    def apart(convert):
        return distance(*(finding(between(convert(cut)), span=(convert(-2), convert(2))) for cut in (first, second)))

    assert apart(lambda x: x * scale + offset) == pytest.approx(apart(float), abs=1e-6)


def test_kind_and_direction_keep_findings_apart():
    cause = finding(between(1))
    assert shape_of(replace(cause, kind="suspect")) == shape_of(cause) != shape_of(replace(cause, kind="pattern"))
    assert shape_of(replace(cause, claim=replace(cause.claim, raises=False))) != shape_of(cause)


def test_evidence_grows_by_strength_or_by_recurring():
    assert [has_grown(strength, 2, 4, 1) for strength in (None, 4.5, 5)] == [False, False, True]
    assert [has_grown(None, datasets, None, 3) for datasets in (6, 7)] == [False, True]


def lots_apart(seed, risk):
    """A setting that is fixed per lot, on lots that differ in scrap."""
    rng, lots = np.random.default_rng(seed), np.arange(3000) // 30
    x = rng.normal(size=100)[lots]
    bad = rng.random(3000) < rng.beta(1, 9, 100)[lots] + risk * (x > 0.5)
    return make_dataset(x[:, None], bad, lots=lots, names=["x"]), x, bad


def test_a_rule_holds_where_it_is_true_and_seldom_elsewhere():
    claim = Claim([Rule((between(0.5),))], size=0.3)
    dataset, x, bad = lots_apart(0, 0.3)
    found = measure(dataset, claim)
    assert (found.verdict, found.units) == ("holds", (x >= 0.5).sum())
    assert (found.inside.value, found.outside) == pytest.approx((bad[x >= 0.5].mean(), bad[x < 0.5].mean()))
    assert measure(dataset, replace(claim, raises=False)).verdict == "fades"
    verdicts = [measure(lots_apart(seed, 0)[0], claim).verdict for seed in range(200)]
    assert verdicts.count("holds") <= 12
    assert verdicts.count("fades") >= 170


def test_thin_data_neither_confirms_nor_contradicts():
    dataset, x, _ = lots_apart(0, 0.8)
    assert measure(dataset, Claim([Rule((between(x.max()),))], size=0.8)).verdict == "unclear"
    assert measure(dataset, Claim([Rule((between(99),))])).verdict == "too few"
    few = make_dataset(np.arange(600.0)[:, None] % 100, np.arange(600) % 100 < 2, names=["x"])
    assert measure(few, Claim([Rule((between(99),))], size=0.2)).verdict == "unclear"


def test_a_period_is_carried_over_only_into_data_that_reaches_it():
    units = replace(lots_apart(0, 0)[0].units, clock_kind="date")
    periods = [Period(10, 20, "date"), Period(5000, 6000, "date"), Period(10, 20, "row")]
    claim = carried_over(Claim([Rule((between(0),), period) for period in periods]), units)
    assert [rule.period for rule in claim.rules] == [periods[0], None, None]


@pytest.mark.parametrize(
    "rule",
    [
        Rule(()),
        Rule((between(2, 1),)),
        Rule((between(math.nan),)),
        Rule((on(),)),
        Rule((on("A"),), Period(0, 1e30, "date")),
    ],
)
def test_a_senseless_rule_is_refused(rule):
    with pytest.raises(InputError):
        check_form([rule])
