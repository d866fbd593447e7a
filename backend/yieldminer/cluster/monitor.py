"""The last half hour of the workers and the queue, as the scheduler saw it. It is kept in memory only."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from yieldminer.server.database import now
from yieldminer_workers.execution.messages import Worker

SAMPLE_SECONDS, SAMPLES = 5, 360
MOST_DEPARTED = 50


@dataclass(frozen=True)
class WorkerSample:
    time: datetime
    cpu_percent: float
    used_bytes: int
    busy_slots: float
    """The mean since the sample before."""
    completed: int


@dataclass(frozen=True)
class QueueSample:
    time: datetime
    runs: int
    """Unfinished."""
    running: int
    ready: int
    """Nodes of started runs that wait for a worker."""


@dataclass
class Watched:
    worker: Worker
    joined: datetime
    left: datetime | None = None
    completed: int = 0
    failed: int = 0
    tasks: list[tuple[int, str]] = field(default_factory=list)
    """Each one's run and node."""
    busy_seconds: float = 0
    history: deque[WorkerSample] = field(default_factory=lambda: deque(maxlen=SAMPLES))


class Monitor:
    def __init__(self) -> None:
        self._watched: dict[str, Watched] = {}
        self._queue: deque[QueueSample] = deque(maxlen=SAMPLES)
        self._lock = threading.Lock()
        self.since = self._seen = self._sampled = now()

    def count(self, worker: Worker, *, succeeded: bool) -> None:
        if watched := self._watched.get(worker.id):
            watched.completed += succeeded
            watched.failed += not succeeded

    def observe(self, workers: list[Worker], tasks: Iterable[tuple[str, int, str]], queue: QueueSample) -> None:
        """Called at every change, with each running task's worker, run and node."""
        time, present = queue.time, {worker.id: worker for worker in workers}
        with self._lock:
            for worker in workers:
                if worker.id not in self._watched:
                    self._watched[worker.id] = Watched(worker, time)
                self._watched[worker.id].worker = worker
            for key, watched in self._watched.items():
                watched.busy_seconds += len(watched.tasks) * (time - self._seen).total_seconds()
                watched.tasks, watched.left = [], None if key in present else watched.left or time
            for key, run, node in tasks:
                if key in present:
                    self._watched[key].tasks.append((run, node))
            self._seen = time
            # A clock that is set back must not stop the samples.
            if abs(seconds := (time - self._sampled).total_seconds()) >= SAMPLE_SECONDS:
                self._sample(queue, seconds)

    def read(self) -> tuple[list[Watched], list[QueueSample]]:
        with self._lock:
            return [replace(w, history=w.history.copy()) for w in self._watched.values()], list(self._queue)

    def _sample(self, queue: QueueSample, seconds: float) -> None:
        time = self._sampled = queue.time
        self._queue.append(queue)
        departed = sorted(((w.left, key) for key, w in self._watched.items() if w.left), reverse=True)
        for place, (left, key) in enumerate(departed):
            if place >= MOST_DEPARTED or time - left > timedelta(seconds=SAMPLE_SECONDS * SAMPLES):
                del self._watched[key]
        for watched in self._watched.values():
            if watched.left is None:
                load, busy = watched.worker.load, round(watched.busy_seconds / seconds, 2)
                watched.history.append(WorkerSample(time, load.cpu_percent, load.used_bytes, busy, watched.completed))
            watched.busy_seconds = 0
