"""Nodes that train a model to flag bad units."""

from dataclasses import replace

from pydantic import Field

from yieldminer_algorithms.rare.result import Criterion, Method, RareEvents, RareOptions, Screen
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.rare import show_rare_events
from yieldminer_workers.workflow.node import Context, Settings, node


class RareSettings(Settings):
    method: Method = RareOptions.method
    """cross_validated judges models on five stretches of time. paper judges them on one, as published."""
    test_share: float = Field(0.25, gt=0, lt=1)
    """The share of production, at its end, that is kept for the final test."""
    screen: Screen | None = None
    """How parameters are ranked before near-copies go; none keeps all. By default correlation, or relieff for paper."""
    criterion: Criterion | None = None
    """What chooses the model. By default cross_entropy, or mpcd for paper."""
    relief_threshold: float | None = Field(None, ge=-1, le=1)
    """The least ReliefF weight that counts. By default the paper's bound; if none reaches it, half the best."""
    neighbours: int = Field(RareOptions.neighbours, ge=1, le=100)
    """ReliefF's near units of each grade."""
    max_correlation: float = Field(RareOptions.max_correlation, gt=0, le=1)
    """Of parameters that correlate more than this, only the best is kept."""
    penalties: int = Field(RareOptions.penalties, ge=2, le=200)
    """The number of penalties on the path."""
    max_terms: int = Field(RareOptions.max_terms, ge=1, le=500)
    """The path ends before a model has more terms. A category has a term per level."""


@node("Rare-event model", "Models", view=show_rare_events)
def rare_events(table: Table, settings: RareSettings, context: Context) -> RareEvents:
    """Learns a logistic model of few parameters that flags rare defects, and tests it on the latest lots."""
    from yieldminer_algorithms.rare.learning import detect_rare_events

    options = RareOptions(**settings.model_dump(exclude={"test_share"}), seed=context.seed)
    return replace(detect_rare_events(table.dataset, options, settings.test_share), notes=list(table.notes))
