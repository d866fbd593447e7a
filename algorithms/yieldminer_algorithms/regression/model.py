"""A penalised model, with its penalty chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.regression.gradients import Lines
from yieldminer_algorithms.regression.options import Options
from yieldminer_algorithms.regression.study import Study, Training


@dataclass(frozen=True, eq=False)
class Model:
    fold: Ints
    """Each period's fold."""
    penalties: Floats
    """Falling, as far as the search went."""
    errors: Floats
    """Held-out mean squared errors, folds by penalties."""
    lines: list[Lines]
    """A line per penalty without each fold in turn, and last on all units."""
    caveat: str | None = None

    @property
    def best(self) -> int:
        return best_step(self.errors)

    def slopes(self, count: int) -> Floats:
        """The chosen model's slope for each of `count` terms."""
        slopes = np.zeros(count)
        slopes[self.lines[-1].terms] = self.lines[-1].slopes[self.best]
        return slopes


def best_step(errors: Floats) -> int:
    return int(errors.mean(axis=0).argmin())


def fold_trainings(study: Study, fold: Ints, options: Options) -> list[Training]:
    """Without each fold in turn, and last on all periods."""
    return [study.training(fold != out, standardize=options.standardize) for out in range(fold.max() + 2)]


def penalty_grid(options: Options, largest: float, span: float) -> Floats:
    if isinstance(options.penalties, Sequence):
        return np.unique(np.asarray(options.penalties, dtype=np.float64))[::-1]
    return (largest or 1.0) * np.geomspace(1, span, options.penalties)
