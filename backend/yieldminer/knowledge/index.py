"""The order of findings, and the terms that they are searched by."""

from collections.abc import Iterable, Mapping
from typing import get_args

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from yieldminer.knowledge.evidence import stated
from yieldminer.knowledge.models import Evidence, Facet, Finding, Term
from yieldminer.server.database import storable
from yieldminer_algorithms.knowledge.finding import Kind
from yieldminer_workers.tables.roles import words

Terms = set[tuple[Facet, str]]

# Stored priorities are made of these places, the last first: changing either order needs a migration.
_STANDINGS = ["rejected", "consequence", "known", "confirmed", "disputed", "returned", "unreviewed"]
_KINDS = ["parameter", "model", "pattern", "recipe", "suspect", "alarm", "cause"]
_TERM_LENGTH = 200
KIND_PLACES = 10
WAITING = ("unreviewed", "returned", "disputed")


def priority_of(standing: str, kind: str) -> int:
    return KIND_PLACES * _STANDINGS.index(standing) + _KINDS.index(kind)


MEANINGS = {
    priority_of(standing, kind): (standing.replace("returned", "rejected"), kind)
    for standing in _STANDINGS
    for kind in get_args(Kind)
}
"""The status and kind that each priority stands for."""


def priorities(status: str | None = None, kind: str | None = None) -> list[int]:
    return [number for number, meant in MEANINGS.items() if status in (None, meant[0]) and kind in (None, meant[1])]


def standing_in(priority: int) -> str:
    return _STANDINGS[priority // KIND_PLACES]


def terms(facet: Facet, values: Iterable[str]) -> Terms:
    if facet == "word":
        values = [word for value in values for word in words(value).split()]
    return {(facet, storable(value)[:_TERM_LENGTH]) for value in values}


def words_in(texts: list[str]) -> Terms:
    """So that a name is found whether it is typed as ovenTemp, oventemp or oven temp."""
    return terms("word", [*texts, *(text.casefold() for text in texts)])


def terms_of(finding: Finding, evidence: Evidence) -> Terms:
    found = stated(evidence)
    rules = found.claim.rules if found.claim else []
    levels = [level for rule in rules for condition in rule.conditions for level in condition.levels]
    said = words_in([*found.parameters, *evidence.equipment, *levels, finding.goal["target"]])
    return terms("parameter", found.parameters) | terms("equipment", evidence.equipment) | said


def _place(finding: Finding) -> dict[str, object]:
    return {"line": finding.line, "priority": finding.priority, "gain": finding.gain}


def reindex(session: Session, added: Mapping[Finding, Terms]) -> None:
    """Brings these findings' places up to date, and adds to their terms."""
    moved = []
    for finding in added:
        priority = priority_of("returned" if finding.returned else finding.status, finding.kind)
        gain = stated(finding.statement).gain or 0
        if (priority, gain) != (finding.priority, finding.gain):
            finding.priority, finding.gain = priority, gain
            moved.append(finding)
    stored = select(Term.finding_id, Term.facet, Term.value).where(Term.finding_id.in_([f.id for f in added]))
    known = {tuple(row) for row in session.execute(stored)}
    indexed = {number for number, _, _ in known}
    for finding in (finding for finding in moved if finding.id in indexed):
        session.execute(update(Term).filter_by(finding_id=finding.id).values(_place(finding)))
    rows = [
        {"finding_id": finding.id, "facet": facet, "value": value, **_place(finding)}
        for finding, new in added.items()
        for facet, value in new
        if (finding.id, facet, value) not in known
    ]
    if rows:
        session.execute(insert(Term), rows)
