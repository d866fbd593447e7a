"""Folds and halves, made of whole periods so that no lot is ever on both sides."""

import numpy as np

from yieldminer_algorithms.arrays import Flags, Ints
from yieldminer_algorithms.regression.study import Study


def failing_periods(study: Study) -> Flags:
    """The periods that hold a unit of the rarer grade; for a numeric target, all."""
    outcome = study.dataset.units.outcome
    if outcome.kind == "number":
        return study.everything
    return np.bincount(study.period, outcome.values == (outcome.values.mean() <= 0.5)) > 0


def folds_of(study: Study, most: int) -> Ints:
    """Each period's fold. Folds are stretches of time, since a drifting parameter predicts neighbouring lots."""
    failing = failing_periods(study)
    count = min(most, int(failing.sum()))
    fold = np.arange(len(failing)) * count // len(failing)
    if len(np.unique(fold[failing])) < 2:
        # One stretch holds every failure, and a fit without it would have nothing to learn from.
        fold = np.arange(len(failing)) % count
        fold[failing] = np.arange(failing.sum()) % count
    return np.unique(fold, return_inverse=True)[1]


def halves_of(study: Study, count: int, seed: int) -> list[Flags]:
    """Random halves, each followed by its complement. Neighbours are parted, so every half spans the whole time."""
    periods, random = len(study.sizes), np.random.default_rng(seed)
    halves: list[Flags] = []
    while len(halves) < count:
        first = random.random((periods + 1) // 2) < 0.5
        half = np.column_stack([first, ~first]).ravel()[:periods]
        halves += [half, ~half]
    return halves[:count]
