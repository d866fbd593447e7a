"""The nested comparison of nine classifiers against GridSearchCV inside cross-validation, on all cores.

Both get the same folds and grids, tune by AUC, and report each outer fold's AUC. scikit-learn's network is trained by
L-BFGS, for as many iterations as Yieldminer's has epochs.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.harness import Comparison, timed
from tests.algorithms.contest.twins import twin
from tests.datasets import make_dataset
from tests.welds import spot_welds
from yieldminer_algorithms.classifiers.splits import folds_of
from yieldminer_algorithms.contest.learners import LEARNERS
from yieldminer_algorithms.contest.nested import Costs, held_out_scores, record_of
from yieldminer_algorithms.contest.result import ContestOptions
from yieldminer_algorithms.kernels import single_threaded_blas

roc_auc = get_scorer("roc_auc")


def nested(dataset, fold):
    options, is_bad = ContestOptions(), dataset.units.outcome.is_bad
    with single_threaded_blas():
        scores = held_out_scores(dataset, fold, options)[0].values()
        return np.array([record_of(own, fold, is_bad, Costs(is_bad.mean(), 1), options).auc.mean() for own in scores])


def outer_fold(name, X, y, fold, held):
    models = [twin(name, setting, X, y[~held]) for setting in LEARNERS[name].settings]
    pipeline = Pipeline([("scale", StandardScaler()), ("model", models[0])])
    # With one setting there is nothing to search for.
    if len(models) == 1:
        return roc_auc(pipeline.fit(X[~held], y[~held]), X[held], y[held])
    search = GridSearchCV(pipeline, {"model": models}, scoring=roc_auc, cv=LeaveOneGroupOut())
    return search.fit(X[~held], y[~held], groups=fold[~held]).score(X[held], y[held])


def grid_searches(X, y, fold):
    jobs = (delayed(outer_fold)(name, X, y, fold, fold == held) for name in LEARNERS for held in np.unique(fold))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.reshape(Parallel(n_jobs=-1)(jobs), (len(LEARNERS), -1)).mean(axis=1)


def compared(units, folds):
    X, y = spot_welds(0, units)
    dataset = make_dataset(X, y)
    fold = folds_of(dataset.units, folds)
    ours, our_aucs = timed(lambda: nested(dataset, fold), budget=1)
    theirs, their_aucs = timed(lambda: grid_searches(X, y, fold), repeats=1)
    gap = np.abs(our_aucs - their_aucs).max()
    answers = f"mean AUC {our_aucs.mean():.3f} and {their_aucs.mean():.3f}; each classifier's within {gap:.3f}"
    work = f"Nine classifiers, nested {folds}-fold, {units:,} x 4"
    return Comparison(work, "GridSearchCV in each fold", ours, theirs, 2, answers, gap < 0.03)


def run():
    compared(60, 3)
    yield compared(330, 10)
    yield compared(2_000, 5)
