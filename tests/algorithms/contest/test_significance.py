import numpy as np
import pytest
from scipy import stats

from yieldminer_algorithms.contest.result import Anova
from yieldminer_algorithms.contest.significance import anova, corrected_p, duncan, league, waller_duncan, waller_t


@pytest.mark.parametrize(("q", "f", "F", "t"), [(5, 24, 14.37, 1.9187), (8, 81, 8.83, 1.8701), (8, 81, 8.26, 1.8793)])
def test_waller_and_duncans_published_t(q, f, F, t):
    assert waller_t(q, f, F) == pytest.approx(t, abs=1e-4)


@pytest.mark.parametrize(("q", "f"), [(1, 4), (3, 16), (8, 171)])
def test_t_falls_as_the_evidence_of_differences_grows(q, f):
    ts = [waller_t(q, f, F) for F in (0, 0.5, 2, 10, 1e3, 1e6)]
    assert (np.diff(ts) < 1e-6).all()
    assert 1.5 < ts[-1] < 3.5


@pytest.mark.parametrize(
    ("means", "within", "F", "by_duncan", "by_waller"),
    [
        (
            [0.9576, 0.9394, 0.9273, 0.9121, 0.9121, 0.903, 0.8939, 0.8455, 0.797],
            0.00276,
            8.83,
            "a ab ab ab ab b b c d",
            "a ab abc bc bc bc c d e",
        ),
        # The paper's "Duncan" column for AUC is really Tukey's test.
        (
            [0.9899, 0.9831, 0.9805, 0.9735, 0.9563, 0.9448, 0.9396, 0.9174, 0.8773],
            0.00161,
            8.26,
            "a ab ab abc abc bcd cd d e",
            "a a a ab abc bcd cd d e",
        ),
    ],
)
def test_the_papers_letters(means, within, F, by_duncan, by_waller):
    table = Anova(8, 81, F * within, within, F, 0)
    assert duncan(np.array(means), table) == by_duncan.split()
    assert waller_duncan(np.array(means), table) == by_waller.split()


def test_nothing_inside_a_span_that_does_not_differ_differs():
    # The least ranges of two and of three means are 2.82 and 2.96 standard errors.
    assert duncan(np.array([2.9, 0.01, 0]), Anova(2, 72, 1, 25, 1, 0)) == ["a", "a", "a"]


@pytest.mark.parametrize("name", ["SiRstv", "AtmWtAg"])
def test_nists_certified_anova(data, name):
    lines = (data / f"nist/{name}.dat").read_text().splitlines()
    between, within = (next(t for t in lines if t.startswith(word)).split()[2:] for word in ("Between", "Within"))
    groups, values = np.loadtxt(lines[60:], unpack=True)
    table = anova(np.array([values[groups == group] for group in np.unique(groups)]))
    assert (table.between_freedom, table.within_freedom) == (int(between[0]), int(within[0]))
    certified = [float(between[2]), float(within[2]), float(between[3])]
    assert [table.between_square, table.within_square, table.ratio] == pytest.approx(certified, rel=1e-9, abs=0)


def test_a_league_agrees_with_scipy_and_the_correction_widens_the_paired_test():
    values = np.random.default_rng(0).normal([[0], [2], [1]], size=(3, 10))
    table = league(dict(zip(("tree", "forest", "qda"), values, strict=True)))
    assert [standing.name for standing in table.standings] == ["forest", "qda", "tree"]
    assert table.anova.p == pytest.approx(stats.f_oneway(*values).pvalue)
    assert table.standings[0].error == pytest.approx(stats.sem(values[1]))
    widened = stats.ttest_rel(values[1], values[0]).statistic / np.sqrt(1 + 10 / 9)
    assert corrected_p(values[1] - values[0]) == pytest.approx(2 * stats.t.sf(widened, 9))


def test_results_that_never_vary():
    table = league({"tree": np.full(5, 0.9), "forest": np.ones(5), "qda": np.ones(5)})
    assert table.anova.ratio is None
    assert [(s.duncan, s.waller, round(s.p_corrected or 0)) for s in table.standings] == [
        ("a", "a", 0),
        ("a", "a", 1),
        ("b", "b", 0),
    ]
