"""The rare-event model: its L1 path against glmnet, and its errors against the paper's method and AIC and BIC.

glmnet is its authors' own build, `glmstar`. adelie needs NumPy 1, which the product does not run on, so it is not here.
Everything is fitted on the first three quarters and measured on the last. SECOM needs YIELDMINER_TEST_DATA.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl
from glmnet import LogNet
from scipy.special import expit
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import Comparison, Row, timed
from tests.datasets import make_dataset
from tests.welds import laser_welds, ultrasonic_welds
from yieldminer_algorithms import RareEventClassifier
from yieldminer_algorithms.classifiers.assessment import assess
from yieldminer_algorithms.classifiers.logistic import cross_entropy
from yieldminer_algorithms.contest.comparing import compare
from yieldminer_algorithms.contest.result import ContestOptions
from yieldminer_algorithms.rare.learning import detect_rare_events
from yieldminer_algorithms.rare.path import l1_path, penalties_for
from yieldminer_algorithms.rare.result import RareOptions

SEEDS = range(20)
METHODS = {
    "Default": RareOptions(),
    "The paper's": RareOptions("paper"),
    "L1 alone, by AIC": RareOptions("paper", "none", "aic"),
    "L1 alone, by BIC": RareOptions("paper", "none", "bic"),
}


def path(rows, columns):
    """Stations of 40 columns share a factor, and ten columns matter. The penalty falls to a hundredth."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, columns // 40)).repeat(40, axis=1)
    X = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))
    y = rng.random(rows) < expit(X[:, rng.choice(columns, 10, replace=False)] @ np.linspace(0.2, 1, 10))
    penalties = penalties_for(X.T, y, 100, 0.01)
    ours, coefs = timed(lambda: l1_path(X.T, y, penalties))
    theirs, peer = timed(lambda: LogNet(lambda_values=penalties, standardize=False).fit(X, y * 1))

    def objectives(coefs, intercepts):
        return cross_entropy(coefs @ X.T + intercepts[:, None], y).mean(axis=1) + penalties * np.abs(coefs).sum(axis=1)

    gap = np.abs(objectives(coefs[:, :-1], coefs[:, -1]) / objectives(peer.coefs_, peer.intercepts_) - 1).max()
    work = f"L1 logistic path, 100 penalties, {rows:,} x {columns:,}"
    return Comparison(work, "glmnet", ours, theirs, 2, f"objectives within {gap:.1g} of each other", gap < 1e-4)


def trials(welds, methods, fresh):
    """For each method, by seeds: test MPCD, parameters, test errors, and the error rate on many fresh units."""
    figures, is_bad = {name: [] for name in methods}, fresh.units.outcome.is_bad
    for seed in SEEDS:
        dataset = make_dataset(*welds(seed))
        for name, rows in figures.items():
            result = detect_rare_events(dataset, METHODS[name])
            model, tried = result.model, result.validation
            wrong = (model.score_dataset(fresh) > model.threshold) != is_bad
            errors = tried.false_alarms + tried.bad - tried.caught
            rows.append((result.assessment.mpcd.value, len(model.parameters), errors, wrong.mean()))
    return {name: np.array(rows).T for name, rows in figures.items()}


def table(title, figures, default_holds):
    titles = "Test MPCD | Parameters | At most | Test errors | Errors on fresh units, half bad"
    yield f"\n| {title}; means of {len(SEEDS)} seeds | {titles} |\n|---|--:|--:|--:|--:|--:|"
    for name, (mpcd, sizes, errors, fresh) in figures.items():
        cells = [f"{mpcd.mean():.3f}", f"{sizes.mean():.2f}", int(sizes.max()), f"{errors.mean():.2f}"]
        yield Row([name, *cells, f"{fresh.mean():.2%}"], default_holds or name != "Default")


def secom(data):
    frame = pl.read_csv(data / "secom/secom.csv.gz", infer_schema_length=None).sort("time", maintain_order=True)
    X, y = frame.drop("time", "result").to_numpy().astype(float), (frame["result"] == "fail").to_numpy()
    dataset, shuffled = make_dataset(X, y), np.empty(len(y))
    for seen, held in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
        # The donors' protocol ignores time, so the inner folds do too.
        seen = np.random.default_rng(0).permutation(seen)
        shuffled[held] = RareEventClassifier().fit(X[seen], y[seen]).decision_function(X[held])
    assessments = {
        "Rare-event model, shuffled 10-fold": assess(shuffled, 0, dataset.units)[1],
        "Rare-event model, forward in time": detect_rare_events(dataset, RareOptions()).assessment,
        "The comparison's choice, forward in time": compare(dataset, ContestOptions()).assessment,
    }
    yield "\n| SECOM, with 95% intervals | Balanced error | AUC |\n|---|---|---|"
    for name, found in assessments.items():
        caught, alarms, auc = found.catch.caught, found.catch.false_alarms, found.auc
        error, low, high = (
            1 - np.array([caught.value - alarms.value, caught.high - alarms.low, caught.low - alarms.high])
        ) / 2
        yield f"| {name} | {error:.1%} ({low:.1%} to {high:.1%}) | {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}) |"


def run():
    path(200, 80)
    yield path(5_000, 2_000)
    rare = trials(ultrasonic_welds, list(METHODS)[:2], make_dataset(*ultrasonic_welds(1_000, 20_000, 10_000)))
    mpcd, sizes, *_ = rare["Default"]
    yield from table("40,000 x 54, 36 bad", rare, mpcd.mean() >= 0.97 and sizes.max() <= 6)
    wide = trials(laser_welds, METHODS, make_dataset(*laser_welds(1_000, units=20_000)))
    # Twenty tests of 79 units hold about ten errors in all, too few to tell the methods apart.
    default, _, *peers = (figures[[1, 3]].mean(axis=1) for figures in wide.values())
    yield from table("317 x 2,199, half bad", wide, (default <= np.min(peers, axis=0)).all())
    if data := os.environ.get("YIELDMINER_TEST_DATA"):
        yield from secom(Path(data))
