"""The step that holds confirmed rules against new data."""

from pydantic import Field

from yieldminer_algorithms.errors import InputError
from yieldminer_algorithms.knowledge.measuring import carried_over, measure
from yieldminer_workers.knowledge import Checked, Confirmed, Goal, Knowledge, Remeasured
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.knowledge import show_remeasured
from yieldminer_workers.workflow.node import Settings, node


class RemeasureSettings(Settings):
    knowledge: Knowledge = Field(default_factory=Knowledge, json_schema_extra={"readOnly": True})
    """What experts have said of the line. The server fills a workflow input named knowledge."""


@node("Re-measure confirmed rules", "Investigate", view=show_remeasured, target="needs")
def remeasure(table: Table, settings: RemeasureSettings) -> Remeasured:
    """Tells whether each rule that experts have confirmed still holds on this table."""
    dataset, confirmed = table.dataset, settings.knowledge.confirmed
    goal = Goal.of(table.columns, table.bad)

    def checked(rule: Confirmed) -> Checked:
        try:
            return Checked(
                rule.finding, str(rule.claim), measure(dataset, carried_over(rule.claim, dataset.units)), None
            )
        except InputError as error:
            return Checked(rule.finding, str(rule.claim), None, str(error))

    rules = [checked(rule) for rule in confirmed if rule.goal == goal]
    return Remeasured(rules, len(confirmed) - len(rules))
