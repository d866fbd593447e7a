"""Submits the runs of schedules that are due."""

import logging
from datetime import datetime, timedelta

from fastapi import HTTPException
from sqlalchemy import select
from sqlalchemy.orm import Session

from yieldminer.runs.models import ACTIVE, Run
from yieldminer.runs.schemas import Submission
from yieldminer.runs.service import submit
from yieldminer.schedules.models import Outcome, Schedule
from yieldminer.schedules.service import with_newest
from yieldminer.schedules.times import time_after
from yieldminer.server.database import storable
from yieldminer.server.services import Services
from yieldminer_algorithms.errors import InputError

GRACE = timedelta(minutes=5)
"""A time that is older than this was missed."""
_PER_CALL = 20
"""The scheduler hands out no work meanwhile; the rest stay due."""
log = logging.getLogger(__name__)


def fire_due(services: Services, at: datetime) -> None:
    """Called by the scheduler about once a second, outside its transaction. Only reads when nothing is due."""
    with services.database.reading() as session:
        oldest = select(Schedule.id).where(Schedule.next_time <= at).order_by(Schedule.next_time).limit(_PER_CALL)
        due = session.scalars(oldest).all()
    for identifier in due:
        # The run and the step to the next time commit together, so a kill leaves both or neither.
        with services.database.writing() as session:
            still_due = select(Schedule).where(Schedule.id == identifier, Schedule.next_time <= at)
            if (schedule := session.scalar(still_due.with_for_update())) is not None:
                _fire(services, session, schedule, at)


def _fire(services: Services, session: Session, schedule: Schedule, at: datetime) -> None:
    following = None  # Stays so only if the time zone has left the system's list.
    try:
        following = time_after(schedule.cron, schedule.timezone, at)
        with session.begin_nested():
            outcome, message = _act(services, session, schedule, at)
    except (InputError, HTTPException) as error:
        outcome, message = "refused", error.detail if isinstance(error, HTTPException) else str(error)
    except Exception:
        log.exception("a schedule failed", extra={"schedule": schedule.id})
        outcome, message = "refused", "The run could not be submitted. The server's log has the details."
    schedule.next_time, schedule.paused, schedule.last_time = following, following is None, at
    schedule.last_outcome, schedule.last_message = outcome, storable(message)
    level = logging.WARNING if outcome == "refused" else logging.INFO
    log.log(level, "schedule was due", extra={"schedule": schedule.id, "outcome": outcome, "why": message})
    services.wake_after(session)


def _act(services: Services, session: Session, schedule: Schedule, at: datetime) -> tuple[Outcome, str]:
    owner = schedule.owner
    if owner.disabled or owner.role == "viewer":
        return "refused", f"Its owner, {owner.name}, is {'disabled' if owner.disabled else 'now a viewer'}."
    assert schedule.next_time is not None
    if schedule.missed == "skip" and schedule.next_time <= at - GRACE:
        recent = time_after(schedule.cron, schedule.timezone, at - GRACE)
        if recent > at:
            return "skipped", "The time passed while the server was down."
    unfinished = select(Run.id).where(Run.schedule_id == schedule.id, Run.state.in_(ACTIVE)).limit(1)
    if schedule.overlap == "skip" and (earlier := session.scalar(unfinished)):
        return "skipped", f"Run {earlier} had not finished."
    run = submit(services, session, owner, with_newest(session, Submission.model_validate(schedule.submission)))
    run.schedule_id = schedule.id
    return "submitted", f"Run {run.id}."
