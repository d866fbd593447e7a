"""The last step of an investigation."""

from yieldminer_algorithms.causes.recipe import Recipe
from yieldminer_algorithms.causes.result import Causes
from yieldminer_algorithms.cba.early import EarlyDetection
from yieldminer_algorithms.patterns.result import Patterns
from yieldminer_algorithms.regression import Regression
from yieldminer_algorithms.selection.ensemble import Consensus
from yieldminer_algorithms.trend import Trend
from yieldminer_workers.investigation import Investigation, Scope
from yieldminer_workers.knowledge import Remeasured
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.investigation import show_investigation
from yieldminer_workers.workflow.node import node


@node("Summary", "Investigate", view=show_investigation, target="needs")
def summary(
    table: Table,
    causes: Causes,
    trend: Trend | None,
    ranking: Consensus | None,
    effects: Regression | None,
    patterns: Patterns | None,
    recipe: Recipe | None,
    early: EarlyDetection | None,
    confirmed: Remeasured | None,
) -> Investigation:
    """Gathers an investigation's answers into one report that leads with the causes."""
    return Investigation(Scope.of(table), causes, trend, ranking, effects, patterns, recipe, early, confirmed)
