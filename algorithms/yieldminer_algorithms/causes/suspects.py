"""What is striking but not established, each with the reason."""

import math

from yieldminer_algorithms.causes.baseline import Baseline
from yieldminer_algorithms.causes.question import Question
from yieldminer_algorithms.causes.screen import Beam
from yieldminer_algorithms.causes.search import Findings, Options, Search
from yieldminer_algorithms.causes.trial import Judge, Verdict, refine

_MOST = 5
_MOST_CONFOUNDED = 3
_WORTH_A_LOOK = math.log(0.5)
_STRIKING = 5.0

CHANCE = "Among so many rules, chance alone gives one this strong too often."
ONE_EVENT = "It rests on too few stretches of production to be told from something else that happened then."
UNMEASURED = "Nearly all of these units are scrap, so the gap is more likely a result of scrapping than its cause."
DRIFT = (
    "It stands out over the whole table, but not enough among units made together: "
    "it cannot be told from drift, or from other differences between lots."
)


def suspects(search: Search, findings: Findings, options: Options) -> list[tuple[Verdict, str]]:
    near = sorted((verdict for verdict in findings.unproven if verdict.log_p < _WORTH_A_LOOK), key=lambda v: v.log_p)
    doubted = [(verdict, CHANCE if verdict.is_steady else ONE_EVENT) for verdict in near]
    for question in findings.left:
        if question.answerable and question.defect is None:
            doubted += [(verdict, DRIFT) for verdict in _confounded(search, question, findings, options)]
    listed: list[tuple[Verdict, str]] = []
    for verdict, doubt in doubted:
        earlier = [*findings.established, *(other for other, _ in listed)]
        if len(listed) < _MOST and not any(_repeats(verdict, other) for other in earlier):
            listed.append((verdict, doubt))
    return listed


def _confounded(search: Search, question: Question, findings: Findings, options: Options) -> list[Verdict]:
    """The conditions that a test blind to lots would name. An engineer will see them, and should hear why not."""
    blind = Baseline(question, search.dataset.units.product_group)
    within, between = search.judges(question)
    verdicts = []
    for draft in search.drafts(Beam(search.screen, blind).singles()[:_MOST_CONFOUNDED]):
        terms, gain = refine(blind, draft)
        judges: list[Judge] = [within, *([between] if between and search.is_clumped[terms[0].ladder.column] else [])]
        tests = [
            Verdict(j, terms, search.trial(j, findings.established, options).budget.of_rule(terms)) for j in judges
        ]
        if gain - tests[0].cost >= _STRIKING:
            verdicts.append(min(tests, key=lambda verdict: verdict.log_p))
    return verdicts


def _repeats(verdict: Verdict, other: Verdict) -> bool:
    overlap = (verdict.cover & other.cover).sum() / max((verdict.cover | other.cover).sum(), 1)
    return bool(verdict.columns & other.columns) or overlap > 0.5
