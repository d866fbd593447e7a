from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yieldminer_algorithms.control.capability import capability_of
from yieldminer_algorithms.control.charts import control_chart
from yieldminer_algorithms.control.constants import deviation_moments, range_moments
from yieldminer_algorithms.control.nelson import RULES, fired, rules_in
from yieldminer_algorithms.errors import InputError


@pytest.fixture
def rings(data):
    """Diameters, and their samples."""
    return np.loadtxt(data / "pistonrings/pistonrings.txt.gz", skiprows=1, usecols=(0, 1), unpack=True)


def limits(track):
    return track.low[0], track.high[0]


@pytest.mark.parametrize(
    ("size", "d2", "d3", "c4"), [(2, 1.128, 0.8525, 0.7979), (5, 2.326, 0.8641, 0.94), (25, 3.931, 0.7084, 0.9896)]
)
def test_the_constants_are_those_of_the_tables(size, d2, d3, c4):
    assert (*range_moments(size), deviation_moments(size)[0]) == pytest.approx((d2, d3, c4), abs=2e-4)


def test_the_piston_rings_give_the_published_limits_and_capability(rings):
    chart = control_chart(*rings, baseline=25)
    assert chart.kind == "xbar_r"
    assert limits(chart.tracks[0]) == pytest.approx((73.98805, 74.01430), abs=5e-6)
    assert np.flatnonzero(chart.tracks[0].rules).tolist() == [36, 37, 38]
    found = capability_of(rings[0][:125], chart.sigma, 73.95, 74.05)
    assert (found.cp, found.cpk) == pytest.approx((1.703, 1.663), abs=5e-4)
    assert found.ppk == pytest.approx((74.05 - rings[0][:125].mean()) / (3 * rings[0][:125].std(ddof=1)))


def test_the_spread_charts_follow_the_tabled_factors(rings):
    samples = rings[0].reshape(-1, 5)
    mean_range, mean_sd = np.ptp(samples, axis=1).mean(), samples.std(axis=1, ddof=1).mean()
    assert limits(control_chart(*rings, "xbar_r").tracks[1]) == pytest.approx((0, 2.114 * mean_range), rel=1e-3)
    level, spread = control_chart(*rings, "xbar_s").tracks
    assert limits(spread) == pytest.approx((0, 2.089 * mean_sd), rel=1e-3)
    assert level.high - level.centre == pytest.approx(1.427 * mean_sd, rel=1e-3)


def test_the_individuals_chart_gives_the_published_limits():
    chart = control_chart([49.6, 47.6, 49.9, 51.3, 47.8, np.nan, 51.2, 52.6, 52.4, 53.6, 52.1])
    assert limits(chart.tracks[0]) == pytest.approx((45.8159, 55.8041), abs=5e-5)


def test_the_ewma_follows_its_textbook_formulas():
    readings = np.random.default_rng(0).normal(size=30)
    chart = control_chart(readings, kind="ewma", smoothing=0.1)
    track, level = chart.tracks[0], readings.mean()
    assert track.values == pytest.approx([level := 0.9 * level + 0.1 * reading for reading in readings])
    reach = 3 * chart.sigma * np.sqrt(0.1 / 1.9 * (1 - 0.9 ** (2 * np.arange(1, 31))))
    assert track.high - track.centre == pytest.approx(reach)


def test_ordinary_variation_between_lots_raises_no_alarms():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1_000, 3_000, 200)
    lot, level = np.repeat(np.arange(200), sizes), rng.normal(size=200)
    bad = rng.random(len(lot)) < (0.1 + 0.02 * level)[lot]
    track = control_chart(bad, lot, "laney", rules=[1]).tracks[0]
    binomial = np.sqrt(bad.mean() * (1 - bad.mean()) / sizes)
    scores = (np.bincount(lot, bad) / sizes - bad.mean()) / binomial
    assert track.high == pytest.approx(bad.mean() + 3 * binomial * np.abs(np.diff(scores)).mean() / 1.128)
    assert np.count_nonzero(track.rules) < 4 < 40 < np.count_nonzero(np.abs(scores) > 3)
    readings = level[lot] + rng.normal(size=len(lot))
    chosen, plain = (control_chart(readings, lot, kind, rules=[1]) for kind in ("auto", "xbar_s"))
    assert (chosen.kind, chosen.sigma) == ("between_within", pytest.approx(np.sqrt(2), rel=0.1))
    assert np.count_nonzero(chosen.tracks[0].rules) < 4 < 40 < np.count_nonzero(plain.tracks[0].rules)


def test_a_value_that_is_set_per_lot_has_no_spread_to_chart():
    chart = control_chart(np.repeat(np.random.default_rng(0).normal(size=30), 12), np.arange(360) // 12)
    assert (chart.kind, len(chart.tracks)) == ("between_within", 1)


@pytest.mark.parametrize("kind", ["auto", "individuals", "xbar_r", "xbar_s", "between_within", "laney", "ewma"])
def test_limits_frozen_on_a_baseline_do_not_move(kind):
    rng, lot = np.random.default_rng(0), np.arange(600) // 10
    readings = rng.normal(size=600) + 3 * (lot >= 30)
    readings = readings > 0 if kind == "laney" else readings
    before, after = (control_chart(readings[:count], lot[:count], kind, baseline=20) for count in (300, 600))
    assert after.tracks[0].rules[-1]
    for old, new in zip(before.tracks, after.tracks, strict=True):
        assert (old.low.tolist(), old.high.tolist()) == (
            new.low[: len(old.low)].tolist(),
            new.high[: len(old.low)].tolist(),
        )


def test_limits_and_zones_follow_each_subgroups_size():
    rng, sizes = np.random.default_rng(0), np.array([4] * 40 + [1, 16, 16])
    lot = np.repeat(np.arange(len(sizes)), sizes)
    readings = rng.normal(size=len(lot))
    base = control_chart(readings, lot, "xbar_s", baseline=40)
    # 0.6 sigma is in the outer zone for 16 readings, and in the inner one for a single reading.
    readings[lot >= 40] = base.tracks[0].centre[0] + 0.6 * base.sigma
    level, spread = control_chart(readings, lot, "xbar_s", baseline=40, rules=[5]).tracks
    assert level.high - level.centre == pytest.approx(3 * base.sigma / np.sqrt(sizes))
    assert (level.values[40], np.isnan(spread.values[40])) == (readings[160], True)
    assert [rules_in(bits) for bits in level.rules[40:]] == [[], [], [5]]


def slowly(z, rule):
    """Whether the last point completes the rule."""
    count = {1: 1, 2: 9, 3: 6, 4: 14, 5: 3, 6: 5, 7: 15, 8: 8}[rule]
    last = z[-count:]
    if rule in (5, 6):
        beyond = 7 - rule
        return any(side * last[-1] > beyond and sum(side * last > beyond) >= count - 1 for side in (-1, 1))
    steps = np.diff(last)
    holds = {
        1: abs(last[-1]) > 3,
        2: all(last > 0) or all(last < 0),
        3: all(steps > 0) or all(steps < 0),
        4: all(a * b < 0 for a, b in pairwise(steps)),
        7: all(abs(last) < 1),
        8: all(abs(last) > 1) and min(last) < 0 < max(last),
    }
    return len(last) == count and holds[rule]


@given(
    st.integers(0, 1_000), st.sampled_from([0, 0.2, 1, 2]), st.sampled_from([0, 0.3, 1.5]), st.sampled_from([0, 0.3])
)
def test_the_rules_match_a_slow_twin(seed, noise, zigzag, slope):
    time = np.arange(24)
    z = (noise * np.random.default_rng(seed).normal(size=24) + zigzag * (-1) ** time + slope * (time - 8)).round(1)
    assert [rules_in(bits) for bits in fired(z, z, RULES)] == [
        [r for r in RULES if slowly(z[: t + 1], r)] for t in time
    ]


def test_with_an_upper_limit_only_cpk_is_the_upper_index_and_cp_is_undefined():
    found = capability_of(np.array([1.0, 2, 3, 9]), 0.5, upper=6.75)
    assert (found.cp, found.pp, found.cpk, found.outside) == (None, None, 2, 1)
    with pytest.raises(InputError, match="below the upper"):
        capability_of(np.arange(4.0), 1, 5, 2)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (([1, 2, 3],), "Only 3 points"),
        (([np.nan] * 9,), "Only 0 points"),
        (([0.1] * 30,), "do not vary"),
        (([0.1] * 30, np.arange(30) // 3), "do not vary"),
        ((range(30), None, "xbar_r"), "needs subgroups"),
        ((range(30), np.arange(30) // 3, "laney"), "good or bad"),
        ((range(30), [1, 2]), "a subgroup for each"),
    ],
)
def test_what_cannot_be_charted_is_refused(arguments, said):
    with pytest.raises(InputError, match=said):
        control_chart(*arguments)
