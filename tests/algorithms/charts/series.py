"""Series with no pattern in them, as plants make them, and series with a known one."""

import numpy as np
from scipy.signal import lfilter


def autoregression(rng, count, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=count + 200))[200:]


def lots(rng, count, size, spread):
    return rng.normal(size=count) + spread * rng.normal(size=count)[(np.arange(count) + rng.integers(size)) // size]


STABLE = {
    "White noise": lambda rng, n: rng.normal(size=n),
    "Heavy tails": lambda rng, n: rng.standard_t(2, n),
    "Skewed": lambda rng, n: rng.lognormal(size=n),
    "Rare counts": lambda rng, n: rng.poisson(0.1, n),
    "A third missing": lambda rng, n: np.where(rng.random(n) < 1 / 3, np.nan, autoregression(rng, n, 0.3)),
    "Autocorrelation 0.5": lambda rng, n: autoregression(rng, n, 0.5),
    "Autocorrelation 0.9": lambda rng, n: autoregression(rng, n, 0.9),
    "Unnamed lots, mild": lambda rng, n: lots(rng, n, min(n // 20, 25), 0.4),
    "Unnamed lots, strong": lambda rng, n: lots(rng, n, min(n // 20, 25), 2),
}


def planted(rng, window, count):
    """A generated window of 60 amid white noise, and where it starts."""
    start = int(rng.integers(count - len(window) + 1))
    series = rng.normal(size=count)
    series[start : start + len(window)] = window
    return series, start
