"""The conditions that CBA's rules are made of: Fayyad and Irani's intervals, levels, and telling gaps."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import xlogy

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.sampling import balanced_rows
from yieldminer_algorithms.patterns.conditions import one_of, within
from yieldminer_algorithms.rules import Condition
from yieldminer_algorithms.rules.rule import round_between

_SAMPLE_ROWS = 100_000
_MOST_LEVELS = 256


def intervals_of(dataset: Dataset, classes: Ints, insist: bool = False) -> list[Condition]:
    """In the order of the parameters' names. With `insist`, a measurement's best cut is made however weak."""
    rows = balanced_rows(classes, _SAMPLE_ROWS)
    readings, classes = dataset.collect(rows=rows), classes[rows]
    conditions: list[Condition] = []
    for column in np.argsort(dataset.name_rank):
        parameter, known = dataset.parameters[column], ~np.isnan(readings[column])
        values = readings[column][known]
        if parameter.levels is not None:
            units = np.bincount(values.astype(np.int64))
            commonest = np.argsort(-units, kind="stable")[: min(np.count_nonzero(units), _MOST_LEVELS)]
            conditions += [one_of(parameter, (code,)) for code in sorted(commonest.tolist())]
        elif cuts := mdl_cuts(values, classes[known], insist):
            conditions += [within(parameter, *ends) for ends in pairwise([None, *cuts, None])]
        if not known.all() and mdl_cuts(known * 1.0, classes):
            conditions.append(Condition(parameter.name, "missing"))
    return conditions


def mdl_cuts(values: Floats, classes: Ints, insist: bool = False) -> list[float]:
    """Cut where the entropy of the classes falls most, for as long as that shortens their description."""
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    places = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    below = np.zeros((int(classes.max(initial=0)) + 1, len(values) + 1), dtype=np.int64)
    np.cumsum(classes == np.arange(len(below))[:, None], axis=1, out=below[:, 1:])
    below, sizes = below.take(places, axis=1), np.arange(len(values) + 1)
    x_log_x = xlogy(sizes, sizes)

    def entropy(counts: Ints) -> Floats:
        """In nats, summed over the units."""
        return np.asarray(x_log_x[counts.sum(axis=0)] - x_log_x[counts].sum(axis=0))

    cuts, spans = list[float](), [(0, len(places) - 1)]
    while spans:
        start, stop = spans.pop()
        if stop - start < 2:
            continue
        inner = below[:, start + 1 : stop]
        left, right = inner - below[:, start, None], below[:, stop, None] - inner
        best = int(np.argmin(np.round(entropy(left) + entropy(right), 9)))
        parts = np.array([left[:, best] + right[:, best], left[:, best], right[:, best]]).T
        total, units, kinds = entropy(parts), parts.sum(axis=0), (parts > 0).sum(axis=0)
        signs = np.array([1, -1, -1])
        cost = math.log(units[0] - 1) + math.log(3 ** int(kinds[0]) - 2) - signs @ (kinds * total / units)
        if signs @ total > (1e-9 if insist and not cuts else cost):
            low, high = values[places[start + 1 + best] - 1 :][:2].tolist()
            cuts.append(round_between(0.6 * low + 0.4 * high, 0.4 * low + 0.6 * high))
            spans += [(start, start + 1 + best), (start + 1 + best, stop)]
    return sorted(cuts)
