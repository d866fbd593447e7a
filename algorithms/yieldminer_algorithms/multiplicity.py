"""P-values adjusted for the number of tests."""

import numpy as np

from yieldminer_algorithms.arrays import Floats

LEVEL = 0.05


def holm(p_values: Floats) -> Floats:
    """Calling those at or below a level findings holds the chance of any false one to that level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
