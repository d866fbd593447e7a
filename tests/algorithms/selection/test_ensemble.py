import numpy as np
import pytest
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression

from tests.datasets import make_dataset
from yieldminer_algorithms import EnsembleSelector, InformationGain
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.selection.ensemble import ensemble
from yieldminer_algorithms.selection.ranking import Halves, Ranking


def noise(columns):
    rng = np.random.default_rng(0)
    return make_dataset(rng.normal(size=(200, columns)), rng.random(200) < 0.3)


def ballots(*choices):
    names = [[f"p{column:04}" for column in chosen] for chosen in choices]
    return [Ranking(f"voter {i}", own, [1.0] * len(own), len(own), []) for i, own in enumerate(names)]


def test_posteriors_approach_those_of_the_mixture_that_cast_the_votes():
    rng, hit, stray = np.random.default_rng(0), np.array([0.9, 0.8, 0.7, 0.6]), np.array([0.02, 0.05, 0.1, 0.3])
    votes = rng.random((4_000, 4)) < np.where(rng.random((4_000, 1)) < 0.2, hit, stray)
    yes, no = (np.where(votes, rates, 1 - rates).prod(axis=1) for rates in (hit, stray))
    found = ensemble(noise(4_000), ballots(*map(np.flatnonzero, votes.T)), charted=0)
    posterior = np.array(found.scores)[np.argsort(found.names)]
    assert posterior == pytest.approx(0.2 * yes / (0.2 * yes + 0.8 * no), abs=0.1)
    assert set(found.selected) == {f"p{column:04}" for column in np.flatnonzero(posterior > 0.5)}


def test_selectors_that_barely_overlap_keep_what_they_share():
    found = ensemble(noise(300), ballots(range(10), range(9, 19), range(18, 28)))
    assert set(found.names[:2]) == {"p0009", "p0018"}
    assert 2 <= found.k <= 10


@pytest.mark.parametrize("choices", [[range(5)], [range(5)] * 3])
def test_unanimous_selectors_are_followed(choices):
    assert ensemble(noise(50), ballots(*choices)).selected == [f"p{column:04}" for column in range(5)]


def test_votes_are_joined_by_name():
    with pytest.raises(InputError, match="'p0099'"):
        ensemble(noise(5), ballots([1, 99]))


def test_twelve_near_copies_are_one_entry():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_000, 60))
    y = X[:, 0] + 0.7 * X[:, 30] + rng.normal(size=2_000) > 1.5
    X[:, :12] = X[:, :1] * rng.choice([-3, 1], 12) + rng.normal(0, 0.03, (2_000, 12))
    X[rng.random(X.shape) < 0.02] = np.nan
    result = EnsembleSelector().fit(X, y).result_
    copies = [candidate for candidate in result.candidates if candidate.name < "x12"]
    assert [sorted([c.name, *c.stands_for]) for c in copies] == [[f"x{column:02}" for column in range(12)]]
    assert {copies[0].name, "x30"} <= set(result.selected)


def test_any_selector_may_vote_and_a_true_parameter_is_the_steadier():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000, 20))
    y = X[:, 4] + rng.normal(size=1_000) > 1
    X[rng.random(X.shape) < 0.05] = np.nan
    selectors = [SelectKBest(k=2), RFE(LogisticRegression(), n_features_to_select=2, step=9), InformationGain(2)]
    first, *others = EnsembleSelector(selectors).fit(X, y, np.arange(1_000) // 25).result_.candidates
    assert (first.name, first.votes, first.stability) == ("x04", ["SelectKBest", "RFE", "Information gain"], 1)
    assert max(other.stability for other in others) < 0.9
    assert EnsembleSelector(selectors, resample=False).fit(X, y).result_.candidates[0].stability is None


def test_halves_never_split_a_lot():
    rng = np.random.default_rng(0)
    lots = rng.integers(70, size=900)
    halves = Halves.of(make_dataset(np.zeros((900, 1)), rng.random(900) < 0.3, lots=lots).units, 0)
    for inside in halves.members[:, halves.period]:
        assert not set(lots[inside]) & set(lots[~inside])
        assert 0.4 < inside.mean() < 0.6
