"""What every trained model offers, so that one path stores, scores and watches them all."""

from dataclasses import dataclass
from typing import Protocol

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.data import Parameter


class Scorer(Protocol):
    """A frozen dataclass of plain values, preprocessing included. Stored as JSON, it scores the same anywhere."""

    @property
    def parameters(self) -> list[Parameter]: ...

    @property
    def threshold(self) -> float:
        """A unit that scores above it raises an alarm."""

    def score(self, values: Floats) -> Floats:
        """Higher is worse. `values` is `parameters` by units, as in a block: NaN is missing."""

    def contributions(self, values: Floats) -> Floats:
        """Shaped like `values`: how far each reading raises its unit's score."""


@dataclass(frozen=True)
class Validation:
    """How a model did at its threshold, on units that had no part in making it."""

    method: str
    """How those units were chosen, in words."""
    bad: int
    caught: int
    good: int
    false_alarms: int
