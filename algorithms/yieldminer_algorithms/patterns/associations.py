"""Frequent combinations and association rules with no regard to the outcome, mined by mlxtend."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from yieldminer_algorithms.arrays import Flags
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.data.profile import profile_of
from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.patterns.best import SLACK
from yieldminer_algorithms.patterns.class_rules import mine_class_rules
from yieldminer_algorithms.patterns.conditions import cuts_at, one_of, within
from yieldminer_algorithms.rules import Condition, Rule

MOST_COMBINATIONS = 50_000
MOST_READINGS = 50_000_000
_MOST_WORK = 2e11
"""Combinations times units times conditions."""

Find = Literal["combinations", "rules"]


@dataclass(frozen=True)
class AssociationOptions:
    """The `associations` node documents each."""

    find: Find = "combinations"
    k: int = 100
    bins: int = 3
    min_support: float = 0.1
    min_confidence: float = 0.8
    max_length: int = 3


@dataclass(frozen=True)
class Association:
    given: Rule
    then: Rule | None
    """None for a frequent combination."""
    units: int
    confidence: float | None
    lift: float
    """How many times as common it is as it would be if its parts were independent."""


@dataclass(frozen=True)
class Associations:
    find: Find
    listed: list[Association]
    found: int
    units: int
    parameters: int


def find_associations(dataset: Dataset, options: AssociationOptions) -> Associations:
    """Combinations of two or more conditions, the commonest first; or rules, by lift."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori, association_rules

    size = len(dataset)
    least = int(np.searchsorted(np.arange(size + 1) / size, options.min_support))
    conditions, items = _items(dataset, options, least)
    shares, rows = items.mean(axis=0), list[tuple[Any, ...]]()
    if conditions:
        # Half a unit less, as mlxtend's own rounding loses 7 of 25 units at a support of 0.28.
        sets = apriori(pd.DataFrame(items), (least - 0.5) / size, max_len=options.max_length, low_memory=True)
        if options.find == "combinations":
            rows = [(s, (), at, None, at / shares[sorted(s)].prod()) for at, s in sets.to_numpy() if len(s) > 1]
        else:
            metrics = ["support", "confidence", "lift"]
            rules = association_rules(sets, size, min_threshold=options.min_confidence - SLACK, return_metrics=metrics)
            rows = list(rules[["antecedents", "consequents", *metrics]].itertuples(index=False))
    merit = 2 if options.find == "combinations" else 4
    rows.sort(key=lambda row: (-round(row[merit], 9), -row[2], sorted(row[0]), sorted(row[1])))

    def rule(chosen: frozenset[int]) -> Rule:
        return Rule(tuple(conditions[item] for item in sorted(chosen)))

    listed = [
        Association(rule(given), rule(then) if then else None, round(support * size), confidence, float(lift))
        for given, then, support, confidence, lift in rows[: options.k]
    ]
    return Associations(options.find, listed, len(rows), size, len(dataset.parameters))


def _items(dataset: Dataset, options: AssociationOptions, least: int) -> tuple[list[Condition], Flags]:
    """The frequent conditions, and units by conditions. Refuses what mlxtend could not finish."""
    advice = "Connect a ranking or choose fewer columns, raise min_support, or lower max_length."
    if len(dataset) * len(dataset.parameters) > MOST_READINGS:
        raise InputError(f"Associations take at most {MOST_READINGS:,} readings. Choose fewer columns or units.")
    profile, readings = profile_of(dataset), dataset.collect()
    frequent: dict[Condition, Flags] = {}
    for column in np.argsort(dataset.name_rank):
        parameter, values = dataset.parameters[column], readings[column]
        if parameter.levels is None:
            sample = profile.ordered[column, : profile.present[column]]
            cuts = dict.fromkeys(cuts_at(sample, np.arange(1, options.bins) / options.bins))
            ends = pairwise([(None, None), *cuts, (None, None)] if cuts else [])
            conditions = [within(parameter, low, high) for (_, low), (high, _) in ends]
        else:
            units = np.bincount(values[~np.isnan(values)].astype(np.int64))
            conditions = [one_of(parameter, code) for code in np.argwhere(units >= least)]
        for condition in conditions:
            if least <= (met := condition.holds(values, parameter)).sum() < len(met):
                frequent[condition] = met
    items = np.array(list(frequent.values()), dtype=bool).reshape(-1, len(dataset)).T
    most = min(MOST_COMBINATIONS, int(_MOST_WORK / max(items.size, 1)))
    try:
        everyone = np.ones(len(items), dtype=bool)
        mine_class_rules(
            items, everyone, min_count=least, min_confidence=0, max_length=options.max_length, max_rules=most
        )
    except InputError:
        raise InputError(f"More than {most:,} combinations are frequent. {advice}") from None
    return list(frequent), items
