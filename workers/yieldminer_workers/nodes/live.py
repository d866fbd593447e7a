"""Steps that put a trained model to use."""

from pydantic import Field

from yieldminer_workers.live.files import load_model
from yieldminer_workers.live.model import Model, Trained, model_of
from yieldminer_workers.live.monitoring import Watched, watch
from yieldminer_workers.live.reading import read_for
from yieldminer_workers.live.scoring import score_table
from yieldminer_workers.nodes.read import ReadSettings, read_source
from yieldminer_workers.tables.reading import ReadOptions
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.live import show_model, show_watched
from yieldminer_workers.workflow.node import Context, Resource, Settings, node


class ModelSettings(Settings):
    source: Resource = Field(json_schema_extra={"format": "model"})
    """A model file or, on a server, a model: each run takes the version that is in service."""


@node("Read model", "Models", view=show_model, reach="reads")
def read_model(settings: ModelSettings, context: Context) -> Model:
    """Takes a model that was trained earlier."""
    return load_model(context.locate(settings.source))


@node("Use model", "Models")
def use_model(trained: Trained, table: Table) -> Model:
    """Readies a model for scoring in the workflow that trains it. The table is the one that it was trained on."""
    return model_of(trained, table)


@node("Read new units", "Models", reach="reads")
def read_new_units(model: Model, settings: ReadSettings, context: Context) -> Table:
    """Reads units for a model to score. Its columns get the types that they had in training, however few the rows."""

    def read(options: ReadOptions) -> Table:
        return read_source(settings.model_copy(update={"options": options}), context, units=True)

    return read_for(model, read, settings.options)


@node("Score units", "Models")
def score_units(table: Table, model: Model) -> Table:
    """Tells of each unit whether the model flags it, and which readings drove that. Columns are matched by name."""
    return score_table(model, table)


class MonitorSettings(Settings):
    lots: int = Field(20, ge=3, le=10_000)
    """Drift and detection are judged on this many of the latest lots."""


@node("Monitor model", "Watch", view=show_watched)
def monitor_model(table: Table, model: Model, settings: MonitorSettings) -> Watched:
    """Scores new units, and tells if the inputs have drifted or, where there are grades, detection has fallen.

    With a server's model, it raises alarms for review and to the webhooks.
    """
    return watch(model, table, settings.lots)
