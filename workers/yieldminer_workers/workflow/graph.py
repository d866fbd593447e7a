"""Checks a document against the node library and the given inputs, and makes a graph that can be run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import ValidationError

from yieldminer_algorithms.errors import InputError, nearest
from yieldminer_workers.tables.table import Schema, find_column
from yieldminer_workers.workflow.document import Edge, Node, Workflow, explain
from yieldminer_workers.workflow.library import node_types
from yieldminer_workers.workflow.node import Gate, NodeType, Resource, Settings


class WorkflowError(InputError):
    """Everything that is wrong with a workflow, as (node id, problem) pairs."""

    def __init__(self, problems: list[tuple[str, str]]) -> None:
        super().__init__(" ".join(f"Node '{node}': {problem}" for node, problem in problems))
        self.problems = problems


@dataclass
class Step:
    id: str
    type: NodeType
    settings: Settings | None = None
    """None when the node needs an optional file that was not given, and so is skipped."""
    columns: list[str] = field(default_factory=list)
    """The columns that the settings name."""
    sources: dict[str, list[str]] = field(default_factory=dict)
    """For each port, the nodes that feed it."""

    @property
    def upstream(self) -> list[str]:
        return [source for sources in self.sources.values() for source in sources]


@dataclass(frozen=True)
class Graph:
    steps: dict[str, Step]
    """In an order that can be run."""
    locations: dict[str, str]
    seed: int

    def producers(self, source: str) -> list[str]:
        """The nodes whose results arrive from `source`: itself, or those behind it if it is a flow step."""
        step = self.steps[source]
        if step.type.output is not Gate:
            return [source]
        return list(dict.fromkeys(node for behind in step.upstream for node in self.producers(behind)))

    def ends(self) -> list[str]:
        """The nodes that feed no other."""
        feeding = {source for step in self.steps.values() for source in step.upstream}
        return [node for node in self.steps if node not in feeding]

    def up_to(self, node: str) -> "Graph":
        """Only the node, and what it needs."""
        if node not in self.steps:
            raise InputError(f"There is no node '{node}'. {nearest(node, self.steps)}")
        needed = {node}
        for step in reversed(self.steps.values()):
            needed.update(step.upstream if step.id in needed else ())
        return replace(self, steps={name: step for name, step in self.steps.items() if name in needed})


def build(workflow: Workflow, given: Mapping[str, Any], schemas: Mapping[str, Schema] | None = None) -> Graph:
    """`schemas` holds the columns of any sources that are known already, by node id."""
    values = _input_values(workflow, given)
    steps: dict[str, Step] = {}
    _refuse([(node.id, problem) for node in workflow.nodes for problem in _add(node, workflow, values, steps)])
    _refuse([(edge.target, problem) for edge in workflow.edges for problem in _connect(edge, steps)])
    try:
        order = list(TopologicalSorter({node: step.upstream for node, step in steps.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise WorkflowError([(cycle[0], f"it is part of a loop: {' → '.join(cycle)}.")]) from error
    locations = {name: str(value) for name, value in values.items() if workflow.inputs[name].is_resource}
    graph = Graph({node: steps[node] for node in order}, locations, workflow.seed)
    _refuse([(node, problem) for node in order for problem in _port_problems(steps[node], graph)])
    infer_schemas(graph, schemas or {})
    return graph


def infer_schemas(graph: Graph, known: Mapping[str, Schema]) -> dict[str, Schema]:
    """Every output schema that can be told before the run. Raises for a setting that names no such column."""
    schemas = dict(known)
    for step in graph.steps.values():
        feeds = {port: [p for s in sources for p in graph.producers(s)] for port, sources in step.sources.items()}
        nodes = [node for sources in feeds.values() for node in sources]
        if step.settings is None or not nodes or any(node not in schemas for node in nodes):
            continue
        try:
            incoming = {name: column for node in nodes for name, column in schemas[node].items()}
            for name in step.columns:
                find_column(name, incoming)
            arguments = step.type.arguments({port: [schemas[n] for n in feeds[port]] for port in feeds})
            if step.type.schema and (schema := step.type.schema(**arguments, settings=step.settings)):
                schemas.setdefault(step.id, schema)
        except InputError as error:
            raise WorkflowError([(step.id, str(error))]) from error
    return schemas


def _refuse(problems: list[tuple[str, str]]) -> None:
    if problems:
        raise WorkflowError(problems)


def _input_values(workflow: Workflow, given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given.keys() - workflow.inputs.keys():
        raise InputError(f"The workflow has no input '{name}'. {nearest(name, workflow.inputs)}")
    values = {}
    for name, declared in workflow.inputs.items():
        if declared.is_resource and declared.default is not None:
            raise InputError(f"Input '{name}' has a default, but a workflow holds no path or database address.")
        if (value := given.get(name)) is not None or (value := declared.default) is not None:
            values[name] = [value] if declared.type == "texts" and not isinstance(value, list | tuple) else value
        elif declared.required:
            raise InputError(f"The workflow needs the input '{name}'. {declared.description}".strip())
    return values


def _add(node: Node, workflow: Workflow, values: Mapping[str, Any], steps: dict[str, Step]) -> Iterator[str]:
    if node.id in steps:
        yield "two nodes have this id."
    elif (node_type := node_types().get(node.type)) is None:
        yield f"there is no node type '{node.type}'. {nearest(node.type, node_types())}"
    else:
        step = steps[node.id] = Step(node.id, node_type)
        try:
            settings = _bound(node.settings, workflow, values)
            step.settings = node_type.settings.model_validate(settings, context=step.columns)
        except _NotGiven:
            pass
        except ValidationError as error:
            yield explain(error).replace(f"instance of {Resource.__name__}", 'an input, as {"input": NAME}')
        except InputError as error:
            yield str(error)


class _NotGiven(Exception):
    """An optional file or database that a node needs was left out."""


_DEFAULT = object()


def _bound(value: Any, workflow: Workflow, values: Mapping[str, Any]) -> Any:
    """Settings with the inputs' values filled in. A setting whose input was left out keeps its default."""
    if isinstance(value, list):
        return [item for item in (_bound(item, workflow, values) for item in value) if item is not _DEFAULT]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"input"}:
        filled = {key: _bound(item, workflow, values) for key, item in value.items()}
        return {key: item for key, item in filled.items() if item is not _DEFAULT}
    name = str(value["input"])
    if name not in workflow.inputs:
        raise InputError(f"the workflow declares no input '{name}'. {nearest(name, workflow.inputs)}")
    if not workflow.inputs[name].is_resource:
        return values.get(name, _DEFAULT)
    if name not in values:
        raise _NotGiven
    return value


def _connect(edge: Edge, steps: dict[str, Step]) -> Iterator[str]:
    for end in (edge.source, edge.target):
        if end not in steps:
            yield f"an edge names the unknown node '{end}'. {nearest(end, steps)}"
            return
    ports = steps[edge.target].type.ports
    if not ports:
        yield "it takes no input."
    elif (port := edge.port or next(iter(ports))) not in ports:
        yield f"it has no port '{port}'. {nearest(port, ports)}"
    else:
        steps[edge.target].sources.setdefault(port, []).append(edge.source)


def _port_problems(step: Step, graph: Graph) -> Iterator[str]:
    for name, port in step.type.ports.items():
        producers = [node for source in step.sources.get(name, []) for node in graph.producers(source)]
        if not producers and not port.optional:
            yield f"nothing is connected to its port '{name}'."
        if len(producers) > 1 and not port.many:
            yield f"its port '{name}' takes one input, but gets {len(producers)}."
        for node in producers:
            if not issubclass(output := graph.steps[node].type.output, port.types):
                wanted = " or ".join(kind.__name__ for kind in port.types)
                yield f"its port '{name}' takes a {wanted}, but '{node}' gives a {output.__name__}."
