import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from tests.algorithms.charts.series import STABLE, autoregression, lots
from yieldminer_algorithms import ChartPatternClassifier
from yieldminer_algorithms.chart_patterns.estimator import ready_model
from yieldminer_algorithms.chart_patterns.generator import PATTERNS, generate
from yieldminer_algorithms.chart_patterns.kernel_table import compare_kernels
from yieldminer_algorithms.chart_patterns.scan import scan, second_opinion
from yieldminer_algorithms.chart_patterns.shapes import Fits, Shape
from yieldminer_algorithms.errors import InputError

TIME = np.arange(400)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def public(data):
    """The public windows, whose classes are numbered in the order of PATTERNS."""
    table = np.loadtxt(data / "control_charts/SyntheticControl_TRAIN.tsv")
    return table[:, 1:], table[:, 0].astype(int) - 1


def test_the_generator_has_the_papers_ranges():
    normal, cycle, rising, falling, up, down = generate(2_000)[0].reshape(6, -1, 60)
    assert (normal.mean(), normal.std()) == pytest.approx((0, 1), abs=0.01)
    assert (rising[:, 50].mean(), falling[:, 50].mean()) == pytest.approx((17.5, -17.5), abs=0.3)
    assert (up[:, :20].mean(), up[:, 30].mean(), down[:, 40:].mean()) == pytest.approx((0, 0.7, -1.4), abs=0.07)
    assert cycle.var() == pytest.approx(1 + (1.4**2 + 1.2**2 / 12) / 2, abs=0.05)


def test_six_machines_name_the_papers_patterns():
    model = ChartPatternClassifier().fit(*generate(20))
    assert model.families_ == [("falling trend", "rising trend"), ("shift down", "shift up"), ("cycle",), ("normal",)]
    assert len(model.machines_) == 6
    assert model.score(*generate(300, 1)) > 0.98


def test_as_published_the_rbf_kernel_leads_and_directions_are_told_without_error():
    found = compare_kernels().accuracies
    assert np.mean(found["rbf"][:6]) == pytest.approx(0.984, abs=0.015)
    assert np.mean(found["rbf"][:6]) > max(np.mean(found[kernel][:6]) for kernel in ("linear", "poly"))
    assert found["linear"][4:6] == found["poly"][4:6] == [1, 1]


def test_each_machine_takes_its_own_kernel():
    kernels = ["rbf", "rbf", "poly", "rbf", "linear", "linear"]
    assert [m.kernel for m in ChartPatternClassifier(kernel=kernels).fit(*generate(10)).machines_] == kernels
    with pytest.raises(InputError, match="a list of 6"):
        ChartPatternClassifier(kernel=kernels[:2]).fit(*generate(10))


@pytest.mark.parametrize("kept", [PATTERNS[4:], PATTERNS[:5], ("normal", "shift up", "falling trend")])
def test_any_subset_of_the_patterns_can_be_learnt(kept):
    X, y = generate(60)
    assert cross_val_score(ChartPatternClassifier(), X[np.isin(y, kept)], y[np.isin(y, kept)], cv=3).mean() > 0.95


def test_the_public_windows_are_named_with_and_without_their_labels(public):
    assert cross_val_score(ChartPatternClassifier(), *public).mean() > 0.98
    assert ready_model().score(200 + 0.01 * public[0], np.array(PATTERNS)[public[1]]) > 0.97


@pytest.mark.parametrize("form", ["box", "ramp", "held"])
def test_running_sums_find_the_least_squares_start(rng, form):
    series, design = rng.normal(size=50), np.vstack([np.ones(50), rng.normal(size=50)])

    def left(start):
        return np.linalg.lstsq(np.vstack([design, Shape(form, start, 40).columns(50)]).T, series)[1][0]

    best = Fits(series, design)._best(Shape(form, 0, 40), np.arange(5, 30), np.full(25, 40))
    assert best.start == min(range(5, 30), key=left)


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        (1.5 * (TIME >= 250), [("shift up", 250, 1.5)]),
        (-1e4 * (TIME >= 30), [("shift down", 30, -1e4)]),
        (-3 * (TIME // 20 == 9), [("shift down", 180, -3)]),
        (np.maximum(TIME - 300, 0) / 20, [("rising trend", 300, 5)]),
        (-10 * TIME, [("falling trend", 0, -4_000)]),
        (2 * np.sin(TIME / 3) * (TIME >= 282), [("cycle", 282, 2)]),
        (TIME % 25 / 5, [("cycle", 0, 1.6)]),
        (np.sin(TIME / 3) + 2 * (TIME // 100 == 1), [("cycle", 0, 1), ("shift up", 100, 2)]),
    ],
)
def test_a_pattern_is_marked_with_its_start_and_size_amid_gaps_and_spikes(rng, signal, expected):
    readings = 1e6 + signal + rng.normal(size=400)
    readings[rng.choice(400, 30)] = np.nan
    readings[[70, 333]] += 50
    marks = scan(readings, 0.01).marks
    assert [(mark.pattern, mark.start, mark.size) for mark in marks] == [
        (pattern, pytest.approx(start, abs=12), pytest.approx(size, rel=0.25)) for pattern, start, size in expected
    ]


def test_the_ready_model_agrees_on_clear_patterns(rng):
    for signal in (3 * (TIME >= 250), -np.maximum(TIME - 200, 0) / 30, 2 * np.sin(TIME / 12)):
        [mark] = scan(readings := signal + rng.normal(size=400), 0.01).marks
        assert second_opinion(readings, mark) == mark.pattern
    assert mark.period == pytest.approx(24 * np.pi, rel=0.02)


def test_a_shift_shows_through_autocorrelation_and_unnamed_lots(rng):
    for noise in (autoregression(rng, 1_000, 0.7), lots(rng, 1_000, 10, 1)):
        [mark] = scan(noise + 3 * (np.arange(1_000) >= 600)).marks
        assert (mark.pattern, mark.start) == ("shift up", pytest.approx(600, abs=15))


def test_a_long_series_is_marked_in_its_own_places(rng):
    [mark] = scan(rng.normal(size=120_000) + 0.2 * (np.arange(120_000) >= 90_000), 0.01).marks
    assert (mark.start, mark.end) == (pytest.approx(90_000, abs=300), 119_999)


def test_few_stable_series_get_a_mark(rng):
    assert np.mean([bool(scan(make(rng, 150)).marks) for make in STABLE.values() for _ in range(10)]) <= 0.07


@pytest.mark.soak
@pytest.mark.parametrize("count", [60, 300, 2_000])
@pytest.mark.parametrize("kind", STABLE)
def test_the_rate_holds_for_each_kind_of_stable_series(rng, kind, count):
    assert sum(bool(scan(STABLE[kind](rng, count)).marks) for _ in range(200)) <= 18


def test_a_constant_series_has_no_marks_and_a_short_one_is_refused():
    assert scan(np.full(50, 0.1)).marks == []
    with pytest.raises(InputError, match=r"Only 19 readings .* at least 20"):
        scan(np.arange(19))
