from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules

from yieldminer_algorithms import mine_class_rules
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.patterns import search as searching
from yieldminer_algorithms.patterns.best import Best, SupMax, quality, sup_max
from yieldminer_algorithms.patterns.class_rules import bits_of
from yieldminer_algorithms.patterns.search import limits_of, search


@st.composite
def tables(draw):
    """Row counts on both sides of a word, and of the stretch after which counting may stop early."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, columns = draw(st.sampled_from([5, 63, 64, 65, 300, 7_000])), draw(st.sampled_from([1, 3, 8, 18]))
    items = rng.random((rows, columns)) < rng.choice([0, 0.1, 0.3, 0.5, 0.8, 1], columns)
    is_bad = rng.random(rows) < np.where(items[:, :2].all(axis=1), 0.8, draw(st.sampled_from([0.05, 0.5])))
    is_bad[:2] = True, False
    return items, is_bad


def every_set(items, is_bad, max_length):
    for length in range(1, max_length + 1):
        for chosen in combinations(range(items.shape[1]), length):
            met = items[:, chosen].all(axis=1)
            if bad := int((met & is_bad).sum()):
                yield chosen, bad, int(met.sum()) - bad


def as_tuples(sets):
    return [(tuple(row[row >= 0]), bad, good) for row, bad, good in zip(sets.items, sets.bad, sets.good, strict=True)]


def no_limits(bits):
    return limits_of(bits, lambda bad, good: bad > 0)


@given(tables(), st.integers(1, 6), st.sampled_from([0, 0.1, 0.5, 0.75, 1]), st.integers(1, 3))
def test_class_rules_match_brute_force(table, count, confidence, length):
    expected = [(s, bad, good) for s, bad, good in every_set(*table, length) if bad >= count]
    expected = [(s, bad, good) for s, bad, good in expected if bad / (bad + good) >= confidence]
    assert list(mine_class_rules(*table, min_count=count, min_confidence=confidence, max_length=length)) == expected


def test_class_rules_match_mlxtend():
    rng = np.random.default_rng(0)
    items = rng.random((512, 14)) < 0.45
    is_bad = rng.random(512) < np.where(items[:, 3] & items[:, 9], 0.8, 0.2)
    sets = apriori(pd.DataFrame(np.column_stack([items, is_bad])), 8 / 512, max_len=5)
    rules = association_rules(sets, min_threshold=0.5, return_metrics=["support", "confidence"])
    rules = rules[rules.consequents == frozenset([14])]
    found = mine_class_rules(items, is_bad, min_count=8, min_confidence=0.5, max_length=4)
    assert len(found) > 50
    assert {frozenset(rule.items): rule.confidence for rule in found} == pytest.approx(
        dict(zip(rules.antecedents, rules.confidence, strict=True))
    )


def test_many_batches_and_threads_lose_nothing():
    rng = np.random.default_rng(1)
    items, is_bad = rng.random((3_000, 200)) < 0.3, rng.random(3_000) < 0.1
    expected = set()
    for first in range(200):
        bad, good = (1.0 * items[items[:, first] & rows] for rows in (is_bad, ~is_bad))
        bad, good = bad.T @ bad, good.T @ good
        pairs = np.argwhere(np.triu((bad >= 15) & (4 * bad >= bad + good), 1))
        expected |= {(first, second, third) for second, third in pairs.tolist() if second > first}
    found = mine_class_rules(items, is_bad, min_count=15, min_confidence=0.25, max_length=3)
    assert {rule.items for rule in found} == expected != set()


def test_a_confidence_of_exactly_the_minimum_is_kept():
    rules = mine_class_rules(np.ones((25, 2)), np.arange(25) < 7, min_count=7, min_confidence=0.28, max_length=2)
    assert [rule.items for rule in rules] == [(0,), (1,), (0, 1)]


@pytest.mark.parametrize("is_bad", [[True, True], [False, False]])
def test_one_class_is_no_fault(is_bad):
    assert len(mine_class_rules([[1], [1]], is_bad, min_count=1, min_confidence=0, max_length=2)) == is_bad[0]


@pytest.mark.parametrize(
    ("items", "is_bad", "changes", "message"),
    [
        ([[2], [0]], [1, 0], {}, "only true and false"),
        ([[np.nan], [0]], [1, 0], {}, "only true and false"),
        ([[1], [0]], [1, 0, 0], {}, "one per row"),
        ([[1], [0]], [1, 0], {"min_count": 0}, "at least 1"),
        ([[1], [0]], [1, 0], {"min_confidence": 50}, "between 0 and 1"),
        (np.ones((2, 9)), [1, 0], {"max_rules": 20}, "More than 20 rules"),
    ],
)
def test_bad_input_is_refused(items, is_bad, changes, message):
    with pytest.raises(InputError, match=message):
        mine_class_rules(items, is_bad, **{"min_count": 1, "min_confidence": 0, "max_length": 2} | changes)


def test_a_search_that_runs_out_of_room_is_refused_rather_than_partial(monkeypatch):
    monkeypatch.setattr(searching, "MOST_SETS", 100)
    monkeypatch.setattr(searching, "_BATCH", 160)
    items = np.random.default_rng(0).random((200, 40)) < 0.5
    with pytest.raises(InputError, match="too many"):
        mine_class_rules(items, np.arange(200) < 50, min_count=1, min_confidence=0.9, max_length=3)


@pytest.mark.parametrize("confidence", [0.1, 1])
def test_thousands_of_items_at_a_support_of_one_row_are_refused(confidence):
    rng = np.random.default_rng(0)
    items = rng.integers(10, size=(17_000, 3_200), dtype=np.uint8) == 0
    with pytest.raises(InputError, match="Raise the least count"):
        mine_class_rules(items, rng.random(17_000) < 0.1, min_count=1, min_confidence=confidence, max_length=4)


@given(tables(), st.sampled_from([1, 3, 25]), st.sampled_from([0, 0.5, 1]))
def test_the_best_few_match_brute_force(table, k, size_weight):
    bits = bits_of(*table)
    score = quality(bits, size_weight)
    goal = Best(bits, k, score, no_limits(bits))
    assert search(bits, goal, 3, 1e9) == 3
    ranked = sorted((-score(np.array([b]), np.array([g]))[0], -b, len(s), s, g) for s, b, g in every_set(*table, 3))
    assert as_tuples(goal.found) == [(s, -bad, good) for value, bad, _, s, good in ranked[:k] if value < 0]


@given(tables(), st.integers(1, 3), st.sampled_from([0.02, 0.1, 0.3]))
def test_smp_matches_its_definition(table, size, least):
    items, is_bad = table[0][:, :8], table[1]
    expected = {}
    for chosen, bad, _ in every_set(items, is_bad, 4):
        parts = combinations(chosen, min(size, len(chosen)))
        value = bad / is_bad.sum() - max(items[~is_bad][:, part].all(axis=1).mean() for part in parts)
        if value >= least - 1e-12:
            expected[chosen] = value
    bits = bits_of(items, is_bad)
    best = Best(bits, 1_000, quality(bits), no_limits(bits))
    search(bits, SupMax(bits, best, size, least), 4, 1e9)
    found = zip(as_tuples(best.found), sup_max(bits, best.found, size), strict=True)
    assert {chosen: value for (chosen, _, _), value in found} == pytest.approx(expected)
