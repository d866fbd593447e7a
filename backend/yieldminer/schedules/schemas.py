"""What the API takes and gives about schedules."""

from datetime import datetime
from typing import Any

from pydantic import AliasPath, Field

from yieldminer.datasets.models import DEFAULT_LINE
from yieldminer.runs.schemas import Submission
from yieldminer.schedules.models import Missed, Outcome, Overlap
from yieldminer.server.schemas import Body, Name, Reply


class Newest(Body):
    """An input that stands for the latest version of a dataset."""

    newest: Name
    line: Name = DEFAULT_LINE


class NewSchedule(Body):
    name: Name
    cron: Name = Field(examples=["0 6 * * MON-FRI"])
    """Minute, hour, day, month and weekday."""
    timezone: Name = Field(examples=["Asia/Shanghai"])
    submission: Submission
    """As for a run. At least one source is a connection, or {"newest": a dataset's name, "line": its line}."""
    overlap: Overlap = "skip"
    """What to do while an earlier run of this schedule is unfinished."""
    missed: Missed = "run_once"
    """What to do about times that passed while the server was down."""
    paused: bool = False


class ScheduleChange(Body):
    """What is left out stays as it is."""

    name: Name | None = None
    cron: Name | None = None
    timezone: Name | None = None
    submission: Submission | None = None
    overlap: Overlap | None = None
    missed: Missed | None = None
    paused: bool | None = None


class ScheduleReply(Reply):
    id: int
    created: datetime
    owner: str = Field(validation_alias=AliasPath("owner", "name"))
    name: str
    cron: str
    timezone: str
    submission: dict[str, Any]
    overlap: Overlap
    missed: Missed
    paused: bool
    next_time: datetime | None
    last_time: datetime | None
    last_outcome: Outcome | None
    last_message: str | None
    """Which run was submitted, or why none was."""
