"""What a model of any kind depends on, and where it accepts units."""

from collections.abc import Mapping, Sequence

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.classifiers.model import Classifier
from yieldminer_algorithms.contest.result import MapAxis, Name, RegionMap
from yieldminer_algorithms.data import Dataset, Parameter
from yieldminer_algorithms.data.sampling import balanced_rows

_SHUFFLES = 5
_SHUFFLED_UNITS = 1_000
_PLOTTED_UNITS = 600
_GRID = 60


def importance_of(model: Classifier, dataset: Dataset, seed: int) -> list[tuple[str, float]]:
    """How far the mean scores of bad and good units close up when a parameter is shuffled, in standard deviations.

    The usual loss of AUC is nil for every parameter once the others still rank a few defects first.
    """
    values, grades = model.features.readings(dataset), dataset.units.outcome.is_bad
    rows = balanced_rows(grades.astype(np.int64), _SHUFFLED_UNITS, seed)
    donors = np.random.default_rng(seed).integers(0, len(dataset), _SHUFFLES * len(rows))
    scores, is_bad, losses = model.score(values[:, rows]), grades[rows], []
    spread = float(np.sqrt(np.cov(scores, aweights=1 / np.bincount(is_bad)[is_bad * 1], bias=True))) or 1.0
    for place, parameter in enumerate(model.parameters):
        shuffled = np.tile(values[:, rows], _SHUFFLES)
        shuffled[place] = values[place, donors]
        fall = scores - model.score(shuffled).reshape(_SHUFFLES, -1).mean(axis=0)
        losses.append((parameter.name, float(fall[is_bad].mean() - fall[~is_bad].mean()) / spread))
    return sorted(losses, key=lambda loss: -loss[1])


def region_of(models: Mapping[Name, Classifier], dataset: Dataset, names: Sequence[str]) -> RegionMap | None:
    """Over two parameters; None if no unit has readings of both."""
    columns, is_bad = [dataset.index[name] for name in names], dataset.units.outcome.is_bad
    pair = dataset.collect(columns)
    if not len(rows := np.flatnonzero(~np.isnan(pair).any(axis=0))):
        return None
    rows = rows[balanced_rows(is_bad[rows].astype(np.int64), _PLOTTED_UNITS)]
    x, y = (_axis(dataset.parameters[c], own[rows], is_bad[rows]) for c, own in zip(columns, pair, strict=True))
    mapped, margins = dict(zip(names, np.meshgrid(x.grid, y.grid), strict=True)), {}
    for name, model in models.items():
        values = np.empty((len(model.parameters), len(y.grid), len(x.grid)))
        for own, parameter, good in zip(values, model.parameters, model.features.readings(dataset), strict=True):
            own[:] = mapped.get(parameter.name, _typical(parameter, good[~is_bad]))
        scores = model.score(values.reshape(len(values), len(y.grid) * len(x.grid))).reshape(values.shape[1:])
        margins[name] = (scores - model.threshold).round(6).tolist()
    return RegionMap(x, y, margins)


def _axis(parameter: Parameter, readings: Floats, is_bad: Flags) -> MapAxis:
    # A few wild readings must not squeeze the rest into a corner.
    low, high = np.quantile(readings, [0.02, 0.98])
    near = readings[(2 * low - high <= readings) & (readings <= 2 * high - low)] if low < high else readings
    low, high, margin = near.min(), near.max(), np.ptp(near) / 30 or 0.5
    grid = np.arange(len(parameter.levels)) if parameter.levels else np.linspace(low - margin, high + margin, _GRID)
    return MapAxis(parameter, (grid * 1.0).tolist(), readings[~is_bad].tolist(), readings[is_bad].tolist())


def _typical(parameter: Parameter, readings: Floats) -> float:
    if not len(known := readings[~np.isnan(readings)]):
        return np.nan
    return float(np.bincount(known.astype(np.int64)).argmax() if parameter.levels else np.median(known))
