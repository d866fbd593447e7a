"""Chart patterns: naming the paper's windows against a tuned RBF SVM, and marks on series that have no pattern."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from tests.algorithms.charts.series import STABLE, planted
from yieldminer_algorithms import ChartPatternClassifier
from yieldminer_algorithms.chart_patterns.estimator import ready_model
from yieldminer_algorithms.chart_patterns.generator import PATTERNS, WINDOW, generate
from yieldminer_algorithms.chart_patterns.scan import scan

SERIES = {60: 100, 300: 100, 2_000: 60}


def errors(seed):
    """On 500 windows per class, after learning from 20."""
    tuned = GridSearchCV(SVC(), {"C": [0.3, 1, 10, 100], "gamma": [3e-4, 1e-3, 3e-3, 1e-2, 3e-2]})
    models = ChartPatternClassifier(), ChartPatternClassifier("raw", C=None), tuned
    return [1 - model.fit(*generate(20, seed)).score(*generate(500, 1_000 + seed)) for model in models]


def marked(series):
    return f"{np.mean([bool(scan(one).marks) for one in series]):.0%}"


def windows_flag(series):
    return (ready_model().predict(sliding_window_view(series[~np.isnan(series)], WINDOW)[::10]) != "normal").any()


def run():
    ours, paper, peer = np.mean([errors(seed) for seed in range(20)], axis=0)
    yield "\n| Six classes, 20 seeds | Yieldminer | As published | Tuned RBF SVM | Target |\n|---|--:|--:|--:|--:|"
    yield f"| Errors | {ours:.2%} | {paper:.2%} | {peer:.2%} | {peer / 2:.2%} |{' MISSED' * bool(ours > peer / 2)}"
    rng, lengths = np.random.default_rng(0), " | ".join(f"{count:,} readings" for count in SERIES)
    yield f"\n| Stable series with a mark, 5% asked for | {lengths} | 300, window by window |\n|---|--:|--:|--:|--:|"
    for name, make in STABLE.items():
        rates = [marked(make(rng, count) for _ in range(number)) for count, number in SERIES.items()]
        yield f"| {name} | {' | '.join(rates)} | {np.mean([windows_flag(make(rng, 300)) for _ in range(100)]):.0%} |"
    yield "\n| The paper's pattern within 500 readings | Marked | Named | Start, median error |\n|---|--:|--:|--:|"
    X, y = generate(60)
    for pattern in PATTERNS[1:]:
        found = [(scan(series).marks, start) for series, start in (planted(rng, x, 500) for x in X[y == pattern])]
        named = [(right[0], start) for marks, start in found if (right := [m for m in marks if m.pattern == pattern])]
        # The generator does not tell where in its window a shift starts.
        error = "" if "shift" in pattern else f"{np.median([abs(mark.start - start) for mark, start in named]):.0f}"
        yield f"| {pattern} | {np.mean([bool(marks) for marks, _ in found]):.0%} | {len(named) / 60:.0%} | {error} |"
