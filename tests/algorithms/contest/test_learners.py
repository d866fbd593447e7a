"""The exported arrays score as scikit-learn's fitted models do."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from tests.algorithms.contest.twins import scores_of, twin
from tests.welds import spot_welds
from yieldminer_algorithms.classifiers.forms import evaluate
from yieldminer_algorithms.contest.learners import LEARNERS

X, Y = spot_welds(0, 1_250)
X = scale(X)
SEEN, NEW = slice(250), slice(250, None)


def pairs(name, rows):
    forms = LEARNERS[name].fit(X[SEEN].T.copy(), Y[SEEN], 0)
    for setting, form in zip(LEARNERS[name].settings, forms, strict=True):
        peer = twin(name, setting, X[SEEN], Y[SEEN]).fit(X[SEEN], Y[SEEN])
        yield evaluate(form, X[rows].T), scores_of(peer, X[rows])


@pytest.mark.parametrize("name", ["radial_svm", "linear_svm", "logistic", "qda"])
def test_smooth_models_score_new_units_alike(name):
    for ours, theirs in pairs(name, NEW):
        assert ours == pytest.approx(theirs, abs=0.02, rel=0.01)


@pytest.mark.parametrize("name", ["tree", "pruned_tree", "boosting"])
def test_trees_split_their_own_units_alike(name):
    for ours, theirs in pairs(name, SEEN):
        # Equally good splits of a small node may be chosen differently.
        assert np.isclose(ours, theirs).mean() > 0.97
        assert ours.var() == pytest.approx(theirs.var())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["boosting", "forest", "network"])
def test_models_with_chance_in_them_rank_new_units_as_well(name):
    ours, theirs = np.mean([[roc_auc_score(Y[NEW], scores) for scores in pair] for pair in pairs(name, NEW)], axis=0)
    assert ours > max(theirs - 0.02, 0.85)


@pytest.mark.parametrize("name", LEARNERS)
def test_one_setting_alone_gives_the_model_that_the_grid_gave(name):
    learner, terms = LEARNERS[name], X[SEEN].T.copy()
    [alone] = learner.only(learner.settings[-1]).fit(terms, Y[SEEN], 0)
    assert alone(X.T) == pytest.approx(learner.fit(terms, Y[SEEN], 0)[-1](X.T), abs=0.01)


def test_trees_find_a_thin_tail_among_more_readings_than_bins():
    x = np.random.default_rng(0).normal(size=(1, 5_000))
    [tree] = LEARNERS["tree"].fit(x, x[0] > 2.4, 0)
    assert tree(np.array([[0, 2.2, 2.6, 9]])).tolist() == [0, 0, 1, 1]
