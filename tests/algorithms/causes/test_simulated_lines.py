"""A small version of the benchmark in docs/benchmarks.md, on other seeds."""

import pytest

from tests.lines import scored, simulated
from yieldminer_algorithms.causes.investigation import find_causes
from yieldminer_algorithms.causes.search import Options, Search
from yieldminer_algorithms.simulation import KINDS, SIX

HARD = {"uneven_lots": True, "drift_in_lots": True, "products": 3}


@pytest.mark.parametrize(("risk", "least"), [(1, 0.9), (0.6, 0.7)])
def test_the_six_causes_are_found_as_exact_rules(risk, least):
    lines = [simulated(parameters=400, seed=seed, risk=risk) for seed in range(500, 510)]
    scores = [scored(line, find_causes(dataset).causes) for line, dataset in lines]
    found, false = (sum(len(score[part]) for score in scores) for part in (0, 1))
    assert found >= least * 60
    assert false <= 0.05 * (found + false)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - SIX))
@pytest.mark.parametrize("without_lots", [False, True])
def test_each_other_kind_is_found(kind, without_lots):
    line, dataset = simulated(parameters=300, seed=600, causes=(kind,), without_lots=without_lots, **HARD)
    assert scored(line, find_causes(dataset).causes)[0] == {kind}


def alarms(seeds, **plan):
    datasets = (simulated(seed=seed, causes=(), **plan)[1] for seed in seeds)
    return sum(bool(Search.of(dataset).run(Options()).established) for dataset in datasets)


@pytest.mark.parametrize("without_lots", [False, True])
def test_lines_with_no_cause_seldom_get_one(without_lots):
    assert alarms(range(700, 740), units=3000, parameters=200, without_lots=without_lots, **HARD) <= 4


@pytest.mark.soak
@pytest.mark.parametrize("without_lots", [False, True])
@pytest.mark.parametrize("plan", [{}, {"drift": "steps"}, {"drift": "wave", **HARD}, {"numeric": True, **HARD}])
def test_the_chance_of_a_false_cause_is_held(plan, without_lots):
    assert alarms(range(2000, 2400), parameters=600, without_lots=without_lots, **plan) <= 28
