from dataclasses import replace

import numpy as np
import pytest

from tests.datasets import make_dataset
from yieldminer_algorithms.causes.investigation import find_causes
from yieldminer_algorithms.causes.recipe import find_recipe

N = 5000
LOTS = np.arange(N) // 25
X = np.random.default_rng(0).normal(size=(N, 20))
CHANCE = np.random.default_rng(1).random(N)


def recipe_for(risk, adjustable=None, **settings):
    dataset = make_dataset(X, 0.03 + risk > CHANCE, lots=LOTS)
    parameters = [replace(p, adjustable=(adjustable or {}).get(p.name)) for p in dataset.parameters]
    dataset = replace(dataset, parameters=parameters)
    return find_recipe(dataset, find_causes(dataset), **settings)


def test_windows_lie_inside_production_and_the_gain_is_the_true_one():
    risk = 0.3 * (X[:, 0] > 1.2) + 0.3 * (np.abs(X[:, 1]) > 1.8)
    recipe = recipe_for(risk)
    windows = {window.run.parameter: window.run.bounds for window in recipe.windows}
    assert X[:, 0].min() <= windows["p0000"][0] < -2.5
    assert windows["p0000"][1] == pytest.approx(1.2, abs=0.08)
    assert windows["p0001"] == pytest.approx((-1.8, 1.8), abs=0.1)
    assert recipe.gain.gain.low < risk.mean() < recipe.gain.gain.high
    assert recipe.met_by == pytest.approx((risk == 0).mean(), abs=0.02)
    assert len(recipe_for(risk, max_windows=1).windows) == 1


def test_later_lots_have_no_say_in_the_windows_that_they_test():
    risk = 0.3 * (X[:, 0] > 1.2)
    lasting, fading = recipe_for(risk), recipe_for(np.where(LOTS < 140, risk, 0.3 * (X[:, 5] > 1)))
    assert [w.run for w in fading.windows if w.tried] == [w.run for w in lasting.windows]
    assert [w.run.parameter for w in fading.windows if not w.tried] == ["p0005"]
    assert fading.gain.gain.low < 0 < lasting.gain.gain.low


def test_a_pair_is_avoided_through_the_parameter_that_can_be_set():
    risk = 0.6 * ((X[:, 0] > 1.3) & (X[:, 1] > 0.5))
    assert [w.run.parameter for w in recipe_for(risk).windows] == ["p0000"]
    assert [w.run.parameter for w in recipe_for(risk, {"p0000": False}).windows] == ["p0001"]
    stuck = recipe_for(risk, {"p0000": False, "p0001": False})
    assert (stuck.windows, len(stuck.left_out)) == ([], 1)


def test_no_cause_gives_no_recipe():
    assert recipe_for(0).windows == []
