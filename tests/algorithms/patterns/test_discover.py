from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from tests.datasets import make_dataset
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.patterns.associations import AssociationOptions, find_associations
from yieldminer_algorithms.patterns.counting import evidence
from yieldminer_algorithms.patterns.discover import Options, find_patterns
from yieldminer_algorithms.patterns.result import prune
from yieldminer_algorithms.patterns.scouting import scout

NAMES = ["heat", "flow", "tool", "speed", "gap", "twin", "idle"]
CAUSES = [["flow", "heat"], ["gap"], ["speed", "tool"]]


@cache
def line(blocks=1, order=tuple(range(7))):
    """Scrap comes from a pair, from two tools at either end of a setting, and from a missing reading."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4_000, 7))
    X[:, 2], X[:, 5] = rng.integers(6, size=4_000), X[:, 0] + rng.normal(0, 0.5, 4_000)
    X[rng.random(4_000) < 0.03, 4] = np.nan
    causes = (X[:, 0] > 0.67) & (X[:, 1] < -0.67) | np.isin(X[:, 2], [1, 4]) & (abs(X[:, 3]) > 1.53) | np.isnan(X[:, 4])
    y, names = rng.random(4_000) < np.where(causes, 0.7, 0.03), [NAMES[column] for column in order]
    levels = {order.index(2): tuple("ABCDEF")}
    return make_dataset(X[:, order], y, names=names, levels=levels, lots=np.arange(4_000) // 20, blocks=blocks)


def named(found):
    return sorted(sorted(pattern.rule.parameters) for pattern in found.patterns)


def test_each_cause_is_listed_once_with_its_true_counts():
    found, is_bad = find_patterns(line(), Options()), line().units.outcome.is_bad
    assert named(found) == CAUSES
    text = " ".join(str(pattern.rule) for pattern in found.patterns)
    assert all(words in text for words in ("tool is B or E", "speed is outside", "gap is missing"))
    for pattern in found.patterns:
        met = pattern.rule.covers(line())
        assert (pattern.units, pattern.bad, pattern.later.units) == (met.sum(), is_bad[met].sum(), met[2_800:].sum())
        assert pattern.rate_outside == pytest.approx(is_bad[~met].mean())


@pytest.mark.parametrize("method", ["best", "frequent", "smp"])
def test_neither_blocks_nor_column_order_matter(method):
    options = Options(method)
    assert find_patterns(line(7, (6, 2, 0, 5, 1, 4, 3)), options) == find_patterns(line(), options)


def test_pruning_afterwards_leaves_the_causes():
    found = find_patterns(line(), Options(k=3_000, prune=False, max_length=2))
    assert sum(pattern.redundant is not None for pattern in found.patterns) > 500
    assert named(prune(found)) == CAUSES
    assert all(pattern.space for pattern in prune(found).patterns)
    assert len(prune(found, k=1).patterns) == 1
    assert not prune(found, min_lift=50).patterns


def test_frequent_means_frequent_in_scrap_and_not_in_good_units():
    found = find_patterns(line(), Options("frequent", k=100, prune=False, support=0.35))
    assert found.patterns
    for pattern in found.patterns:
        assert pattern.bad / found.bad >= 0.35 > (pattern.units - pattern.bad) / (found.units - found.bad)


@pytest.mark.parametrize("method", ["frequent", "smp"])
def test_a_support_of_exactly_the_minimum_is_kept(method):
    X, y = np.tile(np.arange(50)[:, None] < 7, 2), np.arange(50) < 25
    found = find_patterns(make_dataset(X, y), Options(method, prune=False, support=0.28))
    assert ["p0000", "p0001"] in named(found)


def test_a_search_that_is_cut_short_says_so():
    assert find_patterns(line(), Options(effort=1e-3)).complete_length == 2
    assert find_patterns(line(), Options()).complete_length == 3


@pytest.mark.soak
def test_thousands_of_items_at_a_support_of_one_row_give_the_best_few():
    rng = np.random.default_rng(0)
    X = rng.random((17_000, 1_600)) < 0.1
    y = rng.random(17_000) < np.where(X[:, 7] & X[:, 900], 0.9, 0.1)
    found = find_patterns(make_dataset(X, y), Options(min_count=1))
    assert (named(found), found.complete_length) == ([["p0007", "p0900"]], 2)


def test_lots_that_share_their_fate_seldom_make_a_pattern_even_after_selection():
    listed = 0
    for seed in range(20):
        rng, lots = np.random.default_rng(seed), np.arange(2_000) // 25
        X = rng.normal(size=(80, 200))[lots] + rng.normal(size=(2_000, 200))
        y = rng.random(2_000) < rng.beta(1, 6, 80)[lots]
        best = np.argsort(-np.abs((y - y.mean()) @ X))[:6]
        listed += bool(find_patterns(make_dataset(X, y, lots=lots), Options(), best).patterns)
    assert listed <= 3


def test_a_numeric_target_is_mined_on_its_worst_fifth():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000, 3))
    found = find_patterns(make_dataset(X, rng.normal(size=1_000) - 5 * (X[:, 1] > 1.1), bad="low"), Options())
    assert (named(found), found.bad) == ([["p0001"]], 200)


@pytest.mark.parametrize("X", [np.full((40, 2), np.nan), np.ones((40, 2)), np.arange(80).reshape(40, 2)])
def test_nothing_to_search_gives_no_pattern(X):
    assert find_patterns(make_dataset(X, np.arange(40) % 13 == 0), Options()).patterns == []


@pytest.mark.parametrize("counts", [(9, 3, 20, 100), (5, 0, 5, 40), (30, 100, 40, 900)])
def test_evidence_is_the_g_statistic(counts):
    bad, good, all_bad, all_good = counts
    expected = chi2_contingency([[bad, good], [all_bad - bad, all_good - good]], False, "log-likelihood").statistic
    assert evidence(*counts) == pytest.approx(expected)
    assert evidence(all_bad - bad, all_good - good, all_bad, all_good) == 0


def test_scouting_finds_a_pair_with_no_effect_alone():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 150))
    y = rng.random(3_000) < np.where(X[:, 17] * X[:, 140] > 0, 0.4, 0.05)
    assert set(scout(make_dataset(X, y, blocks=3), y, rng.permutation(150))[:2]) == {17, 140}


def switches():
    rng = np.random.default_rng(0)
    X = 1.0 * (rng.random((200, 4)) < 0.5)
    X[:, 1] = np.where(rng.random(200) < 0.9, X[:, 0], X[:, 1])
    return X, make_dataset(X, np.zeros(200, bool), levels=dict.fromkeys(range(4), ("off", "on")), blocks=3)


def test_frequent_combinations_match_brute_force():
    X, dataset = switches()
    groups = [np.unique(X[:, s], axis=0, return_counts=True)[1] for n in (2, 3) for s in combinations(range(4), n)]
    expected = sorted((units for counts in groups for units in counts if units >= 24), reverse=True)
    found = find_associations(dataset, AssociationOptions(min_support=0.12))
    assert [a.units for a in found.listed] == [a.given.covers(dataset).sum() for a in found.listed] == expected


def test_association_rules_have_the_confidence_and_lift_that_they_state():
    _, dataset = switches()
    rules = find_associations(dataset, AssociationOptions("rules", max_length=2)).listed
    assert len(rules) == 4
    for rule in rules:
        given, then = rule.given.covers(dataset), rule.then.covers(dataset)
        assert (rule.confidence, rule.lift) == pytest.approx((then[given].mean(), then[given].mean() / then.mean()))


def test_seven_of_twenty_five_are_frequent_at_that_support():
    dataset = make_dataset(np.tile(np.arange(25)[:, None] < 7, 2), np.zeros(25, bool))
    options = AssociationOptions(min_support=0.28)
    assert [a.units for a in find_associations(dataset, options).listed] == [18, 7]
    assert find_associations(dataset, replace(options, find="rules", min_support=0.9)).listed == []


def test_too_many_frequent_combinations_are_refused():
    dataset = make_dataset(np.random.default_rng(0).normal(size=(300, 200)), np.zeros(300, bool))
    with pytest.raises(InputError, match="raise min_support"):
        find_associations(dataset, AssociationOptions(min_support=0.01))
