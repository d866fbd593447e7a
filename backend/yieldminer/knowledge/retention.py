"""What must outlive runs, datasets and cleaning."""

from sqlalchemy.orm import Session


def release_run(session: Session, run: int) -> None:
    """Called before a run is deleted."""


def kept_artifacts(session: Session) -> set[str]:
    """The keys that cleaning must leave."""
    return set()
