"""What a scheduler and its workers say to each other."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from yieldminer_workers.engines import Engine


@dataclass(frozen=True)
class Artifact:
    key: str
    node_type: str
    """The type of the node that made it, which tells how to load it."""


@dataclass(frozen=True)
class Needs:
    """What a worker must have to take a task."""

    tags: tuple[str, ...] = ()
    memory_bytes: int = 0


@dataclass(frozen=True)
class Task:
    attempt: str
    """Unique, so that a late answer from a superseded attempt can be ignored."""
    node_type: str
    settings: dict[str, Any]
    inputs: dict[str, list[Artifact]]
    key: str | None
    """Where to publish the result; None to key it by its content."""
    seed: int
    seconds: float
    memory_bytes: int
    """A limit, like `seconds`."""
    locations: dict[str, str] = field(default_factory=dict, repr=False)
    needs: Needs = Needs()
    engine: Engine = "local"


@dataclass(frozen=True)
class Progress:
    attempt: str
    share: float


@dataclass(frozen=True)
class Done:
    attempt: str
    key: str
    closed: bool
    """A flow step that let nothing through."""
    notes: list[str]


@dataclass(frozen=True)
class Failed:
    attempt: str
    kind: Literal["input", "limit", "disk", "fault", "lost"]
    """Only a `lost` worker is worth another try."""
    message: str
    trace: str = ""


Report = Progress | Done | Failed


@dataclass(frozen=True)
class Worker:
    name: str
    attempt: str | None
    """None when it is free."""


class Executor(Protocol):
    def workers(self) -> list[Worker]: ...

    def submit(self, task: Task) -> None:
        """Needs a free worker."""

    def poll(self, seconds: float) -> list[Report]:
        """Waits until there is something to report, `wake` is called, or the time is up."""

    def cancel(self, attempt: str) -> None:
        """Ends the task whatever it is doing. Nothing more is reported of it."""

    def wake(self) -> None:
        """The one method that other threads may call."""

    def close(self) -> None: ...
