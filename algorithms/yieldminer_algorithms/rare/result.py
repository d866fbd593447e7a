"""The settings and results of the rare-event model."""

from dataclasses import dataclass, field
from typing import Literal

from yieldminer_algorithms.classifiers.assessment import Assessment
from yieldminer_algorithms.classifiers.model import Classifier
from yieldminer_algorithms.scoring import Validation

Method = Literal["cross_validated", "paper"]
Screen = Literal["correlation", "relieff", "none"]
Criterion = Literal["mpcd", "cross_entropy", "aic", "bic"]


@dataclass(frozen=True)
class RareOptions:
    """The `rare_events` node documents each. None leaves the choice to the method."""

    method: Method = "cross_validated"
    screen: Screen | None = None
    criterion: Criterion | None = None
    relief_threshold: float | None = None
    neighbours: int = 5
    max_correlation: float = 0.9
    penalties: int = 100
    max_terms: int = 50
    seed: int = 0


@dataclass(frozen=True)
class Screening:
    method: Screen
    terms: int
    relevant: int
    kept: int
    """The relevant terms that are no near-copy of a better one."""
    threshold: float | None
    best: list[tuple[str, float, bool]]
    """The highest weights: the term, its weight, and whether it was kept."""


@dataclass(frozen=True)
class Candidate:
    """One model of the path. Its errors are those on validation units."""

    penalty: float
    refitted: bool
    """Its terms were chosen by the penalty, and then fitted without it."""
    terms: int
    threshold: float
    """In log-odds."""
    false_alarms: float
    missed: float
    cross_entropy: float
    training_entropy: float
    aic: float
    bic: float

    @property
    def mpcd(self) -> float:
        return (1 - self.false_alarms) * (1 - self.missed)


@dataclass(frozen=True)
class Selection:
    """How the model was chosen."""

    method: Method
    criterion: Criterion
    units: int
    bad: int
    folds: int
    """1 for a single validation part."""
    screening: Screening
    candidates: list[Candidate]
    choices: dict[Criterion, int]
    """The candidate that each criterion chooses."""
    search: list[tuple[float, float]]
    """The chosen model's MPCD at thresholds in log-odds."""
    stand_ins: dict[str, list[str]]
    """For each of the model's terms, the near-copies that it replaced."""


@dataclass(frozen=True)
class RareEvents:
    model: Classifier
    """Its scores are the log-odds of a defect."""
    validation: Validation
    assessment: Assessment
    selection: Selection
    alternatives: dict[Criterion, Validation]
    """How each criterion's choice does on the test units."""
    bad_means: str
    notes: list[str] = field(default_factory=list)
