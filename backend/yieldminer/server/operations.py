"""Routes about the server itself."""

from importlib.metadata import version

from fastapi import APIRouter, HTTPException
from sqlalchemy import select

from yieldminer.server.schemas import Reply
from yieldminer.server.services import Reading, Shared

router = APIRouter(tags=["server"])


class Health(Reply):
    status: str
    version: str


@router.get("/health")
def health(services: Shared, session: Reading) -> Health:
    """Needs no sign-in. Answers 503 unless the database and the scheduler work."""
    session.execute(select(1))
    if not services.is_scheduling():
        raise HTTPException(503, "The scheduler is not running. The server's log says why.")
    return Health(status="ok", version=version("yieldminer"))
