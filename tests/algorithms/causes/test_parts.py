import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from tests.datasets import make_dataset
from tests.lines import simulated, table_of
from yieldminer_algorithms.causes.baseline import Baseline
from yieldminer_algorithms.causes.budget import FAMILIES
from yieldminer_algorithms.causes.drift import DriftModel
from yieldminer_algorithms.causes.ladders import Ladder, Term
from yieldminer_algorithms.causes.question import questions
from yieldminer_algorithms.causes.screen import Beam, Screen
from yieldminer_algorithms.data import Parameter
from yieldminer_algorithms.data.lots import with_lots
from yieldminer_algorithms.intervals import effect, mean_of
from yieldminer_algorithms.simulation import Plan, simulate


def readings(seed, decimals):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(400) < 0.05, np.nan, np.round(rng.lognormal(size=400), decimals))


def test_the_budget_is_spent_once():
    assert sum(share for family in FAMILIES.values() for share in family.values()) == pytest.approx(1)
    for kind, decimals in (("number", 0), ("number", 3), ("period", 3)):
        assert np.exp(-Ladder.of(0, kind, readings(0, decimals))._ranges[1]).sum() == pytest.approx(1)


@given(st.integers(0, 1_000), st.integers(0, 4), st.data())
def test_a_stated_condition_covers_exactly_the_units_that_were_tested(seed, decimals, data):
    values = readings(seed, decimals)
    ladder = Ladder.of(0, "number", values)
    masks = ladder._ranges[0]
    term = Term(ladder, masks[data.draw(st.integers(0, len(masks) - 1))] > 0, 0)
    assert (term.condition(Parameter("x")).holds(values, Parameter("x")) == term.cover).all()


def test_the_screen_scores_rules_as_a_g_test_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 5))
    dataset = make_dataset(X, rng.random(900) < 0.1 + 0.3 * (X[:, 2] > 1))
    screen, bad = Screen(dataset), dataset.units.outcome.is_bad
    gains = Beam(screen, Baseline(questions(dataset.units)[0][0], np.zeros(900, dtype=int)))._gains
    for item in range(len(screen.items)):
        column = screen.items.column[item]
        cover = screen.items.condition(item, dataset.parameters).holds(X[:, column], dataset.parameters[column])
        table = stats.contingency.crosstab(cover, bad).count
        g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert abs(gains[item]) == pytest.approx(g / 2, abs=1e-6)
    assert screen.items.column[np.argmax(gains)] == 2


def test_two_independent_drifts_are_not_related():
    rng = np.random.default_rng(0)
    walks = np.cumsum(rng.normal(size=(1000, 2, 150)), axis=2) / 4 + rng.normal(size=(1000, 2, 150)) * [[1], [0.1]]
    aware = [DriftModel(series, np.empty((0, 150))).z(term) for series, term in walks]
    blind = [stats.pearsonr(*pair).pvalue for pair in walks]
    assert np.mean(np.array(blind) < 0.05) > 0.5
    assert np.mean(np.abs(aware) > 1.96) <= 0.07


def test_without_drift_the_lot_test_is_least_squares():
    rng = np.random.default_rng(3)
    term = (rng.random(300) < 0.3) * 1.0
    series = 0.6 * term + rng.normal(size=300)
    reference = stats.norm.isf(stats.linregress(term, series, alternative="greater").pvalue)
    assert DriftModel(series, np.empty((0, 300))).z(term) == pytest.approx(reference, rel=0.08)


def test_effects_match_clustered_least_squares():
    rng = np.random.default_rng(0)
    lots = np.repeat(np.arange(80), 20)
    cover, other = rng.random(80)[lots] + rng.random(1600) > 1.3, rng.random(1600) < 0.3
    values = 2 * cover + other + rng.normal(size=80)[lots] + rng.normal(size=1600)
    design = np.column_stack([cover, other, np.eye(4)[lots // 20]])
    fit = sm.OLS(values, design).fit(cov_type="cluster", cov_kwds={"groups": lots}, use_t=True)
    found = effect(values, cover, [other], lots // 20, lots)
    assert [found.low, found.high] == pytest.approx(fit.conf_int()[0], abs=0.002)


def test_rate_intervals_cover_the_truth_although_lots_differ():
    rng, lots = np.random.default_rng(0), np.repeat(np.arange(60), 25)
    estimates = [mean_of((rng.random(1500) < rng.beta(1, 9, 60)[lots]) * 1.0, lots) for _ in range(400)]
    assert 0.92 <= np.mean([estimate.low <= 0.1 <= estimate.high for estimate in estimates]) <= 0.98


def test_lots_are_found_from_the_parameters():
    line, dataset = simulated(units=2000, parameters=400, uneven_lots=True, without_lots=True)
    found = np.flatnonzero(np.diff(with_lots(dataset).units.lot))
    true = np.flatnonzero(np.diff(line.table["lot"].rank("dense").to_numpy()))
    assert np.isin(true, found).mean() > 0.95
    assert np.isin(found, true).mean() > 0.95


def test_shuffled_lots_are_found_from_a_value_that_each_one_shares():
    line = simulate(Plan(3000, 300))
    frame = line.table.sample(fraction=1, shuffle=True, seed=0)
    units = with_lots(table_of(frame.drop("lot", "time")).dataset).units
    assert adjusted_rand_score(frame["lot"].to_list(), units.lot) > 0.8


def test_no_lots_are_found_in_independent_units():
    rng = np.random.default_rng(0)
    X = np.round(rng.normal(size=(2000, 300)) * 5)
    X[:, 1:5] = np.column_stack([X[:, 0] * 1.8, X[:, 0] > 2, X[:, 0] ** 2, np.abs(X[:, 0])])
    assert not with_lots(make_dataset(X, rng.random(2000) < 0.1)).units.lots_inferred
