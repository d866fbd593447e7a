"""The node types and templates, as an editor needs them."""

import logging
from functools import cache
from typing import Any, Literal

from yieldminer.server.schemas import Reply
from yieldminer_workers.workflow.document import Input, templates
from yieldminer_workers.workflow.library import node_types
from yieldminer_workers.workflow.node import QUESTIONS, Gate, NodeType, Settings


class PortReply(Reply):
    name: str
    accepts: list[str]
    """The outputs that may be linked to it."""
    many: bool
    optional: bool


class NodeTypeReply(Reply):
    name: str
    title: str
    group: str
    """The engineer's question that it helps to answer."""
    description: str
    reach: Literal["pure", "reads", "writes"]
    ports: list[PortReply]
    """An edge that names no port goes to the first."""
    output: str
    passes_on: bool
    """A flow step: the nodes after it get its inputs, and these must suit their ports."""
    settings: dict[str, Any]
    """A JSON Schema. A string of the format `column` names a column of an incoming table. A `readOnly` setting takes
    the workflow's input of the same name, which the server fills in. One with `values_of` lists values of the column
    that this other setting names."""


class TemplateReply(Reply):
    template: str
    name: str
    description: str
    inputs: dict[str, Input]


def described_nodes() -> list[NodeTypeReply]:
    """Programs may come and go while the server runs."""
    log_broken_extensions()
    places = {group: place for place, group in enumerate(QUESTIONS)}
    nodes = list(filter(None, map(node_types().get, node_types())))
    nodes.sort(key=lambda node: (places.get(node.group, len(places)), node.group, node.title.casefold()))
    outputs = {node.output for node in nodes} - {Gate}
    return [_described(node, outputs) for node in nodes]


def log_broken_extensions() -> None:
    for extension in node_types().extensions():
        if extension.problem:
            _warn_once(extension.complaint)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


@cache
def _form(settings: type[Settings]) -> dict[str, Any]:
    return settings.model_json_schema()


def _described(node: NodeType, outputs: set[type]) -> NodeTypeReply:
    ports = [
        PortReply(
            name=name,
            accepts=sorted(output.__name__ for output in outputs if issubclass(output, port.types)),
            many=port.many,
            optional=port.optional,
        )
        for name, port in node.ports.items()
    ]
    return NodeTypeReply(
        **{field: getattr(node, field) for field in ("name", "title", "description", "reach")},
        group=QUESTIONS.get(node.group, node.group),
        ports=ports,
        output=node.output.__name__,
        passes_on=node.output is Gate,
        settings=_form(node.settings),
    )


def described_templates() -> list[TemplateReply]:
    """The main job first."""
    ordered = sorted(templates().items(), key=lambda item: (item[0] != "root-cause", item[1].name))
    return [
        TemplateReply(template=key, name=template.name, description=template.description, inputs=template.inputs)
        for key, template in ordered
    ]
