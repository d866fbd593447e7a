"""Other ways to look for causes. Each takes a simulated table, and gives the columns or rules that it names."""

import numpy as np
import polars as pl
import pysubgroup
from lightgbm import LGBMClassifier
from scipy import stats
from sklearn.ensemble import RandomForestClassifier

TOP = 20


def parameters_of(table):
    return table.drop("unit", "lot", "time", "grade", "product", strict=False)


def arrays(table):
    """A column per measurement and per tool, with the name of the parameter behind each."""
    frame = parameters_of(table)
    tools = [series.name for series in frame if series.dtype == pl.String]
    frame = frame.to_dummies(tools, separator="=").cast(pl.Float32).fill_null(strategy="mean")
    names = np.array([name.split("=")[0] for name in frame.columns])
    return frame.to_numpy(), (table["grade"] == "SCRAP").to_numpy(), names


def best(names, importance):
    return set(list(dict.fromkeys(names[np.argsort(-importance)]))[:TOP])


def screening(table):
    X, bad, names = arrays(table)
    p_values = np.nan_to_num(stats.ttest_ind(X[bad], X[~bad]).pvalue, nan=1)
    return set(names[stats.false_discovery_control(p_values) <= 0.05])


def forest(table):
    X, bad, names = arrays(table)
    model = RandomForestClassifier(min_samples_leaf=5, n_jobs=-1, random_state=0)
    return best(names, model.fit(X, bad).feature_importances_)


def lightgbm(table):
    X, bad, names = arrays(table)
    model = LGBMClassifier(importance_type="gain", max_bin=63, verbose=-1, random_state=0)
    return best(names, model.fit(X, bad).feature_importances_)


def subgroups(table):
    """The columns of its best 20 rules. It searches LightGBM's top 20 columns, being too slow for 2,000."""
    frame = table.select(sorted(lightgbm(table))).with_columns(bad=table["grade"] == "SCRAP").to_pandas()
    space = []
    for name in frame.columns.drop("bad"):
        if table[name].dtype == pl.String:
            space += [pysubgroup.EqualitySelector(name, level) for level in frame[name].unique()]
        else:
            low, high = (frame[name].quantile(shares) for shares in ([0.04, 0.125, 0.25], [0.96, 0.875, 0.75]))
            space += [pysubgroup.IntervalSelector(name, -np.inf, cut) for cut in low]
            space += [pysubgroup.IntervalSelector(name, cut, np.inf) for cut in high]
    quality = pysubgroup.StandardQF(0.5)
    task = pysubgroup.SubgroupDiscoveryTask(frame, pysubgroup.BinaryTarget("bad", True), space, quality, TOP, 3)
    found = pysubgroup.BeamSearch(beam_width=50).execute(task).to_descriptions()
    return [frozenset(selector.attribute_name for selector in rule.selectors) for _, rule in found]
