from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.datasets import load_iris

from tests.algorithms.cba.uci import PAPER_ERRORS, read_set, ten_fold_error
from tests.datasets import make_dataset
from yieldminer_algorithms import CBAClassifier
from yieldminer_algorithms.cba.discretise import intervals_of, mdl_cuts
from yieldminer_algorithms.cba.rule_list import CbaOptions, learn
from yieldminer_algorithms.rules import Rule


def slow_cuts(x, y):
    """Fayyad and Irani's rule, as the readings just below the cuts."""

    def bits(labels):
        return entropy(np.bincount(labels), base=2)

    def after(cut):
        return round(sum(side.mean() * bits(y[side]) for side in (x <= cut, x > cut)), 11)

    if len(set(x)) < 2:
        return []
    cut = min(np.unique(x)[:-1], key=after)
    low, kinds = x <= cut, len(set(y))
    delta = np.log2(3**kinds - 2) - kinds * bits(y) + sum(len(set(y[side])) * bits(y[side]) for side in (low, ~low))
    if bits(y) - after(cut) <= (np.log2(len(x) - 1) + delta) / len(x) + 1e-11:
        return []
    return [*slow_cuts(x[low], y[low]), cut, *slow_cuts(x[~low], y[~low])]


def slow_cba(dataset, y, options):
    """Every rule, sorted, through the paper's builder M1, in exact fractions."""
    conditions, sizes, rules = intervals_of(dataset, y), np.bincount(y).tolist(), []
    weights = [Fraction(1, size if options.balanced else 1) for size in sizes]

    def weigh(rows):
        return [weight * int((rows & (y == label)).sum()) for label, weight in enumerate(weights)]

    for length in range(1, options.max_length + 1):
        for items in combinations(range(len(conditions)), length):
            rule = Rule(tuple(conditions[item] for item in items))
            mass = weigh(met := rule.covers(dataset))
            for label, size in enumerate(sizes):
                count = mass[label] / weights[label]
                if count >= max(min(options.min_count, size), size * Fraction(str(options.min_support))):
                    rules.append((-mass[label] / sum(mass), -mass[label], length, items, label, rule, met))
    left, wrong, kept = np.ones(len(y), bool), 0, []
    lists = [(sum(weigh(left)) - max(weigh(left)), [])]
    for confidence, *_, label, rule, met in sorted(rules, key=lambda row: row[:5]):
        if -confidence >= options.min_confidence and (mass := weigh(met & left))[label]:
            left, wrong, kept = left & ~met, wrong + sum(mass) - mass[label], [*kept, (rule, label)]
            lists.append((wrong + sum(weigh(left)) - max(weigh(left)), kept))
    return min(lists, key=lambda pair: pair[0])


@given(st.integers(0, 10_000), st.integers(2, 4), st.integers(0, 1))
def test_cuts_match_the_slow_rule(seed, classes, digits):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=120)
    x = np.round(y * rng.choice([0, 1, 3]) + rng.normal(size=120), digits)
    cuts = mdl_cuts(x, y)
    assert [x[x < cut].max() for cut in cuts] == slow_cuts(x, y)
    assert not np.isin(cuts, x).any()


def test_iris_has_its_well_known_cuts():
    X, y = load_iris(return_X_y=True)
    assert mdl_cuts(X[:, 3], y) == [0.8, 1.75]


@given(st.integers(0, 10_000), st.sampled_from([(2, True), (2, False), (3, False)]), st.sampled_from([0, 0.28]))
def test_the_rule_list_matches_the_papers_builder(seed, kind, support):
    rng, (classes, balanced) = np.random.default_rng(seed), kind
    X = rng.integers(3, size=(90, 4))
    y = np.where(rng.random(90) < 0.7, X[:, 0] * X[:, 2] % classes, rng.integers(classes, size=90))
    dataset = make_dataset(X, y > 0, levels=dict.fromkeys(range(4), tuple("abc")), blocks=1 + seed % 3)
    options = CbaOptions(min_support=support, balanced=balanced)
    model, (error, expected) = learn(dataset, y, options), slow_cba(dataset, y, options)
    assert [(decision.rule, decision.label) for decision in model.decisions[:-1]] == expected
    answers = np.array([d.label for d in model.decisions])[model.reached(dataset.parameters, dataset.collect())]
    assert np.array(model.weights)[y[answers != y]].sum() == pytest.approx(float(error) * (45 if balanced else 1))


def test_the_error_is_within_a_point_of_the_papers(data):
    errors = [ten_fold_error(*read_set(data, name)) for name in PAPER_ERRORS]
    assert np.mean(errors) <= np.mean(list(PAPER_ERRORS.values())) + 0.01


@pytest.mark.parametrize("seed", range(5))
def test_five_bad_of_nineteen_are_not_all_called_good(seed):
    rng, y = np.random.default_rng(seed), np.arange(19) % 4 == 0
    X = rng.normal(size=(19, 3)) + y[:, None]
    assert CBAClassifier().fit(X, y).predict(X)[y].mean() >= 0.4


def test_rare_scrap_is_caught_only_if_the_classes_are_balanced():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 80))
    y = rng.random(20_000) < np.where(X[:, 61] > 1.6, 0.1, 0.0005)
    for balanced, caught in ((True, 0.9), (False, 0)):
        model = CBAClassifier(balanced=balanced).fit(X[:10_000], y[:10_000])
        assert model.predict(X[10_000:])[y[10_000:]].mean() == pytest.approx(caught, abs=0.1)


def test_rules_speak_of_the_frames_columns_and_take_gaps_and_new_levels():
    frame = pd.DataFrame({"tool": ["A", "B", "C", "B"] * 25, "heat": [1.0, np.nan, 2.0, 1.5, 3.0] * 20})
    y = np.where((frame.tool == "A") | frame.heat.isna(), "scrap", "good")
    model = CBAClassifier().fit(frame, y)
    assert set(model.rules_) == {("tool is A", "scrap"), ("heat is missing", "scrap"), ("otherwise", "good")}
    new = pd.DataFrame({"tool": ["Z", "A", None], "heat": [9.0, 9.0, np.nan]})
    assert model.predict(new).tolist() == ["good", "scrap", "scrap"]


@pytest.mark.parametrize("setting", [{"min_support": 5}, {"min_confidence": -1}, {"max_length": 0}])
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        CBAClassifier(**setting).fit([[0], [1]], [0, 1])
