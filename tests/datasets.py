"""Builds datasets for tests."""

import numpy as np

from yieldminer_algorithms.data import Dataset, Labels, MemoryBlocks, Outcome, Parameter, Units


def make_dataset(X, y, *, lots=None, names=None, levels=None, blocks=1, bad="high", product=None):
    """X is rows by parameters. A boolean y is pass/fail. `levels` maps a category's position to its level names."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    names = names or [f"p{column:04}" for column in range(X.shape[1])]
    parameters = [Parameter(name, (levels or {}).get(column)) for column, name in enumerate(names)]
    kind, bad = ("pass_fail", "SCRAP") if y.dtype == bool else ("number", bad)
    units = Units.of(
        Outcome("grade", kind, y.astype(float), bad), lots=_labels("lot", lots), product=_labels("product", product)
    )
    return Dataset(parameters, units, MemoryBlocks.split(np.ascontiguousarray(X.T), blocks))


def _labels(column, values):
    if values is None:
        return None
    names, codes = np.unique(values, return_inverse=True)
    return Labels(column, codes, [str(name) for name in names])
