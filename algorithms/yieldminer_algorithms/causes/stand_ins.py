"""The columns that the data cannot tell apart from a cause's own."""

import numpy as np

from yieldminer_algorithms.causes.baseline import Baseline, recurrence
from yieldminer_algorithms.causes.between import BetweenLots
from yieldminer_algorithms.causes.ladders import PERIOD
from yieldminer_algorithms.causes.merging import Merged
from yieldminer_algorithms.causes.question import Question
from yieldminer_algorithms.causes.screen import Beam
from yieldminer_algorithms.causes.search import Search
from yieldminer_algorithms.causes.trial import others, refine

_MOST = 40
_LEAST_OVERLAP = 0.5
_TOLD_APART_Z = 2.33


def stand_ins(search: Search, cause: Merged) -> dict[str, list[str]]:
    """A stand-in picks mostly the same units, and where the two disagree the outcome does not side with the cause."""
    judge, terms, names = cause.first.judge, cause.versions[0], search.dataset.names
    question, one_group = judge.question, np.zeros(len(search.dataset), dtype=np.int64)
    by_lot = isinstance(judge, BetweenLots)
    excess = Baseline(question, one_group if by_lot else search.strata.stratum).excess
    cluster = search.dataset.units.lot if by_lot else search.strata.stretch
    found = {}
    for term in (term for term in terms if term.ladder.column != PERIOD):
        among = others(terms, term) & question.kept
        own = term.cover & among
        mimicry = Baseline(Question(own * 1.0, True, among, 1), one_group)
        alike = []
        for draft in search.drafts(Beam(search.screen, mimicry).near_best(_MOST)):
            if (column := draft[0][0].column) not in cause.first.columns:
                cover = refine(mimicry, draft)[0][0].cover & among
                # Judged on the smaller side: any two broad conditions overlap.
                first, second = (own, cover) if 2 * own.sum() <= among.sum() else (among & ~own, among & ~cover)
                overlap = (first & second).sum() / max((first | second).sum(), 1)
                apart = recurrence(np.bincount(cluster, excess * (own * 1.0 - cover)))
                if overlap >= _LEAST_OVERLAP and apart < _TOLD_APART_Z:
                    alike.append(names[column])
        if alike:
            found[names[term.ladder.column]] = alike
    return found
