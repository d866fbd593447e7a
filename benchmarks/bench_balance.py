"""The PDP-Miner paper's two balance experiments, on real Celery workers. Timed waits stand in for work."""

import random
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from benchmarks.harness import Row
from tests.backend.api.postgres import running_postgres
from tests.backend.api.support import ok, wait_for
from tests.cluster.support import running_cluster
from yieldminer.runs.models import ACTIVE, NodeRun, Run
from yieldminer_workers.store import ArtifactStore

EARLY = {"node1": 1, "node2": 1, "node3": 1, "node4": 1}
LATE = {"node5": 2, "node6": 3, "node7": 4, "node8": 5}
STEP_SECONDS = [0.8 + 0.04 * kind for kind in range(10)]
"""Of ten kinds of job, each of two steps in a row."""
BACKLOG, SECONDS = 40, 60
SHARE_TOLERANCE, LEAST_BUSY = 0.1, 0.9


class Load:
    """Keeps more jobs waiting than there are slots."""

    def __init__(self, cluster):
        self._cluster, self._rng, self._seeds = cluster, random.Random(0), count()

    def _ask(self, query):
        with self._cluster.server.database.reading() as session:
            return session.execute(query).all()

    def unfinished(self):
        return self._ask(select(func.count()).where(Run.state.in_(ACTIVE)))[0][0]

    def keep_up_until(self, done):
        while not done():
            for _ in range(BACKLOG - self.unfinished()):
                settings = {"seconds": self._rng.choice(STEP_SECONDS)}
                nodes = [{"id": step, "type": "wait", "settings": settings} for step in ("select", "combine")]
                job = {"version": 1, "name": "job", "nodes": nodes, "edges": [{"from": "select", "to": "combine"}]}
                ok(self._cluster.admin.post("/api/runs", json={"workflow": job, "seed": next(self._seeds)}))
            time.sleep(0.2)

    def keep_up(self, seconds):
        start = time.time()
        self.keep_up_until(lambda: time.time() > start + seconds)
        return start, start + seconds

    def table(self, title, slots, start, end):
        """A slot is busy only while its process is inside a step, by that process's own clock."""
        store = ArtifactStore(self._cluster.server.config.artifacts)
        waits = {name: [] for name in slots}
        for name, key in self._ask(select(NodeRun.worker, NodeRun.key).where(NodeRun.worker.in_(slots))):
            waits[name].append(store.load(key, dict[str, float]))
        steps = {name: sum(start < wait["end"] <= end for wait in own) for name, own in waits.items()}
        yield f"\n{title}\n\n| Worker | Slots | Steps | Share of slots | Share of steps | Off by | Busy |"
        yield "|---|--:|--:|--:|--:|--:|--:|"
        for name, own in waits.items():
            seconds = sum(max(0, min(wait["end"], end) - max(wait["start"], start)) for wait in own)
            busy = seconds / (end - start) / slots[name]
            due, share = slots[name] / sum(slots.values()), steps[name] / sum(steps.values())
            cells = [name, slots[name], steps[name], f"{due:.1%}", f"{share:.1%}", f"{share / due - 1:+.1%}"]
            yield Row([*cells, f"{busy:.1%}"], abs(share / due - 1) <= SHARE_TOLERANCE and busy >= LEAST_BUSY)


def run():
    with (
        TemporaryDirectory() as folder,
        running_postgres() as postgres,
        running_cluster(Path(folder), postgres.url_for(folder)) as cluster,
    ):
        load = Load(cluster)

        def join(workers):
            """The seconds until each has completed as many steps as it has slots."""
            start = time.monotonic()
            for name, slots in workers.items():
                cluster.start_worker(name, slots=slots)

            def working():
                present = cluster.present()
                return all(present.get(name, {}).get("completed", 0) >= slots for name, slots in workers.items())

            load.keep_up_until(lambda: working() or time.monotonic() > start + 120)
            return time.monotonic() - start

        join(EARLY)
        before = load.keep_up(SECONDS)
        joining = join(LATE)
        after = load.keep_up(SECONDS)
        wait_for(lambda: not load.unfinished())
        static = load.keep_up(SECONDS)
        wait_for(lambda: not load.unfinished())

        yield from load.table(f"Eight idle workers, and {SECONDS} s of jobs:", EARLY | LATE, *static)
        yield from load.table(f"A changing cluster: {SECONDS} s with four workers", EARLY, *before)
        title = f"and {SECONDS} s after four more have joined, which took {joining:.0f} s from their commands:"
        yield from load.table(title, EARLY | LATE, *after)
