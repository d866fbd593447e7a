"""A worker's side: a Celery worker whose threads each watch a process, since only a process can be stopped."""

import logging
import queue
import signal
import threading
import time
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from types import FrameType
from typing import Literal
from uuid import uuid4

from celery.worker import state as celery_state

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.execution.cluster.broker import (
    BEAT_SECONDS,
    BROKER_ERRORS,
    PERFORM,
    Beat,
    Broker,
    greeting_key,
    task_of,
)
from yieldminer_workers.execution.cluster.places import located, masked
from yieldminer_workers.execution.gauge import Gauge
from yieldminer_workers.execution.messages import Done, Failed, Progress, Report, Task, Worker
from yieldminer_workers.execution.pool import ProcessPool
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.workflow.library import node_types

_LOOK_SECONDS = 5
log = logging.getLogger(__name__)


class Agent:
    def __init__(self, broker: Broker, config: WorkerConfig, name: str, tags: list[str]) -> None:
        self._broker, self._config, self._store = broker, config, ArtifactStore(config.artifacts)
        has = tuple(sorted(set(tags))), tuple(config.connections)
        self._worker = Worker(uuid4().hex, name, config.slots, config.node_memory_mb * 10**6, *has)
        self._release, self._gauge = version("yieldminer"), Gauge()
        self._attempts: dict[str, Report] = {}
        """The latest of each, until the server has ended its lease."""
        self._until, self._draining, self._sees_store = 0.0, False, False
        self._lock, self._news = threading.Lock(), threading.Event()
        # The process that worked last may still hold the next task's input.
        self._free: queue.LifoQueue[ProcessPool] = queue.LifoQueue()

    def run(self) -> None:
        """Returns when it has drained."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._drain)
        celery = self._broker.celery
        celery.set_default()
        celery.conf.task_queues = [self._broker.queue(self._worker.id)]
        celery.task(name=PERFORM)(self._take)
        for _ in range(self._worker.slots):
            self._free.put(ProcessPool(self._config, slots=1))
        for loop in (self._keep_looking, self._keep_beating):
            threading.Thread(target=loop, daemon=True).start()
        quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
        celery.WorkController(pool="threads", concurrency=self._worker.slots, **quiet).start()
        while not self._free.empty():
            self._free.get().close()

    def _drain(self, number: int, frame: FrameType | None) -> None:
        self._draining = True
        # A second Ctrl-C stops it at once.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def _take(self, message: str) -> None:
        task = task_of(message)
        with self._lock:
            if self._draining or task.attempt in self._attempts:
                return
            self._attempts[task.attempt] = Progress(task.attempt, 0)
        granted = None
        with suppress(*BROKER_ERRORS):
            granted = self._renew()
        if granted is None or task.attempt not in granted:
            # If the server still wants it, it sends it again.
            with self._lock:
                self._attempts.pop(task.attempt, None)
            return
        try:
            outcome = self._perform(replace(task, locations=located(task, self._config, self._store)))
        except InputError as error:
            outcome = Failed(task.attempt, "input", f"On the worker {self._worker.name}: {error}")
        except Exception:
            log.exception("a task could not be run")
            outcome = Failed(task.attempt, "lost", f"The worker {self._worker.name} could not run it.")
        self._note(masked(outcome, self._config) if isinstance(outcome, Failed) else outcome)
        self._news.set()

    def _perform(self, task: Task) -> Done | Failed:
        pool = self._free.get()
        try:
            # Replaces a process that ended while it was idle.
            pool.poll(0)
            pool.submit(task)
            while task.attempt in self._attempts and time.monotonic() < self._until:
                for report in pool.poll(BEAT_SECONDS):
                    if not isinstance(report, Progress):
                        return report
                    self._note(report)
            return Failed(task.attempt, "lost", f"The worker {self._worker.name} lost touch with the server.")
        finally:
            pool.cancel(task.attempt)
            self._free.put(pool)

    def _note(self, report: Report) -> None:
        with self._lock:
            if report.attempt in self._attempts:
                self._attempts[report.attempt] = report

    def _renew(self) -> list[str] | None:
        """Forgets the attempts that the server has ended, which stops those that are running."""
        # One that arrives after this may be missing from the answer though it is leased.
        with self._lock:
            known = set(self._attempts)
        if (answer := self._broker.granted(self._worker.id)) is None:
            return None
        granted, until = answer
        with self._lock:
            self._until = max(self._until, until)
            for attempt in known.difference(granted):
                self._attempts.pop(attempt, None)
        return granted

    def _keep_looking(self) -> None:
        """Programs come and go. Apart from the heartbeat, which a slow disk or store must not hold up."""
        while True:
            with suppress(OSError):
                self._worker = replace(self._worker, node_types=frozenset(node_types()))
                self._sees_store = self._sees_store or greeting_key(self._worker.id) in self._store
            time.sleep(_LOOK_SECONDS if self._sees_store else BEAT_SECONDS)

    def _keep_beating(self) -> None:
        reachable, gone = True, False
        while not gone:
            self._news.wait(BEAT_SECONDS)
            self._news.clear()
            beat = self._beat()
            gone = beat.state == "gone"
            try:
                self._broker.beat(beat)
                self._renew()
                reachable = True
            except BROKER_ERRORS as error:
                if reachable:
                    log.warning("Redis does not answer", extra={"reason": str(error)})
                reachable = False
        celery_state.should_stop = 0

    def _beat(self) -> Beat:
        worker = replace(self._worker, load=self._gauge.read())
        with self._lock:
            state: Literal["working", "draining", "gone"] = "working"
            if self._draining:
                state = "draining" if self._attempts and time.monotonic() < self._until else "gone"
            return Beat(worker, self._release, state, self._sees_store, list(self._attempts.values()))
