"""Measures this machine's load."""

import time

import psutil

from yieldminer_workers.execution.messages import Load

_SECONDS = 1


class Gauge:
    """For one thread, since psutil measures CPU use from that thread's last call."""

    def __init__(self) -> None:
        self._load, self._due = Load(), 0.0

    def read(self) -> Load:
        if time.monotonic() >= self._due:
            self._due, memory = time.monotonic() + _SECONDS, psutil.virtual_memory()
            self._load = Load(psutil.cpu_percent(), memory.total - memory.available, memory.total)
        return self._load
