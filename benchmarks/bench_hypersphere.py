"""The hypersphere against Hotelling's T-squared and OneClassSVM. Tennessee Eastman needs YIELDMINER_TEST_DATA.

Detection is compared at the limit that flags 1% of the good test units. OneClassSVM gets standardised columns, and
whichever kernel width detects most on the test itself.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.covariance import EmpiricalCovariance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from benchmarks.harness import Comparison, timed
from tests.algorithms.hypersphere.shapes import clusters, correlated, rings, tennessee_eastman
from yieldminer_algorithms import HypersphereDetector

SHAPES = {
    "A ring": rings,
    "Two rings": partial(rings, radii=(1.0, 2.0)),
    "4 clusters, 2 parameters": partial(clusters, width=2),
    "4 clusters, 10 parameters": clusters,
    "4 clusters, 50 parameters": partial(clusters, width=50),
    "One correlated cloud": correlated,
}


def detected(score, good, faulty):
    return np.mean(score(faulty) < np.quantile(score(good), 0.01))


def measured(train, good, faults):
    """For each fault: our false alarms at the 1% asked for, then each method's detection."""
    ours, paper = (HypersphereDetector(published=published).fit(train) for published in (False, True))
    covariance = EmpiricalCovariance().fit(train)
    svms = [
        make_pipeline(StandardScaler(), OneClassSVM(nu=nu, gamma=gamma / train.shape[1])).fit(train).score_samples
        for gamma in (0.1, 1, 4, 16, 64)
        for nu in (0.01, 0.1)
    ]
    methods = [[ours.score_samples], [paper.score_samples], [lambda X: -covariance.mahalanobis(X)], svms]
    alarms = np.mean(ours.predict(good) < 0)
    return [[alarms, *(max(detected(s, good, faulty) for s in tried) for tried in methods)] for faulty in faults]


def row(name, figures, error):
    missed = figures[1] < max(figures[3:]) - 2 * error
    return f"| {name} | {' | '.join(f'{figure:.1%}' for figure in figures)} |{' MISSED' if missed else ''}"


def run():
    good, faulty = clusters(np.random.default_rng(0), 55_000, width=50)
    train, X = good[:5_000], np.vstack([good[5_000:], faulty[5_000:]])
    models = HypersphereDetector().fit(train), OneClassSVM(nu=0.1).fit(train)
    models[0].score_samples(X[:10])
    (our_time, ours), (their_time, theirs) = (timed(partial(model.score_samples, X)) for model in models)
    ours, theirs = (detected(np.asarray, *np.split(scores, 2)) for scores in (ours, theirs))
    answers = f"{ours:.1%} and {theirs:.1%} detected at 1% false alarms"
    peer = f"OneClassSVM, {len(models[1].support_)} support vectors"
    yield Comparison("Hypersphere scoring, 100,000 x 50", peer, our_time, their_time, 50, answers, ours >= theirs)
    yield (
        "\n| Data | False alarms at 1% asked for | Detected | As published | T-squared | OneClassSVM |\n|---|"
        + "--:|" * 5
    )
    for name, shape in SHAPES.items():
        rngs = map(np.random.default_rng, range(4))
        samples = [(shape(rng, 1_500)[0], *shape(rng, 4_000)) for rng in rngs]
        figures = np.array([measured(train, good, [faulty])[0] for train, good, faulty in samples])
        yield row(
            name, figures.mean(axis=0), np.hypot(figures[:, 1].std(ddof=1), figures[:, 3:].max(axis=1).std(ddof=1)) / 2
        )
    if data := os.environ.get("YIELDMINER_TEST_DATA"):
        train, good, faults = tennessee_eastman(Path(data))
        for (number, faulty), figures in zip(faults.items(), measured(train, good, faults.values()), strict=True):
            yield row(
                f"Tennessee Eastman, fault {number}", figures, np.sqrt(figures[1] * (1 - figures[1]) / len(faulty))
            )
