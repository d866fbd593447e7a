"""What experts have said of a line, as the input of its next run."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from yieldminer.knowledge.evidence import stated
from yieldminer.knowledge.index import priorities
from yieldminer.knowledge.models import Finding
from yieldminer_workers.knowledge import Confirmed, Goal, Knowledge

MAX_CONFIRMED = 1_000
RULE_KINDS = ("cause", "suspect", "pattern", "recipe")


def knowledge_of(session: Session, line: str) -> Knowledge:
    marked = select(Finding.left_out).where(Finding.line == line, Finding.priority.in_(priorities("consequence")))
    wanted = [priority for kind in RULE_KINDS for priority in priorities("confirmed", kind)]
    query = select(Finding).where(Finding.line == line, Finding.priority.in_(wanted))
    confirmed = session.scalars(query.order_by(Finding.priority.desc(), Finding.id.desc()).limit(MAX_CONFIRMED))
    return Knowledge(
        consequences=sorted({name for names in session.scalars(marked) for name in names}),
        confirmed=[
            Confirmed(finding=finding.id, goal=Goal(**finding.goal), claim=claim)
            for finding in confirmed
            if (claim := stated(finding.statement).claim)
        ],
    )


def frozen(session: Session, line: str) -> dict[str, Any]:
    """Empty if nothing has been said."""
    return knowledge_of(session, line).model_dump(mode="json", exclude_defaults=True)
