"""An executor of spawned processes on this machine. After a fork, Numba aborts and Polars hangs."""

import multiprocessing
import socket
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import wait

import psutil

from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.execution.gauge import Gauge
from yieldminer_workers.execution.messages import Done, Failed, Progress, Report, Task, Worker
from yieldminer_workers.execution.process import work

_CHECK_SECONDS = 0.1
_REMEMBERED = 8


class _Slot:
    """One process, with a pipe of its own so that killing it can corrupt no other's messages."""

    def __init__(self, config: WorkerConfig) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(theirs, config), daemon=True)
        self.process.start()
        theirs.close()
        self.task: Task | None = None
        self.started = 0.0
        self.holds: deque[str] = deque(maxlen=_REMEMBERED)

    def kill(self) -> None:
        """Only SIGKILL stops native code."""
        self.process.kill()
        self.process.join()
        self.connection.close()

    def excess(self, task: Task) -> str | None:
        if time.monotonic() - self.started > task.seconds:
            return f"The step ran for more than its limit of {task.seconds:g} seconds."
        with suppress(psutil.Error):
            if psutil.Process(self.process.pid).memory_info().rss > task.memory_bytes:
                return f"The step needed more than its limit of {task.memory_bytes // 10**6:,} MB of memory."
        return None


class ProcessPool:
    def __init__(self, config: WorkerConfig, slots: int | None = None) -> None:
        self._config = config.for_processes()
        self._slots = [_Slot(self._config) for _ in range(slots or config.slots)]
        self._bell, self._rope = socket.socketpair()
        self._rope.setblocking(False)
        self._checked, self._gauge = 0.0, Gauge()
        self._worker = Worker("server", "server", len(self._slots), config.node_memory_mb * 10**6, is_local=True)

    def workers(self) -> list[Worker]:
        if (load := self._gauge.read()) is not self._worker.load:
            self._worker = replace(self._worker, load=load)
        return [self._worker]

    def submit(self, task: Task, worker: Worker | None = None) -> None:
        wanted = [artifact.key for given in task.inputs.values() for artifact in given]
        free = [slot for slot in self._slots if slot.task is None]
        slot = max(free, key=lambda slot: sum(key in slot.holds for key in wanted))
        slot.task, slot.started = task, time.monotonic()
        slot.holds.extend(key for key in wanted if key not in slot.holds)
        # A worker that has just died is reported by the next poll.
        with suppress(OSError):
            slot.connection.send(task)

    def poll(self, seconds: float) -> list[Report]:
        busy = any(slot.task for slot in self._slots)
        ready = wait(
            [self._bell, *(s.connection for s in self._slots)], min(seconds, _CHECK_SECONDS) if busy else seconds
        )
        if self._bell in ready:
            self._bell.recv(65_536)
        reports = [report for slot in list(self._slots) if slot.connection in ready for report in self._receive(slot)]
        if time.monotonic() - self._checked >= _CHECK_SECONDS:
            self._checked = time.monotonic()
            for slot in list(self._slots):
                if slot.task is not None and (message := slot.excess(slot.task)):
                    reports.append(Failed(slot.task.attempt, "limit", message))
                    self._replace(slot)
        return reports

    def cancel(self, attempt: str) -> None:
        for slot in list(self._slots):
            if slot.task is not None and slot.task.attempt == attempt:
                self._replace(slot)

    def wake(self) -> None:
        with suppress(OSError):
            self._rope.send(b".")

    def close(self) -> None:
        for slot in self._slots:
            slot.kill()
        self._bell.close()
        self._rope.close()

    def _receive(self, slot: _Slot) -> list[Report]:
        try:
            report: Report = slot.connection.recv()
        except (EOFError, OSError):
            self._replace(slot)
            return [Failed(slot.task.attempt, "lost", "Its worker process ended.")] if slot.task else []
        if isinstance(report, Done):
            slot.holds.append(report.key)
        if not isinstance(report, Progress):
            slot.task = None
        return [report]

    def _replace(self, slot: _Slot) -> None:
        slot.kill()
        self._slots[self._slots.index(slot)] = _Slot(self._config)
