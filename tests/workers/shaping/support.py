"""Runs one node as a workflow does, and holds every result to what a table promises."""

from datetime import datetime, timedelta

import polars as pl

from yieldminer_workers.tables.table import Table
from yieldminer_workers.workflow.library import node_types, show
from yieldminer_workers.workflow.node import Context

START = datetime(2024, 3, 4)


def table(**columns):
    return Table.of(pl.DataFrame(columns, strict=False))


def minutes(*offsets):
    return [None if offset is None else START + timedelta(minutes=offset) for offset in offsets]


def step(kind, /, *inputs, **settings):
    """`inputs` go to the node's ports in order; a list to a port that takes many."""
    node = node_types()[kind]
    ports = {
        port: given if isinstance(given, list) else [given]
        for port, given in zip(node.ports, inputs, strict=False)
        if given is not None
    }
    settings = node.settings.model_validate(settings)
    result = node.run(ports, settings, Context())
    assert list(result.columns) == result.frame.columns
    for series in result.frame:
        assert (result.columns[series.name].type == "number") == series.dtype.is_numeric(), series.name
        assert not (series.dtype.is_float() and series.is_nan().any()), series.name
    schemas = node.arguments({port: [each.columns for each in tables] for port, tables in ports.items()})
    if node.schema and (foretold := node.schema(**schemas, settings=settings)):
        assert [(n, c.type) for n, c in foretold.items()] == [(n, c.type) for n, c in result.columns.items()]
    assert show(result)
    return result


def cells(result):
    return result.frame.to_dict(as_series=False)


def said(result):
    return " ".join(result.notes)


def graded(size=40, **columns):
    """A table after the outcome step, in which every fourth unit is scrap."""
    return step("outcome", table(grade=["SCRAP", "OK", "OK", "OK"] * (size // 4), **columns), target="grade")
