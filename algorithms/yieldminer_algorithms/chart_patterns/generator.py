"""Monte Carlo windows of the six patterns."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from yieldminer_algorithms.arrays import Floats

Pattern = Literal["normal", "cycle", "rising trend", "falling trend", "shift up", "shift down"]
PATTERNS: tuple[Pattern, ...] = get_args(Pattern)
WINDOW = 60


def generate(per_class: int, seed: int = 0, *, varied: bool = False) -> tuple[Floats, NDArray[Any]]:
    """Windows of 60 readings with standard normal noise, and their patterns, with the paper's ranges.

    If `varied`, they are as a plant's come: any phase, late and gentle trends, and sizes up to many times the noise.
    """
    rng, time = np.random.default_rng(seed), np.arange(WINDOW)

    def uniform(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (per_class, 1))

    def trend() -> Floats:
        return uniform(0.2, 0.5) * (0.25 * np.maximum(time - uniform(-10, 30), 0) if varied else time)

    def shift() -> Floats:
        return uniform(0.8, 2) * (time >= (uniform(10, 50) if varied else uniform(20, 40)))

    turns = time / uniform(6 if varied else 15, 30) + (uniform(0, 1) if varied else 0)
    shapes = [np.zeros((per_class, WINDOW)), uniform(0.8, 2) * np.sin(2 * np.pi * turns)]
    signal = np.vstack([*shapes, trend(), -trend(), shift(), -shift()])
    if varied:
        signal *= 1 + 9 * rng.random((len(signal), 1)) ** 3
    return signal + rng.normal(size=signal.shape), np.repeat(PATTERNS, per_class)
