"""Chooses the worker for a node, or says why none can take it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from yieldminer_workers.execution.messages import Needs, Worker


class Fleet:
    """The workers and what they have been given, for one turn of the scheduler."""

    def __init__(self, workers: list[Worker], given: Iterable[tuple[str, Needs]]) -> None:
        self._workers = workers
        self._open = [worker for worker in workers if worker.problem is None]
        self._busy: dict[str, int] = defaultdict(int)
        self._promised: dict[str, int] = defaultdict(int)
        self._kept: set[str] = set()
        self._known: dict[Needs, tuple[list[Worker], str | None]] = {}
        for worker, needs in given:
            self.give(worker, needs)

    @property
    def is_full(self) -> bool:
        """With no worker at all it is not, so that runs are still looked at and say what they wait for."""
        return bool(self._open) and not any(map(self._is_free, self._open))

    def lacks(self, needs: Needs) -> str | None:
        """What the node waits for, if no worker could take it even when idle."""
        return self._able(needs)[1]

    def choose(self, needs: Needs, near: Collection[str] = ()) -> Worker | None:
        """Spares workers with tags that others may need; then prefers those `near` its inputs, then the least busy."""
        able = self._able(needs)[0]
        # An estimate steers a node to the largest worker, but must not keep it waiting for a larger one.
        wanted = min(needs.likely_bytes, max((worker.memory_bytes for worker in able), default=0))
        free = [worker for worker in able if worker.memory_bytes >= wanted and self._is_free(worker)]
        roomy = [worker for worker in free if self._room(worker) >= wanted or worker.is_local]
        if free and not roomy:
            # Or else smaller nodes would take its memory as fast as it is freed.
            self._kept.add(max(free, key=self._room).id)
        return min(roomy, key=lambda w: (len(w.tags), w.id not in near, (self._busy[w.id] + 1) / w.slots), default=None)

    def give(self, worker: str, needs: Needs) -> None:
        self._busy[worker] += 1
        self._promised[worker] += needs.likely_bytes

    def _is_free(self, worker: Worker) -> bool:
        return self._busy[worker.id] < worker.slots and worker.id not in self._kept

    def _room(self, worker: Worker) -> int:
        return worker.memory_bytes - self._promised[worker.id]

    def _able(self, needs: Needs) -> tuple[list[Worker], str | None]:
        return self._known.get(needs) or self._known.setdefault(needs, self._narrowed(needs))

    def _narrowed(self, needs: Needs) -> tuple[list[Worker], str | None]:
        if not self._open:
            problems = [f" {worker.name} {worker.problem}." for worker in self._workers]
            return [], f"Waiting for a worker.{''.join(problems[:3]) or ' None is connected.'}"
        missing = {worker.id: _missing(worker, needs) for worker in self._open}
        if able := [worker for worker in self._open if not missing[worker.id]]:
            return able, None
        wanted = dict.fromkeys(words for lacking in missing.values() for words in lacking)
        return [], f"Waiting for a worker with {' and '.join(wanted)}."


def _missing(worker: Worker, needs: Needs) -> list[str]:
    if worker.is_local:
        return []
    missing = [f"the tag '{tag}'" for tag in needs.tags if tag not in worker.tags]
    missing += [f"the connection '{name}'" for name in needs.connections if name not in worker.connections]
    if needs.node_type not in worker.node_types:
        missing.append(f"the step '{needs.node_type}' installed")
    if needs.memory_bytes > worker.memory_bytes:
        missing.append(f"{needs.memory_bytes // 10**6:,} MB of memory")
    return missing
