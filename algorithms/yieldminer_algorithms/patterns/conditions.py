"""The conditions that patterns are made of: runs of a measurement's bins, and sets of a category's levels."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Dataset, Parameter
from yieldminer_algorithms.data.sampling import sample_rows
from yieldminer_algorithms.rules import Condition
from yieldminer_algorithms.rules.rule import round_between

SAMPLE_CELLS = 20_000_000
MOST_LEVELS = 64
_FEW_VALUES = 6
_FEW_LEVELS = 4

Cut = tuple[float, float]
"""The bound of the readings below a cut, and that of the readings above it."""


def conditions_of(dataset: Dataset, halvings: int) -> list[Condition]:
    """Measurements are cut at each end's half, quarter and so on, `halvings` times."""
    rows = sample_rows(len(dataset), max(2_000, min(200_000, SAMPLE_CELLS // len(dataset.parameters))))
    is_bad, conditions = dataset.units.outcome.is_bad[rows], list[Condition]()
    for parameter, values in zip(dataset.parameters, dataset.collect(rows=rows), strict=True):
        known = ~np.isnan(values)
        if not known.any():
            continue
        if parameter.levels is None:
            conditions += _of_measurement(parameter, np.sort(values[known]), halvings)
        else:
            conditions += _of_category(parameter, values[known].astype(np.int64), is_bad[known])
        if not known.all():
            conditions.append(Condition(parameter.name, "missing"))
    return conditions


def within(parameter: Parameter, low: float | None, high: float | None) -> Condition:
    return Condition(parameter.name, "within", low, high, (), parameter.unit)


def one_of(parameter: Parameter, codes: Ints | tuple[int, ...]) -> Condition:
    return Condition(parameter.name, "levels", levels=tuple((parameter.levels or ())[code] for code in sorted(codes)))


def cuts_at(ordered: Floats, shares: Floats) -> list[Cut]:
    """The cut nearest to each share of the sorted readings; a share of 0 or 1 gives the outermost."""
    steps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if not len(steps):
        return []
    places = steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, shares * len(ordered))]
    return [_cut(ordered, place) for place in places.tolist()]


def _cut(ordered: Floats, place: int) -> Cut:
    """A round number near a place. A reading that several units share, such as a setting, is its own bound."""
    near = ordered[max(place - 2, 0) : place + 2].tolist()
    if len(set(near)) == len(near):
        slack = min(place, len(ordered) - place) // 32
        bound = round_between(float(ordered[place + slack]), float(ordered[place - 1 - slack]))
        place = int(np.searchsorted(ordered, bound))
        if ordered[place] != bound:
            return bound, bound
    return float(ordered[max(place - 1, 0)]), float(ordered[place])


def _of_measurement(parameter: Parameter, ordered: Floats, halvings: int) -> Iterator[Condition]:
    distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
    if len(distinct) <= _FEW_VALUES:
        lower = upper = list(pairwise(distinct.tolist()))
        bands = windows = [(value, value) for value in distinct[1:-1].tolist()]
    else:
        shares = 0.5 ** np.arange(1, halvings + 1)
        cuts = cuts_at(ordered, np.concatenate([shares, 1 - shares]))
        lower, upper = cuts[:halvings], cuts[halvings:]
        windows = [(low[1], high[0]) for low, high in zip(lower, upper, strict=True) if low < high]
        bands = windows[:1]
    yield from (within(parameter, None, below) for below, _ in dict.fromkeys(lower))
    yield from (within(parameter, above, None) for _, above in dict.fromkeys(upper))
    yield from (within(parameter, *band) for band in bands)
    yield from (Condition(parameter.name, "outside", *window, (), parameter.unit) for window in dict.fromkeys(windows))


def _of_category(parameter: Parameter, codes: Ints, is_bad: Ints) -> list[Condition]:
    units, bad = np.bincount(codes), np.bincount(codes, is_bad)
    seen = np.flatnonzero(units)
    if len(seen) <= _FEW_LEVELS:
        sizes = range(1, max(len(seen), 2))
        return [one_of(parameter, chosen) for size in sizes for chosen in combinations(seen.tolist(), size)]
    excess = (bad[seen] - units[seen] * is_bad.mean()) / np.sqrt(units[seen])
    worst_first = seen[np.argsort(-excess, kind="stable")]
    alone = seen[np.argsort(-np.abs(excess), kind="stable")[:MOST_LEVELS]]
    # Long lists of the worst levels would fit chance, and nobody could act on them.
    sets = [order[:size] for order in (worst_first, worst_first[::-1]) for size in range(2, _FEW_LEVELS + 1)]
    return list(dict.fromkeys(one_of(parameter, chosen) for chosen in [*alone[:, None], *sets]))
