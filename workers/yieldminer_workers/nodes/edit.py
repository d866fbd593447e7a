"""Steps that choose rows and columns, or change and describe values."""

from typing import Annotated

from pydantic import Field

from yieldminer_workers.tables.expressions import compile_formula
from yieldminer_workers.tables.shaping import catalogue as catalogues
from yieldminer_workers.tables.shaping import editing, values
from yieldminer_workers.tables.table import Schema, Table
from yieldminer_workers.workflow.node import ColumnHint, ColumnName, Settings, node

NewName = Annotated[str, Field(min_length=1)]


class FilterSettings(Settings):
    condition: str
    """Which rows to keep, such as: tool == "A" and `oven temp` > 200."""


def _filtered(table: Schema, settings: FilterSettings) -> Schema:
    compile_formula(settings.condition, table, "condition")
    return table


@node("Filter", "Prepare", name="filter", schema=_filtered)
def filter_rows(table: Table, settings: FilterSettings) -> Table:
    """Keeps the rows that meet a condition."""
    return editing.filter_rows(table, settings.condition)


class ChooseSettings(Settings):
    keep: list[ColumnHint] = []
    """Names, in which * stands for anything. Every column when left out."""
    drop: list[ColumnHint] = []
    """Names to take away from those."""
    rename: dict[ColumnHint, NewName] = {}
    """New names by old name."""


def _chosen(table: Schema, settings: ChooseSettings) -> Schema:
    return {new: table[old] for old, new in editing.chosen_names(table, **settings.model_dump()).items()}


@node("Choose columns", "Prepare", schema=_chosen)
def choose_columns(table: Table, settings: ChooseSettings) -> Table:
    """Keeps, drops and renames columns. The target, lot and time stay unless they are dropped."""
    return editing.choose_columns(table, **settings.model_dump())


class DeriveSettings(Settings):
    name: NewName
    """The new column's name."""
    formula: str
    """Its value, such as: abs(temp - `set temp`) / 2."""
    unit: str | None = None
    """Its unit of measure."""
    overwrite: bool = False
    """Replaces a column of that name."""


def _derived(table: Schema, settings: DeriveSettings) -> Schema:
    column = editing.derived_column(table, settings.name, settings.formula, settings.unit, overwrite=settings.overwrite)
    return table | {settings.name: column}


@node("Derive column", "Prepare", schema=_derived)
def derive(table: Table, settings: DeriveSettings) -> Table:
    """Adds a column from a formula. One that is made from the target is set aside as a leak."""
    return editing.derive(table, settings.name, settings.formula, settings.unit, overwrite=settings.overwrite)


class ValueSettings(Settings):
    columns: list[ColumnName] = []
    """The parameters to change. After the outcome step, leave it out for all."""


class ImputeSettings(ValueSettings):
    method: values.Filling = "median"
    """What fills a gap. Previous is the last reading before it in time."""
    mark: bool = False
    """Adds a column per parameter that tells which values were missing."""


def _imputed(table: Schema, baseline: Schema | None, settings: ImputeSettings) -> Schema | None:
    return None if settings.mark else table


@node("Impute", "Prepare", schema=_imputed)
def impute(table: Table, baseline: Table | None, settings: ImputeSettings) -> Table:
    """Fills gaps in parameters, with values from a baseline if one is connected. Analyses do not need this."""
    return values.impute(table, settings.columns, settings.method, baseline, mark=settings.mark)


class StandardiseSettings(ValueSettings):
    method: values.Scaling = "standard"
    """By mean and standard deviation, by median and quartiles, or from 0 at the lowest to 1 at the highest."""


def _standardised(table: Schema, baseline: Schema | None, settings: StandardiseSettings) -> Schema:
    return table


@node("Standardise", "Prepare", schema=_standardised)
def standardise(table: Table, baseline: Table | None, settings: StandardiseSettings) -> Table:
    """Puts parameters on one scale, that of a baseline if one is connected. Analyses do not need this."""
    return values.standardise(table, settings.columns, settings.method, baseline)


class CatalogueSettings(Settings):
    key: ColumnName | None = None
    """The catalogue's column of parameter names. Recognised when left out."""
    deviation: catalogues.Deviation = "absolute"
    """The parameter that a set point yields: the distance from it, the signed difference, or none."""


@node("Attach catalogue", "Prepare")
def attach_catalogue(table: Table, catalogue: Table | None, settings: CatalogueSettings) -> Table:
    """Describes parameters by station, unit of measure, set point, limits and whether they can be adjusted."""
    return (
        table if catalogue is None else catalogues.attach_catalogue(table, catalogue, settings.key, settings.deviation)
    )
