"""The settings and results of a comparison of classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from yieldminer_algorithms.classifiers.assessment import Assessment, Roc
from yieldminer_algorithms.classifiers.model import Classifier
from yieldminer_algorithms.data import Parameter
from yieldminer_algorithms.scoring import Validation

Name = Literal["tree", "pruned_tree", "boosting", "network", "forest", "radial_svm", "linear_svm", "logistic", "qda"]
Measure = Literal["cost", "auc", "accuracy"]


@dataclass(frozen=True)
class ContestOptions:
    """The `compare_classifiers` node documents each."""

    classifiers: Sequence[Name] = ()
    miss_cost: float | None = None
    folds: int | None = None
    folds_by: Literal["time", "chance"] = "time"
    tune_by: Literal["auc", "cost"] = "auc"
    specificities: Sequence[float] = (0.75, 0.9)
    max_parameters: int = 20
    test_share: float = 0.25
    map: Sequence[str] = ()
    seed: int = 0


@dataclass(frozen=True)
class Anova:
    """One-way, of groups of equal size."""

    between_freedom: int
    within_freedom: int
    between_square: float
    within_square: float
    """Mean squares."""
    ratio: float | None
    """F; None when nothing varies within the groups."""
    p: float | None


@dataclass(frozen=True)
class Standing:
    name: Name
    mean: float
    error: float
    """The standard error over the outer folds."""
    duncan: str
    waller: str
    """Classifiers that share a letter do not differ by that test."""
    p_corrected: float | None
    """Against the best, by Nadeau and Bengio's test, with Holm's correction."""


@dataclass(frozen=True)
class League:
    standings: list[Standing]
    """Best first."""
    anova: Anova | None
    """None for a single classifier."""


@dataclass(frozen=True)
class Entry:
    name: Name
    setting: dict[str, float]
    """What tuning on all the folds chooses."""
    roc: Roc
    """The mean of the outer folds' curves."""
    sensitivities: list[float]
    """At each of the specificities."""


@dataclass(frozen=True)
class MapAxis:
    parameter: Parameter
    grid: list[float]
    good: list[float]
    bad: list[float]
    """Some units' readings."""


@dataclass(frozen=True)
class RegionMap:
    x: MapAxis
    y: MapAxis
    margins: dict[Name, list[list[float]]]
    """For the best classifiers, y by x: the score less the threshold. Other readings are a typical good unit's."""


@dataclass(frozen=True)
class Contest:
    model: Classifier
    """The first entry, fitted on all the earlier lots."""
    validation: Validation
    assessment: Assessment
    entries: list[Entry]
    """Cheapest first."""
    leagues: dict[Measure, League]
    """Cost is per 1,000 units, in false alarms."""
    failed: dict[Name, str]
    importance: list[tuple[str, float]]
    """On the test units, the separation of the grades that is lost when a parameter is shuffled. Largest first."""
    region: RegionMap | None
    miss_cost: float
    folds: int
    by_time: bool
    specificities: list[float]
    units: int
    bad: int
    """Of the earlier lots."""
    idle_cost: float
    """That of passing every unit or of flagging every unit, whichever is less."""
    bad_means: str
    notes: list[str] = field(default_factory=list)
