"""Scoring one unit, which a line waits for."""

from functools import lru_cache

from fastapi import APIRouter

from yieldminer.accounts.access import Viewer
from yieldminer.live.models import Model, ModelVersion
from yieldminer.live.schemas import ScoreReply, Unit
from yieldminer.live.versions import version_of
from yieldminer.server.database import Database
from yieldminer.server.errors import found
from yieldminer.server.schemas import Id
from yieldminer.server.services import Shared
from yieldminer_workers.live.files import loaded
from yieldminer_workers.live.model import Model as Saved
from yieldminer_workers.live.scoring import score_unit

router = APIRouter()


@lru_cache(maxsize=32)
def saved_model(database: Database, version: int) -> Saved:
    """By its id. A version never changes, so only which one is in service must be looked up each time."""
    with database.reading() as session:
        return loaded(found(session, ModelVersion, version).file)


@router.post("/models/{id}/score")
def score_one_unit(id: Id, asked: Unit, _: Viewer, services: Shared) -> ScoreReply:
    with services.database.reading() as session:
        version = version_of(session, found(session, Model, id), asked.version)
    return ScoreReply(
        version=version.number, **vars(score_unit(saved_model(services.database, version.id), asked.unit))
    )
