"""The lots and units that a run's causes and suspects apply to."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import polars as pl
from fastapi import Depends, HTTPException, Query

from yieldminer.runs.graphs import Results, graph_of
from yieldminer.runs.models import Run
from yieldminer.server.schemas import MAX_ID, Reply
from yieldminer.server.views import MOST_ROWS, View
from yieldminer_algorithms.causes.result import Cause, Causes
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.data import gathered, renamed, rows_of
from yieldminer_workers.tables.shaping.names import unused
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.parts import Format, Grid


@dataclass(frozen=True)
class Asked:
    rule: Annotated[int, Query(ge=1, le=MAX_ID, description="Counts the causes from 1, and then the suspects.")] = 1
    by: Literal["lot", "unit"] = "lot"


Listing = Annotated[Asked, Depends()]


class AffectingRule(Reply):
    rule: str
    established: bool
    """False for a suspect."""
    units: int


class Affected(View):
    rules: list[AffectingRule]
    total: int
    """The rows of the download. The view has the first 1,000."""
    stand_in: Literal["day", "run"] | None
    """With no lot column, units are listed by day, or else in runs of consecutive units."""


def affected_view(run: Run, store: ArtifactStore, asked: Asked) -> Affected:
    found, table = _results(run, store)
    rules = [
        AffectingRule(rule=cause.rule, established=place < len(found.causes), units=cause.units)
        for place, cause in enumerate(found.causes + found.suspects)
    ]
    frame = _listed(found, table, asked) if rules else pl.DataFrame()
    styles: dict[str, Format] = {series.name: "number" if series.dtype.is_float() else "text" for series in frame}
    if asked.by == "lot":
        styles |= {series.name: "count" for series in frame if series.dtype.is_integer()}
        styles |= {name: "percent" for name in styles if name.endswith("share")}
    shown = [s.dt.strftime("%Y-%m-%d %H:%M") if s.dtype == pl.Datetime else s for s in frame.head(MOST_ROWS)]
    parts = View.of([Grid(styles, [list(row) for row in zip(*shown, strict=True)], shown=50)]).parts
    return Affected(parts=parts, rules=rules, total=frame.height, stand_in=_stand_in(table))


def affected_frame(run: Run, store: ArtifactStore, asked: Asked) -> pl.DataFrame:
    return _listed(*_results(run, store), asked)


def _results(run: Run, store: ArtifactStore) -> tuple[Causes, Table]:
    graph, results = graph_of(run), Results(run, store)
    for node, step in graph.steps.items():
        if step.type.name == "causes" and node in results:
            source = next(name for name in graph.producers(step.upstream[0]) if name in results)
            return results[node], results[source]
    raise HTTPException(404, f"Run {run.id} has no finished search for causes.")


def _listed(found: Causes, table: Table, asked: Asked) -> pl.DataFrame:
    if asked.rule > len(rules := found.causes + found.suspects):
        raise HTTPException(404, f"There is no rule {asked.rule}: the run has {len(rules)} causes and suspects.")
    cause = rules[asked.rule - 1]
    covered = pl.Series(np.logical_or.reduce([rule.covers(table.dataset) for rule in cause.rules]))
    return _lots(table, covered) if asked.by == "lot" else _units(table, covered, cause)


def _stand_in(table: Table) -> Literal["day", "run"] | None:
    units = table.dataset.units
    return None if units.lot_names else "day" if units.clock_kind == "date" else "run"


def _lots(table: Table, covered: pl.Series) -> pl.DataFrame:
    """Those with the most affected units first."""
    units, stand_in = table.dataset.units, _stand_in(table)
    frame = pl.DataFrame({"lot": units.lot, "clock": units.clock, "value": units.outcome.values, "covered": covered})
    if units.clock_kind == "date":
        frame = frame.with_columns((pl.col("clock") * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms")))
    if units.lot_names:
        key = pl.Series("Lot", units.lot_names).gather(units.lot)
    elif stand_in == "day":
        key = frame["clock"].dt.strftime("%Y-%m-%d").alias("Day")
    else:
        key = (frame["lot"] + 1).alias("Run of units")
    value, columns = pl.col("value").filter("covered"), {}
    if units.clock_kind != "none":
        clock, what = pl.col("clock").filter("covered"), ""
        if units.clock_kind == "row":
            clock, what = clock.cast(pl.UInt32), " row"
        columns = {f"From{what}": clock.min(), f"To{what}": clock.max()}
    columns |= {"Units": pl.len(), "Affected": pl.sum("covered"), "Affected share": pl.mean("covered")}
    if units.outcome.kind == "number":
        columns[f"Mean {units.outcome.name} of the affected"] = value.mean()
    else:
        columns |= {"Scrap among the affected": value.sum().cast(pl.UInt32), "Scrap share": value.mean()}
    lots = frame.with_columns(key).group_by(key.name).agg(**columns).filter(pl.col("Affected") > 0)
    return lots.sort("Affected", key.name, descending=[True, False])


def _units(table: Table, covered: pl.Series, cause: Cause) -> pl.DataFrame:
    roles = [table.with_role(role) for role in ("unit", "lot", "time", "product", "target", "defect")]
    # An id that no name gave away is set aside, and is still what finds the unit.
    ids = [] if roles[0] else [name for name, column in table.columns.items() if column.set_aside == "identifier"]
    names = {name: name for name in (*ids[:3], *roles, *cause.parameters) if name}
    frame = gathered(rows_of(renamed(table.data, names), rows := covered.arg_true()))
    return (
        frame
        if roles[0] or ids
        else frame.insert_column(0, (rows + 1).alias(unused("Place among the graded units", names)))
    )
