"""The node types and templates, as an editor needs them."""

from functools import cache
from typing import Any, Literal

from yieldminer.server.schemas import Reply
from yieldminer_workers.workflow.document import Input, templates
from yieldminer_workers.workflow.library import node_types
from yieldminer_workers.workflow.node import Gate, NodeType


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
    description: str
    reach: Literal["pure", "reads", "writes"]
    ports: list[PortReply]
    """An edge that names no port goes to the first."""
    output: str
    passes_on: bool
    """A flow step: the nodes after it get its inputs, and these must suit their ports."""
    settings: dict[str, Any]
    """A JSON Schema. A string of the format `column` names a column of an incoming table."""


class TemplateReply(Reply):
    template: str
    name: str
    description: str
    inputs: dict[str, Input]


@cache
def described_nodes() -> list[NodeTypeReply]:
    return [_described(node) for node in sorted(node_types().values(), key=lambda node: (node.group, node.title))]


def _described(node: NodeType) -> NodeTypeReply:
    outputs = {other.output for other in node_types().values()} - {Gate}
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
        **{field: getattr(node, field) for field in ("name", "title", "group", "description", "reach")},
        ports=ports,
        output=node.output.__name__,
        passes_on=node.output is Gate,
        settings=node.settings.model_json_schema(),
    )


def described_templates() -> list[TemplateReply]:
    return [
        TemplateReply(template=key, name=template.name, description=template.description, inputs=template.inputs)
        for key, template in templates().items()
    ]
