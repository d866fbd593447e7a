"""Prints docs/nodes.md from the node declarations: make docs"""

import json
from itertools import groupby

from pydantic import BaseModel

from yieldminer_workers.workflow.document import templates
from yieldminer_workers.workflow.library import node_types


def choices(schema):
    options = [schema, schema.get("items", {}), *schema.get("anyOf", [])]
    values = [f"`{value}`" for option in options for value in option.get("enum", [])]
    return f" One of {', '.join(values)}." if values else ""


def settings_table(model):
    properties = model.model_json_schema()["properties"]
    rows = []
    for name, field in model.model_fields.items():
        default = "required" if field.is_required() else field.get_default(call_default_factory=True)
        default = {} if isinstance(default, BaseModel) else default
        shown = default if field.is_required() else f"`{json.dumps(default)}`"
        meaning = " ".join((field.description or "").split()) + choices(properties[name])
        rows.append(f"| `{name}` | {shown} | {meaning} |")
    return ["", "| Setting | Default | Meaning |", "|---|---|---|", *rows] if rows else []


def port(name, declared):
    kinds = " or ".join("any result" if kind is object else kind.__name__ for kind in declared.types)
    return f"`{name}` ({kinds}{', many' * declared.many}{', optional' * declared.optional})"


def reference():
    lines = ["# Templates and nodes", "", "`make docs` writes this page from the declarations.", "", "## Templates"]
    for name, template in templates().items():
        lines += ["", f"### `{name}`", "", template.description, "", "| Input | Needed | Meaning |", "|---|---|---|"]
        for key, given in template.inputs.items():
            needed = "yes" if given.required and given.default is None else ""
            default = "" if given.default is None else f" Default: `{json.dumps(given.default)}`."
            lines.append(f"| `{key}` | {needed} | {given.description}{default} |")
    built_in = [node for node in node_types().values() if not node.version]
    for group, nodes in groupby(sorted(built_in, key=lambda n: (n.group, n.name)), lambda n: n.group):
        lines += ["", f"## Nodes: {group}"]
        for node in nodes:
            takes = ", ".join(port(*item) for item in node.ports.items()) or "nothing"
            lines += ["", f"### `{node.name}`", "", node.description, ""]
            lines += [f"Takes {takes}. Gives {node.output.__name__}.", *settings_table(node.settings)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
