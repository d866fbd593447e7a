"""Joins the versions of one cause, and settles their cuts on the readings themselves."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from yieldminer_algorithms.arrays import Flags
from yieldminer_algorithms.causes.between import BetweenLots
from yieldminer_algorithms.causes.ladders import PERIOD, Term
from yieldminer_algorithms.causes.search import Search
from yieldminer_algorithms.causes.trial import Terms, Verdict, cover_of, others
from yieldminer_algorithms.data import Dataset
from yieldminer_algorithms.rules import Period, Rule


@dataclass(frozen=True, eq=False)
class Merged:
    first: Verdict
    """The rule as searched. The p-value is its own."""
    versions: list[Terms]

    @cached_property
    def cover(self) -> Flags:
        return np.asarray(np.any([cover_of([term.cover for term in terms], 0) for terms in self.versions], axis=0))

    def rules(self, dataset: Dataset) -> list[Rule]:
        return [_rule(terms, dataset) for terms in self.versions]


def merge(search: Search, verdicts: list[Verdict]) -> list[Merged]:
    """Rules on the same columns are one cause. Each one's cuts are settled with the other causes set aside."""
    groups: dict[tuple[frozenset[int], int], list[Verdict]] = {}
    for verdict in verdicts:
        group = groups.setdefault((verdict.columns, verdict.judge.question.direction), [])
        # A wider or narrower cut of the same rule is a slope, which the first and strongest cut stands for.
        if not any((verdict.cover & v.cover).sum() > min(verdict.cover.sum(), v.cover.sum()) / 2 for v in group):
            group.append(verdict)
    merged = [Merged(group[0], _joined([verdict.terms for verdict in group])) for group in groups.values()]
    return [_settled(search, cause, [other.cover for other in merged if other is not cause]) for cause in merged]


def _joined(versions: list[Terms]) -> list[Terms]:
    """Single conditions on one column become one, if together they make a range, its outside or a set of levels."""
    if len(versions) == 1 or any(len(terms) > 1 for terms in versions):
        return versions
    first = versions[0][0]
    mask = np.logical_or.reduce([terms[0].mask for terms in versions])
    simple = first.ladder.kind == "category" or 1 <= np.count_nonzero(np.diff(mask[:-1])) <= 2
    return [(Term(first.ladder, mask, first.cost),)] if simple and not mask[-1] else versions


def _settled(search: Search, cause: Merged, elsewhere: list[Flags]) -> Merged:
    found_by = cause.first.judge
    question = found_by.question.given(elsewhere)
    if (
        len(cause.versions) > 1
        or not question.answerable
        or (question.kept & cause.cover).sum() < cause.cover.sum() / 2
    ):
        return cause
    within, between = search.judges(question)
    judge, terms = between if between and isinstance(found_by, BetweenLots) else within, cause.versions[0]
    for place in [*range(len(terms))] * 2:
        moved = terms[place].zoomed(partial(judge.gains, among=others(terms, terms[place])))
        terms = (*terms[:place], moved, *terms[place + 1 :])
    return Merged(cause.first, [terms])


def _rule(terms: Terms, dataset: Dataset) -> Rule:
    columns = [term for term in terms if term.ladder.column != PERIOD]
    columns.sort(key=lambda term: (term.ladder.kind != "category", dataset.name_rank[term.ladder.column]))
    conditions = tuple(term.condition(dataset.parameters[term.ladder.column]) for term in columns)
    if len(columns) == len(terms):
        return Rule(conditions)
    made = dataset.units.clock[cover_of([term.cover for term in terms], 0)]
    return Rule(conditions, Period(float(made.min()), float(made.max()), dataset.units.clock_kind))
