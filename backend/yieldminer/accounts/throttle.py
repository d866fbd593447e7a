"""Slows down the guessing of passwords."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from fastapi import HTTPException

WINDOW_SECONDS = 15 * 60
PER_PAIR, PER_NAME, PER_ADDRESS = 5, 50, 50
"""Wrong passwords in the window. The first is the lowest, so that one machine cannot lock a user out of others."""


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._tries: deque[tuple[float, str, str]] = deque()

    def admit(self, name: str, address: str) -> None:
        """Counts a try as wrong until `forgive`, so that many sent at once gain nothing."""
        with self._lock:
            start = self._clock() - WINDOW_SECONDS
            while self._tries and self._tries[0][0] <= start:
                self._tries.popleft()
            of_name = [tried for tried in self._tries if tried[1] == name]
            of_address = [tried for tried in self._tries if tried[2] == address]
            of_pair = [tried for tried in of_name if tried[2] == address]
            limits = (of_pair, PER_PAIR), (of_name, PER_NAME), (of_address, PER_ADDRESS)
            if waits := [math.ceil(tries[-most][0] - start) for tries, most in limits if len(tries) >= most]:
                message = f"Too many wrong passwords. Try again in {math.ceil(max(waits) / 60)} min."
                raise HTTPException(429, message, {"Retry-After": str(max(waits))})
            self._tries.append((self._clock(), name, address))

    def forgive(self, name: str, address: str) -> None:
        with self._lock:
            self._tries = deque(tried for tried in self._tries if tried[1:] != (name, address))
