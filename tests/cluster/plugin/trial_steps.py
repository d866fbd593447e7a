"""Steps that last as long as a test or a benchmark wants. With this folder on the path, they are a plug-in."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.parts import Text
from yieldminer_workers.workflow.node import Context, Resource, Settings, node, same_columns


@dataclass(frozen=True)
class Waited:
    start: float
    end: float


class WaitSettings(Settings):
    seconds: float = 0
    gate: str | None = None
    """It goes on while this file exists, and adds its process's id to it."""


@node("Wait", "Flow", view=lambda waited: [Text(f"{waited.start} {waited.end}")])
def wait(after: object | None, settings: WaitSettings, context: Context) -> Waited:
    """Stands in for work."""
    start = time.time()
    time.sleep(settings.seconds)
    if settings.gate and (gate := Path(settings.gate)).exists():
        with gate.open("a") as file:
            print(os.getpid(), file=file)
        while gate.exists():
            context.progress(0.5)
            time.sleep(0.05)
    return Waited(start, time.time())


node("Wait on R", "Flow", name="wait_on_r", tags=("r",))(wait)
node("Wait in 3 GB", "Flow", name="wait_in_3_gb", memory_mb=3_000)(wait)


@node("Hold", "Flow", schema=same_columns)
def hold(table: Table, settings: WaitSettings, context: Context) -> Table:
    """Passes a table on after the wait."""
    wait(None, settings, context)
    return table


@node("Spin", "Flow")
def spin(settings: WaitSettings) -> Waited:
    """Hours in one native call, during which Python handles no signal."""
    Path(settings.gate).write_text(f"{os.getpid()}\n")
    return Waited(0, sum(range(10**13)))


class BlurtSettings(Settings):
    source: Resource


@node("Blurt", "Flow", reach="reads")
def blurt(settings: BlurtSettings, context: Context) -> Waited:
    """Fails with all that it can learn."""
    started_with = Path("/proc/self/environ").read_text().split("\0")
    raise RuntimeError(context.locate(settings.source), [v for v in started_with if v.startswith("YIELDMINER_")])
