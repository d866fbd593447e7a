"""Learns on the earlier lots' good units, and tries the model on the later lots. Importing this loads scikit-learn."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.svm import OneClassSVM

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Dataset, add
from yieldminer_algorithms.data.sampling import balanced_rows, sample_rows
from yieldminer_algorithms.hypersphere.learning import learn
from yieldminer_algorithms.hypersphere.model import Hyperspheres
from yieldminer_algorithms.hypersphere.options import SphereOptions
from yieldminer_algorithms.hypersphere.result import Alarm, HypersphereResult, Rival, Scored
from yieldminer_algorithms.intervals import mean_of
from yieldminer_algorithms.scoring import Validation
from yieldminer_algorithms.timeline import peaks

_MOST_ALARMS = 1_000
_MOST_DRIVERS = 3
_STRETCHES = 1_500
_SVDD_UNITS, _COMPARED_UNITS = 2_000, 5_000


def try_hyperspheres(
    dataset: Dataset,
    options: SphereOptions,
    earlier_share: float = 0.7,
    *,
    compare: bool = False,
    unit_of: Callable[[int], str | None] = lambda row: None,
) -> HypersphereResult:
    units, is_bad = dataset.units, dataset.units.outcome.is_bad
    earlier = units.earlier(earlier_share) if units.lot_count > 1 else np.ones(len(units), dtype=bool)
    good = dataset.take(np.flatnonzero(earlier & ~is_bad))
    model = learn(good, options)
    scores = _scores(model, dataset)
    flagged, later = scores > model.threshold, units.order[~earlier[units.order]]
    sides = [later[is_bad[later] == bad] for bad in (True, False)]
    caught, false_alarms = (mean_of(flagged[rows] * 1.0, units.lot[rows]) if len(rows) else None for rows in sides)
    which = "A random part of the units" if units.clock_kind == "none" else "The latest lots"
    alarms = _alarms(model, dataset, scores, later[flagged[later]], unit_of)
    return HypersphereResult(
        model,
        Validation(which, *(count for rows in sides for count in (len(rows), int(flagged[rows].sum())))),
        units.outcome.name or None,
        len(good),
        false_alarms,
        caught,
        units.clock_kind,
        [
            Scored(*_scored(dataset, scores, row))
            for row in later[peaks(scores[later], _STRETCHES, is_bad[later])].tolist()
        ],
        alarms,
        Counter(alarm.drivers[0][0] for alarm in alarms).most_common(),
        _rivals(model, good, dataset, np.sort(later), options) if compare and false_alarms else [],
    )


def _columns(model: Hyperspheres, dataset: Dataset) -> Ints:
    return np.array([dataset.index[parameter.name] for parameter in model.parameters])


def _scores(model: Hyperspheres, dataset: Dataset) -> Floats:
    scores = np.empty(len(dataset))
    for rows, part in dataset.blocks.fold(lambda b: [(b.rows, model.score(b.values))], add, _columns(model, dataset)):
        scores[rows] = part
    return scores


def _scored(dataset: Dataset, scores: Floats, row: int) -> tuple[int, float, float, bool]:
    return row, float(dataset.units.clock[row]), float(scores[row]), bool(dataset.units.outcome.is_bad[row])


def _alarms(
    model: Hyperspheres, dataset: Dataset, scores: Floats, rows: Ints, unit_of: Callable[[int], str | None]
) -> list[Alarm]:
    if not len(rows := np.sort(rows[np.argsort(-scores[rows], kind="stable")[:_MOST_ALARMS]])):
        return []
    values, alarms, lots = dataset.collect(_columns(model, dataset), rows), [], dataset.units.lot_names
    for row, readings, parts in zip(rows.tolist(), values.T, model.contributions(values).T, strict=True):
        drivers: list[tuple[str, float | str]] = []
        for place in np.argsort(-np.where(np.isnan(readings), -np.inf, parts), kind="stable")[:_MOST_DRIVERS]:
            parameter, reading = model.parameters[place], float(readings[place])
            if np.isnan(reading) or parts[place] < parts.max() / 4:
                break
            drivers.append((parameter.name, parameter.levels[int(reading)] if parameter.levels else reading))
        lot = lots[dataset.units.lot[row]] if lots else None
        alarms.append(Alarm(*_scored(dataset, scores, row), unit_of(row), lot, drivers or [("No readings", "")]))
    return sorted(alarms, key=lambda alarm: -alarm.score)


def _rivals(model: Hyperspheres, good: Dataset, dataset: Dataset, later: Ints, options: SphereOptions) -> list[Rival]:
    """The model beside its other form and one exact SVDD, each scored so that 1 is its own limit."""
    rate, is_bad = options.false_alarm_rate, dataset.units.outcome.is_bad
    rows = later[balanced_rows(is_bad[later].astype(np.int64), _COMPARED_UNITS)]
    values, is_bad = dataset.collect(_columns(model, dataset), rows), is_bad[rows]
    other = learn(good, replace(options, published=not options.published))
    ours, paper = (other, model) if options.published else (model, other)
    learnt = good.collect(_columns(model, good), sample_rows(len(good), _SVDD_UNITS))
    svdd = OneClassSVM(nu=rate).fit(model.complete(learnt))
    exact = 1 - svdd.decision_function(model.complete(values))

    def rival(method: str, scores: Floats) -> Rival:
        limits = 1, np.quantile(scores[~is_bad], 1 - rate)
        caught = (float((scores[is_bad] > limit).mean()) if is_bad.any() else None for limit in limits)
        return Rival(method, float((scores[~is_bad] > 1).mean()), *caught)

    return [
        rival("Whitened and calibrated spheres", ours.score(values)),
        rival("Spheres as published", paper.score(values)),
        rival("Exact SVDD", exact),
    ]
