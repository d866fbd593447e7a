"""What must outlive runs, datasets and cleaning. Evidence and charts are in the database, and need none of them."""

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session, aliased

from yieldminer.knowledge.models import Finding, Sighting


def release_run(session: Session, run: int) -> None:
    """Called before a run is deleted. The findings that only it gave go too, unless an expert has touched them."""
    other = aliased(Sighting)
    elsewhere = exists().where(other.finding_id == Sighting.finding_id, other.run_id != run)
    only_here = select(Sighting.finding_id).where(Sighting.run_id == run, ~elsewhere)
    session.execute(delete(Finding).where(Finding.id.in_(only_here), ~Finding.kept))


def kept_artifacts(session: Session) -> set[str]:
    """The keys that cleaning must leave: the latest table of each reviewed finding, on which it can be refined."""
    other = aliased(Sighting)
    latest = select(func.max(other.run_id)).where(other.finding_id == Finding.id).correlate(Finding).scalar_subquery()
    query = select(Sighting.table_key).join(Sighting.finding).where(Finding.kept, Sighting.run_id == latest)
    return set(session.scalars(query.distinct()))
