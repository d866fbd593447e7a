"""The answers of a root-cause investigation, gathered in one result."""

from dataclasses import dataclass

from yieldminer_algorithms.causes.recipe import Recipe
from yieldminer_algorithms.causes.result import Causes
from yieldminer_algorithms.cba.early import EarlyDetection
from yieldminer_algorithms.patterns.result import Patterns
from yieldminer_algorithms.regression import Regression
from yieldminer_algorithms.selection.ensemble import Consensus
from yieldminer_algorithms.trend import Trend
from yieldminer_workers.knowledge import Remeasured
from yieldminer_workers.tables.table import Table


@dataclass(frozen=True)
class SetAside:
    name: str
    reason: str
    detail: str | None


@dataclass(frozen=True)
class Scope:
    """What was analysed, and what was assumed on the way."""

    units: int
    bad: int | None
    """None for a numeric target."""
    bad_means: str
    lots: int | None
    roles: dict[str, str]
    set_aside: list[SetAside]
    notes: list[str]

    @classmethod
    def of(cls, table: Table) -> "Scope":
        units, roles, set_aside = table.dataset.units, {}, []
        for name, column in table.columns.items():
            if column.role == "ignored":
                set_aside.append(SetAside(name, column.set_aside or "ignored", column.detail))
            elif column.role != "parameter":
                roles[str(column.role)] = name
        if "unit" in roles:
            set_aside.insert(0, SetAside(roles["unit"], "identifier", None))
        if "defect" in roles:
            set_aside.append(SetAside(roles["defect"], "leak", "used as the defect code, and not as a parameter"))
        bad = None if units.outcome.kind == "number" else int(units.outcome.is_bad.sum())
        lots = units.lot_count if units.lot_names else None
        return cls(len(units), bad, units.outcome.bad, lots, roles, set_aside, list(table.notes))


@dataclass(frozen=True)
class Investigation:
    scope: Scope
    causes: Causes
    trend: Trend | None
    ranking: Consensus | None
    effects: Regression | None
    patterns: Patterns | None
    recipe: Recipe | None
    early: EarlyDetection | None
    confirmed: Remeasured | None

    @property
    def key_parameters(self) -> list[str]:
        """Those of established causes, and then what the selectors agree on."""
        named = [name for cause in self.causes.causes for name in cause.parameters]
        return list(dict.fromkeys(named + (self.ranking.selected if self.ranking else [])))
