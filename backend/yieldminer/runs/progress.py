"""One unfinished run as the scheduler holds it. Every change is also made in the session that it is given."""

import logging
from contextlib import suppress
from typing import Any, cast

from sqlalchemy import bindparam, insert, update
from sqlalchemy.orm import Session

from yieldminer.knowledge.deposit import deposit
from yieldminer.runs.graphs import graph_of
from yieldminer.runs.models import LogLine, NodeRun, Run
from yieldminer.runs.resources import location
from yieldminer.server.database import now, storable
from yieldminer.server.services import Services
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.execution.messages import Artifact, Done, Failed, Needs, Task
from yieldminer_workers.workflow.node import Gate, Resource
from yieldminer_workers.workflow.plan import State, plan

MAX_LOSSES = 3
# Made once and run past the ORM, whose own work would be a large part of a quick node's time.
_CHANGE_NODE = update(NodeRun).filter_by(run_id=bindparam("of_run"), node=bindparam("of_node"))
_ADD_LINE = insert(LogLine)
log = logging.getLogger(__name__)


class ActiveRun:
    def __init__(self, services: Services, session: Session, run: Run) -> None:
        """Takes up a run, new or interrupted."""
        self.id, self._services, config = run.id, services, services.config
        self._graph, self._resources = graph_of(run), run.resources
        self._seconds = min(run.node_seconds or config.node_seconds, config.node_seconds)
        self._memory = min(run.node_memory_mb or config.node_memory_mb, config.node_memory_mb) * 10**6
        self._keys = {node.node: node.key for node in run.nodes if node.key}
        self._losses = {node.node: node.losses for node in run.nodes}
        self._errors = {node.node: node.error for node in run.nodes if node.state == "failed"}
        self._states = {node.node: cast(State, node.state) for node in run.nodes if node.state != "waiting"}
        self._ready: dict[str, dict[str, list[str]]] = {}
        for node in [node for node, state in self._states.items() if state == "running"]:
            self._again(session, node, "The server stopped.")
        run.state, run.started = "running", run.started or now()
        self._advance(session)

    @property
    def has_work(self) -> bool:
        return bool(self._ready)

    @property
    def is_over(self) -> bool:
        return len(self._states) == len(self._graph.steps) and "running" not in self._states.values()

    def start(self, session: Session, attempt: str) -> tuple[str, Task] | None:
        """The next ready node, marked as running; None if it could not be started."""
        node = next(iter(self._ready))
        step, sources = self._graph.steps[node], self._ready.pop(node)
        assert step.settings is not None
        used = [value.input for _, value in step.settings if isinstance(value, Resource)]
        try:
            writes, config = step.type.reach == "writes", self._services.config
            places = {name: location(session, config, self._resources[name], writes=writes) for name in used}
        except InputError as error:
            self.report(session, node, Failed(attempt, "input", str(error)))
            return None
        # A step that writes is told of the run's other files, so that it can refuse to overwrite one.
        for name in self._resources.keys() - places.keys() if writes else ():
            with suppress(InputError):
                places[name] = location(session, config, self._resources[name], writes=False)
        self._set(session, node, "running", "Started.", started=now())
        inputs = {
            port: [Artifact(self._keys[source], self._graph.steps[source].type.name) for source in nodes]
            for port, nodes in sources.items()
        }
        limits = self._graph.seed, self._seconds, self._memory
        settings = step.settings.model_dump(mode="json", exclude_unset=True)
        key = self._key(node, sources)
        return node, Task(attempt, step.type.name, settings, inputs, key, *limits, places, self._needs(node))

    def _needs(self, node: str) -> Needs:
        kind = self._graph.steps[node].type
        return Needs(kind.tags, kind.memory_mb * 10**6)

    def report(self, session: Session, node: str, report: Done | Failed) -> None:
        if isinstance(report, Done):
            session.add_all(LogLine(run_id=self.id, node=node, message=storable(note)) for note in report.notes)
            self._succeed(session, node, report.key, report.closed, reused=False)
        elif report.kind == "lost" and self._losses[node] + 1 < MAX_LOSSES:
            self._losses[node] += 1
            self._again(session, node, report.message)
        elif report.kind == "lost":
            self._fail(session, node, f"Its worker process ended {MAX_LOSSES} times, perhaps for lack of memory.")
        else:
            if report.trace:
                log.error("node failed", extra={"run": self.id, "node": node, "trace": report.trace})
            self._fail(session, node, report.message)
        self._advance(session)

    def _advance(self, session: Session) -> None:
        """Skips and reuses all that can be, and ends the run if nothing is left."""
        while True:
            next_up = plan(self._graph, self._states)
            for node in next_up.skipped:
                self._set(session, node, "skipped", None)
            # A retried run's nodes come with the keys of their earlier results.
            keys = {node: self._keys.get(node) or self._key(node, sources) for node, sources in next_up.ready.items()}
            stored = {node: key for node, key in keys.items() if key and self._services.store.claim(key)}
            for node, key in stored.items():
                is_gate = self._graph.steps[node].type.output is Gate
                self._succeed(
                    session, node, key, is_gate and not self._services.store.load(key, Gate).open, reused=True
                )
            if not stored:
                break
        self._ready = next_up.ready
        if self.is_over:
            error = next((f"Node '{node}': {message}" for node, message in self._errors.items()), None)
            state = "failed" if error else "succeeded"
            session.execute(update(Run).filter_by(id=self.id).values(state=state, error=error, finished=now()))
            log.info("run ended", extra={"run": self.id, "state": state})

    def _key(self, node: str, sources: dict[str, list[str]]) -> str | None:
        step = self._graph.steps[node]
        if step.type.reach != "pure" or step.settings is None:
            return None
        inputs = {port: [self._keys[source] for source in nodes] for port, nodes in sources.items()}
        return self._services.store.key_for(step.type.name, step.settings, self._graph.seed, inputs)

    def _succeed(self, session: Session, node: str, key: str, closed: bool, *, reused: bool) -> None:
        """Findings go in with the node's state, in one transaction, so that none is lost or recorded twice."""
        self._keys[node] = key
        if not deposit(session, self._services.store, self.id, self._graph, self._keys, node):
            self._fail(session, node, "Its findings could not be recorded. The server's log has the details.")
            return
        message = "An earlier result was reused." if reused else "Finished."
        self._set(
            session,
            node,
            "closed" if closed else "succeeded",
            message,
            key=key,
            reused=reused,
            progress=1,
            finished=now(),
        )

    def _fail(self, session: Session, node: str, message: str) -> None:
        message = self._errors[node] = storable(message)
        self._set(session, node, "failed", message, error=message, finished=now())

    def _again(self, session: Session, node: str, why: str) -> None:
        step = self._graph.steps[node]
        # Replacing a file or a table twice does no harm, but rows might be appended twice.
        if step.type.reach == "writes" and getattr(step.settings, "mode", "replace") != "replace":
            self._fail(session, node, f"{why} Either all rows were written or none: check, and retry if none were.")
            return
        self._set(session, node, "waiting", f"{why} It will run again.", progress=0, losses=self._losses[node])

    def _set(self, session: Session, node: str, state: str, message: str | None, **values: Any) -> None:
        self._states[node] = cast(State, state)
        if state == "waiting":
            del self._states[node]
        session.flush()
        connection = session.connection()
        connection.execute(_CHANGE_NODE, {"of_run": self.id, "of_node": node, "state": state, **values})
        if message is not None:
            connection.execute(_ADD_LINE, {"run_id": self.id, "node": node, "message": message})
