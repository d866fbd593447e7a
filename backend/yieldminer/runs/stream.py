"""A run's state, progress and log as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from yieldminer.runs.models import ACTIVE, LogLine, Run
from yieldminer.runs.schemas import LogReply, RunStatus
from yieldminer.server.database import Database

_QUICKEST, _SLOWEST, _HEARTBEAT = 0.05, 0.5, 15


async def events(database: Database, run: int, after: int) -> AsyncIterator[str]:
    """`log` events with ids above `after`, and a `run` event at each change. Ends when the run does."""
    last, quiet = None, 0.0
    while True:
        status, lines = await run_in_threadpool(_news, database, run, after)
        for line in lines:
            after = line.id
            yield f"event: log\nid: {line.id}\ndata: {line.model_dump_json()}\n\n"
        if status is not None and status != last:
            last, quiet = status, 0.0
            yield f"event: run\ndata: {status.model_dump_json()}\n\n"
        if status is None or status.state not in ACTIVE:
            return
        if quiet > _HEARTBEAT:
            quiet = _SLOWEST * 20
            yield ": waiting\n\n"
        await asyncio.sleep(pause := min(max(quiet / 20, _QUICKEST), _SLOWEST))
        quiet += pause


def _news(database: Database, number: int, after: int) -> tuple[RunStatus | None, list[LogReply]]:
    with database.reading() as session:
        # The state is read first, so that the lines of a run that has ended are all there.
        run = session.get(Run, number)
        status = RunStatus.model_validate(run) if run else None
        lines = session.scalars(
            select(LogLine).where(LogLine.run_id == number, LogLine.id > after).order_by(LogLine.id)
        )
        return status, [LogReply.model_validate(line) for line in lines]
