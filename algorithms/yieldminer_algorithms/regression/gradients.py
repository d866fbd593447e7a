"""Every term's covariance with the residuals of many fits, in one pass: the lasso's check of optimality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Block
from yieldminer_algorithms.data.terms import Terms
from yieldminer_algorithms.kernels import in_threads, summing_kernel
from yieldminer_algorithms.regression.study import Study, Training

_ROWS, _TERMS = 2_048, 96


@dataclass(frozen=True, eq=False)
class Lines:
    """Fitted lines of one training, a row of slopes each, about the origins of the terms and of the target."""

    training: Training
    terms: Ints
    slopes: Floats
    intercepts: Floats

    def predict(self, values: Floats, terms: Terms, rows: Ints) -> Floats:
        """Rows by lines."""
        return terms[self.terms].read(values, rows, self.training.mean[self.terms]).T @ self.slopes.T + self.intercepts


def gradients(study: Study, fits: Sequence[Lines]) -> list[Floats]:
    """For each fit, terms by lines, weighted as in its training. Single precision: they only choose working sets."""
    period, targets = study.period, study.targets
    bounds = np.cumsum([0, *(len(fit.slopes) for fit in fits)])
    # Narrowing is safe once terms and residuals are of order one.
    term_scale, target_scale = study.whole.weight, float(targets[0].std())

    def measure(block: Block, terms: Terms) -> Floats:
        sums = np.zeros((2, len(terms), bounds[-1]), dtype=np.float32)
        for rows in np.array_split(np.arange(len(block.rows)), 1 + len(block.rows) // _ROWS):
            residuals = np.zeros((len(rows), bounds[-1]), dtype=np.float32)
            for fit, start, stop in zip(fits, bounds, bounds[1:], strict=False):
                inside = np.flatnonzero(fit.training.periods[period[block.rows[rows]]])
                target = targets[fit.training.target, block.rows[rows[inside]], None]
                residuals[inside, start:stop] = (target - fit.predict(block.values, terms, rows[inside])) / target_scale
            _accumulate(block.values, terms, term_scale, rows, residuals, sums)
        return sums

    present, at_gaps = study.terms.fold(study.dataset, np.arange(len(study.terms)), measure)
    spread = np.divide(1, term_scale, out=np.zeros_like(term_scale), where=term_scale > 0)
    found = []
    for fit, start, stop in zip(fits, bounds, bounds[1:], strict=False):
        # Residuals sum to zero, so centring the terms would change nothing.
        total = present[:, start:stop] * spread[:, None] + at_gaps[:, start:stop] * fit.training.mean[:, None]
        found.append(total * (fit.training.weight * target_scale / fit.training.size)[:, None])
    return found


def _accumulate(values: Floats, terms: Terms, scale: Floats, rows: Ints, residuals: Floats, sums: Floats) -> None:
    def part(start: int, stop: int) -> None:
        wide, narrow = np.empty((_TERMS, len(rows))), np.empty((_TERMS, len(rows)), dtype=np.float32)
        for first in range(start, stop, _TERMS):
            some = slice(first, min(first + _TERMS, stop))
            tile = terms[some].read(values, rows, out=wide[: some.stop - first])
            _narrow(tile, scale[some], residuals, narrow, sums[1, some])
            sums[0, some] += narrow[: len(tile)] @ residuals

    in_threads(part, len(terms), grain=_TERMS, per_core=2)


@summing_kernel
def _narrow(tile: Floats, scale: Floats, residuals: Floats, narrow: Floats, at_gaps: Floats) -> None:
    """Scale the tile with zeros for its gaps, and add up the residuals of the units that have those gaps."""
    for term in range(len(tile)):
        readings, target, factor, gaps = tile[term], narrow[term], scale[term], 0
        for row in range(len(readings)):
            missing = readings[row] != readings[row]
            target[row] = 0.0 if missing else readings[row] * factor
            gaps += missing
        for row in range(len(readings) if gaps else 0):
            if readings[row] != readings[row]:
                for line in range(residuals.shape[1]):
                    at_gaps[term, line] += residuals[row, line]
