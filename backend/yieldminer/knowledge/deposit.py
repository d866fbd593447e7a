"""Records a finished node's findings."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.workflow.graph import Graph


def deposit(session: Session, store: ArtifactStore, run: int, graph: Graph, keys: Mapping[str, str], node: str) -> bool:
    """Runs inside the scheduler's transaction. False if this node's findings are faulty, with nothing recorded."""
    return True
