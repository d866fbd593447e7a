"""Checks a draft as a run would, without running it."""

from typing import Any

from pydantic import ValidationError
from sqlalchemy.orm import Session

from yieldminer.datasets.models import Dataset
from yieldminer.datasets.tables import TooLarge, worked_out
from yieldminer.runs.resources import bound
from yieldminer.server.services import Services
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.nodes.read import ReadSettings
from yieldminer_workers.tables.reading import read_table
from yieldminer_workers.tables.shaping.read_units import read_unit_table
from yieldminer_workers.tables.table import Schema
from yieldminer_workers.workflow.document import Workflow, said
from yieldminer_workers.workflow.graph import MAX_PROBLEMS, NodeProblem, Step, check

_READERS = {"read_table": read_table, "read_units": read_unit_table}
_MOST_READINGS = 8
"""Per request. The columns of further sources stay unknown."""


def validate(
    services: Services, session: Session, draft: dict[str, Any], given: dict[str, Any]
) -> tuple[list[NodeProblem], dict[str, Schema]]:
    try:
        workflow = Workflow.model_validate(draft)
    except ValidationError as error:
        return [_malformed(draft, detail) for detail in error.errors()[:MAX_PROBLEMS]], {}
    given = {name: value for name, value in given.items() if value is not None}
    problems, datasets = [], dict[str, Dataset]()
    for name, declared in workflow.inputs.items():
        if declared.is_resource and name in given:
            try:
                _, dataset = bound(session, name, given[name], writes=declared.type == "destination")
                datasets |= {name: dataset} if dataset else {}
            except InputError as error:
                problems.append(NodeProblem(None, str(error)))
    saved = next(iter(datasets.values())).defaults(given.get("target")) if datasets else {}
    usable = {name for name, declared in workflow.inputs.items() if not declared.is_resource}
    readings = set[tuple[str, str]]()

    def columns_of(step: Step) -> Schema | None:
        settings = step.settings
        if not isinstance(settings, ReadSettings) or not (dataset := datasets.get(settings.source.input)):
            return None
        readings.add((step.type.name, settings.model_dump_json()))
        if len(readings) > _MOST_READINGS or step.type.name not in _READERS:
            return None
        options = dataset.reading | settings.options.model_dump(exclude_defaults=True)
        trial = Dataset(name=dataset.name, file=dataset.file, size=dataset.size, reading=options)
        try:
            with services.interactive:
                return worked_out(services, trial, "columns", lambda table: table.columns, _READERS[step.type.name])
        except TooLarge:
            return None

    found, schemas = check(workflow, {name: saved[name] for name in saved.keys() & usable} | given, columns_of)
    return problems + found, schemas


def _malformed(draft: dict[str, Any], detail: Any) -> NodeProblem:
    node = None
    match detail["loc"]:
        case ("nodes" | "edges" as part, int(place), *_) if isinstance(item := draft[part][place], dict):
            node = item.get("id" if part == "nodes" else "to")
    return NodeProblem(node if isinstance(node, str) else None, f"{said(detail)}.")
