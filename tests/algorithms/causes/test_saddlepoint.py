from functools import reduce
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from yieldminer_algorithms.causes.saddlepoint import tail_z


def exact_mid_p(cover, bad, starts):
    """The lots' hypergeometric distributions, convolved."""
    laws = []
    for start, stop in pairwise(starts):
        size, met = stop - start, cover[start:stop].sum()
        laws.append(stats.hypergeom.pmf(np.arange(met + 1), size, bad[start:stop].sum(), met))
    law, hits = reduce(np.convolve, laws), (cover & bad).sum()
    return law[hits + 1 :].sum() + law[hits] / 2


@given(st.integers(0, 10_000), st.sampled_from([0.02, 0.1, 0.5]), st.sampled_from([0.15, 0.4, 0.7]))
def test_tail_matches_convolved_hypergeometrics(seed, share, risk):
    rng = np.random.default_rng(seed)
    starts = np.cumsum([0, *rng.integers(2, 41, 80)])
    cover = rng.random(starts[-1]) < share
    bad = rng.random(starts[-1]) < 0.05 + risk * cover
    exact = exact_mid_p(cover, bad, starts)
    z = tail_z(cover * 1.0, bad, np.ones(len(bad)), starts, lattice=True)
    if exact < 0.05:
        assert z == pytest.approx(stats.norm.isf(exact), abs=0.06)
    else:
        assert z < 1.75


def test_a_perfect_split_is_neither_overstated_nor_lost():
    cover, starts = np.tile(np.arange(20) < 3, 4), np.arange(0, 81, 20)
    exact = stats.norm.isf(exact_mid_p(cover, cover, starts))
    for lattice in (True, False):
        assert exact - 0.8 < tail_z(cover * 1.0, cover, np.ones(80), starts, lattice=lattice) < exact + 0.1


def test_weights_and_odds_match_enumeration():
    rng = np.random.default_rng(1)
    weights, odds = rng.normal(size=24), rng.uniform(0.5, 2, 24)
    drawn = np.isin(
        np.arange(24), [8 * lot + np.argsort(-weights[8 * lot : 8 * lot + 8])[[0, 1, 3]] for lot in range(3)]
    )
    draws = np.array(
        [np.concatenate(parts) for parts in product(*(combinations(range(s, s + 8), 3) for s in (0, 8, 16)))]
    )
    chance = odds[draws].prod(axis=1)
    exact = chance[weights[draws].sum(axis=1) >= weights[drawn].sum() - 1e-9].sum() / chance.sum()
    z = tail_z(weights, drawn, odds, np.array([0, 8, 16, 24]), lattice=False)
    assert exact < 0.01
    assert z == pytest.approx(stats.norm.isf(exact), abs=0.1)


def test_a_rule_that_takes_whole_lots_has_no_evidence_within_them():
    cover = np.arange(100) < 50
    assert tail_z(cover * 1.0, cover, np.ones(100), np.arange(0, 101, 25), lattice=True) == 0
