"""Steps that decide when, and whether, the nodes after them run."""

from typing import Literal

from yieldminer_algorithms.errors import InputError, nearest
from yieldminer_workers.views.parts import Part, Text
from yieldminer_workers.workflow.library import as_frame
from yieldminer_workers.workflow.node import Gate, Settings, node


def _show_gate(gate: Gate) -> list[Part]:
    return [Text(gate.reason)]


@node("Wait for all", "Flow", view=_show_gate)
def wait_for_all(results: list[object]) -> Gate:
    """Passes its inputs on together, once every one of them has finished."""
    return Gate(True, f"All {len(results)} steps finished.")


class ChoiceSettings(Settings):
    threshold: float = 0
    """What the measure is compared with."""
    measure: str | None = None
    """A column of the result, whose largest value is compared. The number of rows when left out."""
    when: Literal["above", "not_above"] = "above"
    """Which outcome lets the result through. Two choices with opposite settings make two branches."""


@node("Choice", "Flow")
def choice(result: object, settings: ChoiceSettings) -> Gate:
    """Passes its input on if a measure of it is above a threshold. Otherwise the steps after it are skipped."""
    rows, measure = as_frame(result), settings.measure
    numeric = [series.name for series in rows if series.dtype.is_numeric()]
    if measure is not None and measure not in numeric:
        raise InputError(f"The result has no column of numbers called '{measure}'. {nearest(measure, numeric)}")
    value = rows.height if measure is None else rows.max()[measure].item()
    above = value is not None and value > settings.threshold
    what = "The number of rows" if measure is None else f"The largest '{measure}'"
    verdict = f"{'above' if above else 'not above'} {settings.threshold:g}"
    return Gate(above == (settings.when == "above"), f"{what} is {'none' if value is None else value}: {verdict}.")
