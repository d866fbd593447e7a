"""Simulated lines as datasets, and how their causes compare with the truth."""

from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.nodes.outcome import OutcomeSettings, outcome
from yieldminer_workers.tables.table import Table


def table_of(frame, target="grade", bad="SCRAP"):
    return outcome(Table.of(frame), OutcomeSettings(target=target, bad=[bad]))


def simulated(*, without_lots=False, **plan):
    line = simulate(Plan(**plan))
    frame = line.table.drop("lot") if without_lots else line.table
    return line, (table_of(frame, "thickness", "high") if plan.get("numeric") else table_of(frame)).dataset


def scored(line, causes):
    """The planted kinds whose columns some cause names exactly, and the causes that match none."""
    truth = {frozenset(planted.parameters): planted.kind for planted in line.causes}
    found = {truth[key] for cause in causes if (key := frozenset(cause.parameters)) in truth}
    return found, [cause for cause in causes if frozenset(cause.parameters) not in truth]
