"""What an engineer would script in place of `yieldminer analyze`: python peer_script.py LINE.csv"""

import json
import sys

import numpy as np
import polars as pl
from fast_select import ReliefF
from lightgbm import LGBMClassifier
from mrmrs import mrmr
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LassoCV

frame = pl.read_csv(sys.argv[1])
bad = (frame["grade"] == "SCRAP").cast(pl.Int32)
frame = frame.drop("unit", "lot", "time", "grade").with_columns(pl.col(pl.String).rank("dense")).cast(pl.Float64)
frame = frame.fill_null(strategy="mean")
X, y, names = frame.to_numpy(), bad.to_numpy(), np.array(frame.columns)
scaled = (X - X.mean(axis=0)) / X.std(axis=0)

# Binned: scikit-learn's default estimator for measurements would take many times as long.
information = mutual_info_classif(np.digitize(scaled, [-1.5, -1, -0.5, 0, 0.5, 1, 1.5]), y, discrete_features=True)
picked = [feature.name for feature in mrmr(frame, bad, 20, "classification")]
relief = ReliefF(n_neighbors=10, backend="cpu").fit(X, y).feature_importances_
selected = {*names[np.argsort(-information)[:20]], *picked, *names[np.argsort(-relief)[:20]]}
LassoCV(cv=5).fit(scaled[:, np.isin(names, list(selected))], y)
gain = LGBMClassifier(importance_type="gain", verbose=-1).fit(X, y).feature_importances_
print(json.dumps(names[np.argsort(-gain)[:20]].tolist()))
