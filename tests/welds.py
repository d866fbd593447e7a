"""Simulated data in the shapes of the papers' case studies, whose own data is not public."""

import numpy as np


def ultrasonic_welds(seed, units=40_000, bad=36):
    """54 features. The first four are shifted by 2.5 in the bad units, and the next twelve are near-copies of them."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(units, 54)), rng.permutation(units) < bad
    X[y, :4] += 2.5
    X[:, 4:16] = 0.97 * np.tile(X[:, :4], 3) + np.sqrt(1 - 0.97**2) * X[:, 4:16]
    return X, y


def laser_welds(seed, shift=5.0, units=317):
    """2,199 features, half bad. The first feature is shifted, and the next nine are near-copies of it."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(units, 2_199)), rng.permutation(units) < units // 2
    X[y, 0] += shift
    X[:, 1:10] = X[:, :1] + 0.3 * X[:, 1:10]
    return X, y


def spot_welds(seed, units=330):
    """Time, current, electrode and an idle column. A weld is bad with too little heat, or too much."""
    rng = np.random.default_rng(seed)
    time, current, electrode = rng.uniform(0.08, 0.4, units), rng.uniform(4, 8, units), rng.integers(0, 2, units)
    heat = np.log(current**2 * time) - 0.3 * electrode + 0.12 * rng.normal(size=units)
    return np.column_stack([time, current, electrode, rng.normal(size=units)]), (heat < 1.6) | (heat > 2.6)
