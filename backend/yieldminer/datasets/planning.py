"""What an investigation would make of its files, worked out by the steps that a run starts with."""

from collections.abc import Mapping

from yieldminer.datasets.levels import level_of, members_of
from yieldminer.datasets.models import Dataset
from yieldminer.datasets.outcomes import MOST_GRADES, likely_outcomes, sounding_bad
from yieldminer.datasets.roles import Roles, with_roles
from yieldminer.datasets.schemas import Plan, PlanQuery
from yieldminer.datasets.tables import TooLarge, worked_out
from yieldminer.server.services import Services
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.nodes.outcome import OutcomeSettings, outcome
from yieldminer_workers.nodes.units import UnitTableSettings, unit_table
from yieldminer_workers.tables.cube.levels import MISSING
from yieldminer_workers.tables.reading import read_table
from yieldminer_workers.tables.table import Table, find_column
from yieldminer_workers.tables.to_dataset import parameters_of, units_of


def plan_of(services: Services, dataset: Dataset, others: Mapping[str, Dataset], query: PlanQuery) -> Plan:
    """`others` are the grades and the catalogue, as far as they are given."""

    def work(table: Table) -> Plan:
        read = {name: worked_out(services, other, "table", lambda t: t, read_table) for name, other in others.items()}
        return _plan(table, read.get("grades"), read.get("catalogue"), query)

    key = f"{query.model_dump_json()} {[other.reading for other in others.values()]}"
    try:
        return worked_out(services, dataset, key, work)
    except TooLarge:
        return Plan(too_large=True, target=query.roles.target, bad=query.roles.bad)


def _plan(table: Table, grades: Table | None, catalogue: Table | None, query: PlanQuery) -> Plan:
    roles, likely = query.roles, likely_outcomes(grades or table)
    plan = Plan(likely=likely, target=roles.target or next(iter(likely), None), bad=roles.bad)
    try:
        if plan.target is None:
            table = with_roles(table, roles)
        else:
            plan.target = find_column(plan.target, table.columns | (grades.columns if grades else {}))
            _describe_target(plan, plan.target, grades if grades and plan.target in grades.columns else table)
            units = UnitTableSettings(target=plan.target, bad=plan.bad, retests=query.retests)
            table = unit_table(table, grades, catalogue, units)
            for name in roles.keep:
                find_column(name, table.columns)
            chosen = roles.model_dump(exclude={"keep"}) | {"target": plan.target, "bad": plan.bad}
            table = outcome(table, OutcomeSettings(**chosen))
            found = units_of(table)
            plan.bad, plan.lots = list(table.bad), found.lot_count if found.lot_names else None
            plan.bad_units = None if found.outcome.kind == "number" else int(found.outcome.is_bad.sum())
    except InputError as error:
        # The guessed roles are still of use while the outcome is being put right.
        plan.problem = str(error)
        table = table if table.with_role("target") else with_roles(table, Roles())
    columns = table.columns.items()
    plan.units, plan.parameters, plan.notes = table.frame.height, len(parameters_of(table)), list(table.notes)
    plan.roles = {column.role: name for name, column in columns if column.role not in ("parameter", "ignored")}
    plan.set_aside = {name: column.set_aside or "ignored" for name, column in columns if column.role == "ignored"}
    plan.unreadable = [column.problem for _, column in columns if column.problem][:10]
    return plan


def _describe_target(plan: Plan, name: str, table: Table) -> None:
    series = table.frame[table.need(name)]
    distinct = series.drop_nulls().n_unique()
    plan.is_measurement = series.dtype.is_numeric() and distinct > 2
    if not series.dtype.is_temporal() and distinct <= (MOST_GRADES if plan.is_measurement else 10 * MOST_GRADES):
        members = members_of(level_of(table, f"{name}:value"))
        plan.grades = [member for member in members if member.name != MISSING]
        plan.bad = plan.bad or sounding_bad(series)
