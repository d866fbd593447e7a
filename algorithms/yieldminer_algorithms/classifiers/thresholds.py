"""Error rates at every threshold, from one sort and one cumulative sum."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints

_GRID = 400
_MARKS = np.array([0.01, 0.25, 0.75, 0.99])


@dataclass(frozen=True, eq=False)
class Sweep:
    """The shares of bad and of good units that score above each threshold, from the highest threshold down."""

    thresholds: Floats
    caught: Floats
    false_alarms: Floats

    @property
    def mpcd(self) -> Floats:
        """The probability of a correct decision on a good unit times that on a bad one."""
        return self.caught * (1 - self.false_alarms)

    def best(self, merit: Floats) -> float:
        """The threshold of most merit; of several, the middle one."""
        tied = np.flatnonzero(merit >= merit.max() - 1e-12)
        return float(self.thresholds[tied[len(tied) // 2]])

    def outline(self, most: int = 150) -> Ints:
        """Enough of the points to draw the curves."""
        travelled = self.caught + np.sqrt(self.false_alarms)
        places = np.searchsorted(travelled, np.linspace(0, travelled[-1], most))
        return np.unique(np.concatenate([places, np.maximum(places - 1, 0), [self.mpcd.argmax()]]))


def sweep(scores: Floats, is_bad: Flags) -> Sweep:
    """The candidates of the paper's OCTM, which lie midway between consecutive scores, and one beyond either end."""
    order = np.argsort(-scores)
    ordered = np.concatenate([[scores.max() + 1], scores[order], [scores.min() - 1]])
    flagged = np.flatnonzero(np.diff(ordered) < 0)
    bad = np.append(0, np.cumsum(is_bad[order]))[flagged]
    return Sweep((ordered[flagged] + ordered[flagged + 1]) / 2, bad / bad[-1], (flagged - bad) / (flagged - bad)[-1])


def smooth_sweep(scores: Floats, is_bad: Flags) -> Sweep:
    """With each grade's scores blurred by a normal kernel.

    The plain optimum sits just under the lowest of m defects, and so misses one new defect in m + 1 however well the
    grades are separated. Blurring lets it move into the gap.
    """
    grades = np.sort(scores[is_bad]), np.sort(scores[~is_bad])
    quantiles = np.array([own[(_MARKS * (len(own) - 1)).round().astype(np.int64)] for own in grades])
    margin = np.ptp(quantiles) / 10 or 1.0
    thresholds, step = np.linspace(quantiles.max() + margin, quantiles.min() - margin, _GRID, retstep=True)

    def above(own: Floats, quartiles: Floats) -> Floats:
        width = (min(own.std(), np.ptp(quartiles) / 1.34) or own.std()) * len(own) ** -0.2
        kernel = np.exp(-((np.arange(1 - _GRID, _GRID) / max(width / -step, 0.1)) ** 2) / 2)
        shares = 1 - np.searchsorted(own, thresholds, side="right") / len(own)
        return np.convolve(np.pad(shares, _GRID - 1, mode="edge"), kernel / kernel.sum(), mode="valid")

    return Sweep(thresholds, *map(above, grades, quantiles[:, 1:3]))
