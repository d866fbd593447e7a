"""Ranks the parameters that differ between two sides."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.comparison.indicators import Indicators, measure
from yieldminer_algorithms.comparison.overlay import overlay
from yieldminer_algorithms.comparison.result import Comparison, Difference, Indicator, Pair, Side, Trait
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.terms import Terms, terms_of
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.multiplicity import LEVEL, holm

INDICATORS: tuple[Indicator, ...] = get_args(Indicator)
_PAIRED = ("mean", "median", "sd", "missing", "count", "low", "high")
FORMULA_NAMES = [*(f"{name}_{side}" for name in _PAIRED for side in "ab"), "distance", "p"]

Formula = Callable[[dict[str, Floats]], Floats]
"""From each of `FORMULA_NAMES` by terms, to a score by terms. Higher comes first, and NaN is left out."""


def compare(
    dataset: Dataset,
    in_b: Flags,
    by: Indicator | Literal["any"] | Formula = "any",
    *,
    top: int = 10,
    names: tuple[str, str] = ("A", "B"),
) -> Comparison:
    """Established differences come first, by size, and then the others, by evidence. Ties break by name."""
    for name, inside in zip(names, (~in_b, in_b), strict=True):
        if not inside.any():
            raise InputError(f"No unit is on the side '{name}', so there is nothing to compare.")
    terms = terms_of(dataset)
    found = measure(dataset, terms, in_b)
    wanted = np.array([callable(by) or by in ("any", indicator) for indicator in INDICATORS])
    p_values = _tests(found, terms, wanted)
    adjusted, tested = p_values.copy(), ~np.isnan(p_values)
    adjusted[tested] = holm(p_values[tested])
    least = np.fmin.reduce(adjusted, axis=1)
    established = least <= LEVEL
    if callable(by):
        paired = [getattr(found, name)[:, side].astype(np.float64) for name in _PAIRED for side in (0, 1)]
        score = by(dict(zip(FORMULA_NAMES, [*paired, found.distance, least], strict=True)))
        order = np.argsort(-score, kind="stable")
    else:
        score = _size(found, by)
        order = np.lexsort((-score, np.where(established, 0, np.fmin.reduce(p_values, axis=1, initial=1))))
    best = _one_per_parameter(order[np.isfinite(score[order])], terms, top)

    def difference(term: int, readings: Floats) -> Difference:
        parameter, level = terms.source(dataset, term)
        return Difference(
            parameter.name,
            level,
            parameter.unit,
            float(score[term]),
            _number(least[term]),
            [indicator for indicator, p in zip(INDICATORS, adjusted[term], strict=True) if p <= LEVEL],
            _number(found.distance[term]),
            overlay(parameter, readings, in_b),
            *(_pair(values[term]) for values in (found.mean, found.median, found.sd, found.missing)),
        )

    def side(place: int, inside: Flags) -> Side:
        traits = _representative(dataset, terms, found, established, place, top)
        return Side(names[place], int(inside.sum()), len(np.unique(dataset.units.lot[inside])), traits)

    return Comparison(
        sides=(side(0, ~in_b), side(1, in_b)),
        by="formula" if callable(by) else by,
        parameters=len(dataset.parameters),
        established=None if np.isnan(found.p_values).all() else len(np.unique(terms.column[established])),
        differences=[difference(term, dataset.collect(terms.column[[term]])[0]) for term in best],
        lots_known=dataset.units.lot_names is not None,
    )


def _tests(found: Indicators, terms: Terms, wanted: Flags) -> Floats:
    """Terms by indicators. One 5% budget covers every parameter and every wanted indicator."""
    p_values, is_level = np.where(wanted, found.p_values, np.nan), terms.level >= 0
    # A level has one thing to differ in, its share. That is a mean, and also its category's distribution.
    p_values[is_level, :4] = np.nan
    if wanted[0] or wanted[3]:
        p_values[is_level, 3 if wanted[3] else 0] = found.p_values[is_level, 0]
    return p_values


@np.errstate(all="ignore")  # Readings near the largest number have no size.
def _size(found: Indicators, by: Indicator | Literal["any"]) -> Floats:
    """Between 0 and 1, whatever the unit of measure."""
    if by in ("any", "distribution", "missing"):
        gaps = np.abs(found.missing[:, 0] - found.missing[:, 1])
        return {"any": np.fmax(found.distance, gaps), "distribution": found.distance, "missing": gaps}[by]
    values, scales = {
        "mean": (found.mean, found.sd),
        "median": (found.median, found.high - found.low),
        "spread": (found.sd, found.sd),
    }[by]
    gap = np.abs(values[:, 0] - values[:, 1])
    return np.asarray(gap / np.where(gap > 0, gap + np.nan_to_num(scales).mean(axis=1), 1))


def _representative(
    dataset: Dataset, terms: Terms, found: Indicators, established: Flags, side: int, top: int
) -> list[Trait]:
    """The differing parameters whose usual range on this side leaves out the most of the other side."""
    is_level = terms.level >= 0
    own = np.where(is_level, found.mean[:, side], found.own_share[:, side])
    other = np.where(is_level, found.mean[:, 1 - side], found.other_share[:, side])
    order = np.argsort(other - own, kind="stable")
    traits = []
    for term in _one_per_parameter(order[(established & (own - other > 0.05))[order]], terms, top):
        parameter, level = terms.source(dataset, term)
        usual = _pair(np.array([found.low[term, side], found.high[term, side]]))
        traits.append(Trait(parameter.name, level, parameter.unit, usual, float(own[term]), float(other[term])))
    return traits


def _one_per_parameter(order: Ints, terms: Terms, top: int) -> list[int]:
    return [int(order[place]) for place in np.sort(np.unique(terms.column[order], return_index=True)[1])[:top]]


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _pair(values: Floats) -> Pair:
    return _number(values[0]), _number(values[1])
