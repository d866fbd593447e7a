"""Five UCI sets, with their 10-fold errors in Liu, Hsu and Ma's paper on CBA."""

import polars as pl
from sklearn.model_selection import StratifiedKFold, cross_val_score

from yieldminer_algorithms import CBAClassifier

PAPER_ERRORS = {
    "tic-tac-toe.data": 0.0,
    "breast-cancer-wisconsin.data": 0.042,
    "iris.csv": 0.071,
    "wine.csv": 0.084,
    "pima-indians-diabetes.csv": 0.276,
}


def read_set(data, name):
    frame = pl.read_csv(data / "cba" / name, has_header=False, null_values="?", infer_schema_length=None)
    frame = frame.drop_nulls(pl.nth(-1))
    return frame[:, int(name.startswith("breast")) : -1], frame[:, -1].to_numpy()


def ten_fold_error(X, y, seed=0):
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    return 1 - cross_val_score(CBAClassifier(), X, y, cv=folds, error_score="raise").mean()
