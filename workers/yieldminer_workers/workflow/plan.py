"""Decides which nodes can run. Pure, so that any run loop can call it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from yieldminer_workers.workflow.graph import Graph, Step
from yieldminer_workers.workflow.node import Gate

State = Literal["running", "succeeded", "closed", "skipped", "failed"]
"""`closed` is a flow step that ran and let nothing through. A node with no state has not started."""


@dataclass(frozen=True)
class Plan:
    ready: dict[str, dict[str, list[str]]]
    """For each node that can start, the nodes whose results go to each of its ports."""
    skipped: list[str]


def plan(graph: Graph, states: Mapping[str, State]) -> Plan:
    known = dict(states)
    ready, skipped = {}, []
    for node, step in graph.steps.items():
        if node in known or any(known.get(source, "running") == "running" for source in step.upstream):
            continue
        inputs = {port: _arriving(graph, step.sources.get(port, []), known) for port in step.type.ports}
        if _can_run(step, inputs, known):
            ready[node] = inputs
        else:
            known[node] = "skipped"
            skipped.append(node)
    return Plan(ready, skipped)


def _arriving(graph: Graph, sources: list[str], states: Mapping[str, State]) -> list[str]:
    arriving, seen, waiting = [], set(), sources[::-1]
    while waiting:
        source = waiting.pop()
        if source not in seen and states[source] == "succeeded":
            seen.add(source)
            if (step := graph.steps[source]).type.output is Gate:
                waiting += step.upstream[::-1]
            else:
                arriving.append(source)
    return arriving


def _can_run(step: Step, inputs: Mapping[str, list[str]], states: Mapping[str, State]) -> bool:
    if step.settings is None or any(states[source] == "failed" for source in step.upstream):
        return False
    return all(inputs[name] or port.optional for name, port in step.type.ports.items())
