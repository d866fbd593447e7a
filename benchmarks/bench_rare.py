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

from benchmarks.harness import Comparison, timed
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


class Verdict(str):
    """A line of text that can miss a target."""

    holds = True


def verdict(text, holds):
    line = Verdict(f"\n{text}: {'holds' if holds else 'MISSED'}.")
    line.holds = holds
    return line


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


def trials(welds, methods):
    """For each method, seeds by test MPCD, parameters and test errors."""
    figures = {name: [] for name in methods}
    for seed in SEEDS:
        dataset = make_dataset(*welds(seed))
        for name, rows in figures.items():
            result = detect_rare_events(dataset, METHODS[name])
            errors = result.validation.false_alarms + result.validation.bad - result.validation.caught
            rows.append((result.assessment.mpcd.value, len(result.model.parameters), errors))
    return {name: np.array(rows).T for name, rows in figures.items()}


def table(title, figures):
    yield f"\n| {title}, {len(SEEDS)} seeds | Test MPCD | Parameters | At most | Test errors |\n|---|--:|--:|--:|--:|"
    for name, (mpcd, sizes, errors) in figures.items():
        yield f"| {name} | {mpcd.mean():.3f} | {sizes.mean():.2f} | {sizes.max():.0f} | {errors.mean():.2f} |"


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
    rare = trials(ultrasonic_welds, list(METHODS)[:2])
    yield from table("40,000 x 54, 36 bad", rare)
    mpcd, sizes, _ = rare["Default"]
    yield verdict("A mean MPCD of 0.97 with at most 6 parameters", mpcd.mean() >= 0.97 and sizes.max() <= 6)
    wide = trials(laser_welds, METHODS)
    yield from table("317 x 2,199, half bad", wide)
    default, _, *peers = (figures[1:].mean(axis=1) for figures in wide.values())
    yield verdict("No more parameters and no more errors than AIC or BIC", (default <= np.min(peers, axis=0)).all())
    if data := os.environ.get("YIELDMINER_TEST_DATA"):
        yield from secom(Path(data))
