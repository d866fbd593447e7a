"""What the API gives about the workers and their queues."""

from datetime import datetime

from yieldminer.cluster.monitor import QueueSample, WorkerSample
from yieldminer.server.schemas import Reply


class TaskReply(Reply):
    run_id: int
    node: str
    type: str
    progress: float
    started: datetime | None


class WorkerReply(Reply):
    id: str
    name: str
    slots: int
    tags: list[str]
    connections: list[str]
    problem: str | None
    """Why it takes no tasks, as in "is draining"."""
    joined: datetime
    left: datetime | None
    cpu_percent: float
    """Of its whole machine, like the next two."""
    used_bytes: int
    total_bytes: int
    memory_bytes: int
    """What its tasks may have."""
    completed: int
    failed: int
    tasks: list[TaskReply]
    history: list[WorkerSample]


class UserQueue(Reply):
    owner: str
    queued: int
    running: int


class Blocked(Reply):
    waiting_for: str
    nodes: int
    first_run: int


class ClusterReply(Reply):
    is_cluster: bool
    """False when the server's own processes run the nodes."""
    since: datetime
    """When the server started, and its counts with it."""
    workers: list[WorkerReply]
    """With those that left in the last half hour."""
    queues: list[UserQueue]
    """Each user's unfinished runs."""
    blocked: list[Blocked]
    """Ready nodes that no worker can take."""
    history: list[QueueSample]
