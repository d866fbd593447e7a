"""CBA against pyarc, and its 10-fold error against the original paper's. The UCI sets need YIELDMINER_TEST_DATA.

Both get the paper's settings: support of 1% of all rows, confidence of 50%, no class weights, and here rules of up to
five conditions. Yieldminer starts from raw values; pyarc gets the same intervals ready-made, outside its time.
"""

import math
import os
from pathlib import Path

import numpy as np
import polars as pl
from pyarc import CBA, TransactionDB

from benchmarks.harness import Comparison, timed
from tests.algorithms.cba.uci import PAPER_ERRORS, read_set, ten_fold_error
from yieldminer_algorithms import CBAClassifier
from yieldminer_algorithms.cba.discretise import mdl_cuts

LENGTH = 5


def line():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5_000, 10))
    return pl.DataFrame(X), (X.sum(axis=1) + rng.normal(size=len(X)) > 2).astype(int)


def transactions(X, y):
    classes, columns = np.unique(y, return_inverse=True)[1], []
    for series in X:
        values = series.to_numpy()
        if series.dtype.is_numeric():
            known = ~np.isnan(values)
            values = np.where(known, np.searchsorted(mdl_cuts(values[known] * 1.0, classes[known]), values), -1)
        columns.append(values.astype(str))
    return TransactionDB(np.column_stack([*columns, y.astype(str)]).tolist(), [*X.columns, "class"])


def measured(X, y):
    """Each one's time, and its error on the training rows."""
    ready = transactions(X, y)
    model = CBAClassifier(min_support=0, min_count=math.ceil(len(y) / 100), max_length=LENGTH, balanced=False)
    our_time, ours = timed(lambda: model.fit(X, y))
    their_time, theirs = timed(lambda: CBA(0.01, 0.5, LENGTH + 1).fit(ready))
    return our_time, their_time, 1 - ours.score(X, y), 1 - theirs.rule_model_accuracy(ready)


def compared(work, target, our_time, their_time, ours, theirs):
    answers = f"training error {ours:.1%} and {theirs:.1%}"
    return Comparison(f"CBA, {work}", "pyarc", our_time, their_time, target, answers, ours <= theirs + 0.01)


def run():
    X, y = line()
    measured(X[:300], y[:300])
    yield compared("5,000 x 10", 20, *measured(X, y))
    if not (data := os.environ.get("YIELDMINER_TEST_DATA")):
        return
    sets = {name: read_set(Path(data), name) for name in PAPER_ERRORS}
    figures = np.array([measured(*table) for table in sets.values()])
    for name, row in zip(sets, figures, strict=True):
        yield compared(Path(name).stem, None, *row)
    yield compared("the five UCI sets together", 20, *figures[:, :2].sum(axis=0), *figures[:, 2:].mean(axis=0))
    yield "\n| Data | 10-fold error with default settings, mean of 5 shuffles | The paper's |\n|---|--:|--:|"
    errors = {name: np.mean([ten_fold_error(*table, seed) for seed in range(5)]) for name, table in sets.items()}
    for name, error in errors.items():
        yield f"| {Path(name).stem} | {error:.1%} | {PAPER_ERRORS[name]:.1%} |"
    yield f"| Mean | {np.mean(list(errors.values())):.1%} | {np.mean(list(PAPER_ERRORS.values())):.1%} |"
