"""From readings to the standardised terms that a classifier sees."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Dataset, Parameter
from yieldminer_algorithms.data.profile import SAMPLE_ROWS, profile_of
from yieldminer_algorithms.data.sampling import sample_rows
from yieldminer_algorithms.data.terms import centred_terms

_TAILS = np.array([0.01, 0.99])
_UNLIMITED = 1e150
_TILE_CELLS = 200_000


@dataclass(frozen=True)
class Term:
    """A measurement, or whether a category has one level."""

    parameter: int
    level: int
    """-1 for a measurement."""
    low: float
    high: float
    """Readings beyond these limits count as the limit."""
    mean: float
    spread: float


@dataclass(frozen=True)
class Features:
    parameters: list[Parameter]
    terms: list[Term]

    @cached_property
    def _columns(self) -> Floats:
        rows = [(t.parameter, t.level, t.low, t.high, t.mean, t.spread) for t in self.terms]
        return np.array(rows, dtype=np.float64).reshape(-1, 6).T[:, :, None]

    @cached_property
    def owners(self) -> Ints:
        """Each term's parameter."""
        return self._columns[0, :, 0].astype(np.int64)

    def read(self, values: Floats) -> Floats:
        """Terms by units, in standard deviations. A gap, or a level that was never seen, counts as the mean."""
        _, level, low, high, mean, spread = self._columns
        terms = _limited(values[self.owners], level, low, high)
        terms -= mean
        terms /= spread
        terms[np.isnan(terms)] = 0
        return terms

    def keep(self, terms: Ints) -> "Features":
        """These terms, and only the parameters that they need."""
        places = {owner: place for place, owner in enumerate(dict.fromkeys(self.owners[terms].tolist()))}
        kept = [replace(self.terms[term], parameter=places[self.terms[term].parameter]) for term in terms]
        return Features([self.parameters[owner] for owner in places], kept)

    def readings(self, dataset: Dataset) -> Floats:
        """The parameters' values in a dataset, found by name."""
        return dataset.collect([dataset.index[parameter.name] for parameter in self.parameters])

    def label(self, term: int) -> str:
        parameter, level = self.parameters[self.terms[term].parameter], self.terms[term].level
        return f"{parameter.name} = {parameter.levels[level]}" if parameter.levels else parameter.name


def features_of(dataset: Dataset, limited: bool = True) -> tuple[Features, Floats]:
    """The features of a dataset that fits in memory, and its own terms as float32. Constant terms are left out.

    If `limited`, a measurement is held within the range of the middle 98% of either grade, widened by half. A sensor's
    glitch then cannot steer the fit, while the defects' own extremes still count.
    """
    values, layout = dataset.collect(), centred_terms(dataset)
    low, high = np.full(len(layout), -_UNLIMITED), np.full(len(layout), _UNLIMITED)
    if limited:
        measured = layout.level < 0
        low[measured], high[measured] = (limit[layout.column[measured]] for limit in _limits(dataset))
    X, mean, spread = np.empty((len(layout), len(dataset)), np.float32), np.empty(len(layout)), np.empty(len(layout))
    step = max(1, _TILE_CELLS // len(dataset))
    for part in (slice(start, start + step) for start in range(0, len(layout), step)):
        tile = _limited(values[layout.column[part]], layout.level[part, None], low[part, None], high[part, None])
        tile -= layout.origin[part, None]
        gaps = np.isnan(tile)
        tile[gaps] = 0
        offset = tile.sum(axis=1) / np.maximum(len(dataset) - gaps.sum(axis=1), 1)
        tile -= offset[:, None]
        tile[gaps] = 0
        mean[part], spread[part] = layout.origin[part] + offset, np.sqrt(np.vecdot(tile, tile) / len(dataset))
        X[part] = tile / np.maximum(spread[part, None], 1e-300)
    varies = spread > 1e-14 * np.abs(mean)
    fields = (field[varies].tolist() for field in (layout.column, layout.level, low, high, mean, spread))
    features = Features(dataset.parameters, [Term(*term) for term in zip(*fields, strict=True)])
    return features, X if varies.all() else X[varies]


def _limited(readings: Floats, level: Floats | Ints, low: Floats, high: Floats) -> Floats:
    if len(rows := np.flatnonzero(level >= 0)):
        readings[rows] = np.where(np.isnan(readings[rows]), np.nan, readings[rows] == level[rows])
    return np.clip(readings, low, high, out=readings)


def _limits(dataset: Dataset) -> tuple[Floats, Floats]:
    is_bad = dataset.units.outcome.is_bad
    samples = [rows[sample_rows(len(rows), SAMPLE_ROWS)] for rows in (np.flatnonzero(is_bad), np.flatnonzero(~is_bad))]
    ends = np.hstack([profile_of(dataset.take(rows)).quantiles(_TAILS) for rows in samples])
    low, high = np.fmin.reduce(ends, axis=1), np.fmax.reduce(ends, axis=1)
    margin = (high - low) / 4
    # A reading that is nearly always the same, or nearly always missing, has no range to be held within.
    return np.where(margin > 0, low - margin, -_UNLIMITED), np.where(margin > 0, high + margin, _UNLIMITED)
