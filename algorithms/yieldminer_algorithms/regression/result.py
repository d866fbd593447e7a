"""What a regression finds, as plain values."""

from dataclasses import dataclass, field
from typing import Literal

from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.regression.options import Method

Per = Literal["unit", "lot", "day"]
Statistic = Literal["value", "mean", "variance"]


@dataclass(frozen=True)
class Effect:
    parameter: str
    level: str | None
    """For a category, the level that is compared with the rest."""
    statistic: Statistic
    """What was taken of the parameter: its value for a unit, or its mean or variance over a lot or day."""
    unit: str | None
    effect: Estimate
    """The change in the response per unit of the parameter, the other listed effects held fixed."""
    usual_low: float
    usual_high: float
    """The 5th and 95th percentiles; 0 and 1 for a level."""
    over_range: Estimate
    """The change in the response from `usual_low` to `usual_high`."""
    p_adjusted: float
    established: bool
    stand_ins: list[str]
    """Near-copies that some halves chose in its place."""

    @property
    def label(self) -> str:
        return term_label(self.parameter, self.level, self.statistic)


def term_label(parameter: str, level: str | None, statistic: Statistic) -> str:
    if level is not None:
        return f"{parameter} = {level}" if statistic == "value" else f"share of {parameter} = {level}"
    return parameter if statistic == "value" else f"{statistic} of {parameter}"


@dataclass(frozen=True)
class Band:
    """Rows with like held-out predictions."""

    rows: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class HeldOut:
    folds: int
    r2: float
    """The share of squared error saved over predicting the training mean. At or below 0, nothing was learnt."""
    rmse: float
    auc: float | None
    """For pass/fail, the chance that a bad unit is ranked above a good one."""
    bands: list[Band]


@dataclass(frozen=True)
class Regression:
    method: Method
    per: Per
    response: str
    """What the effects change: the scrap rate, the yield, or a numeric target by name."""
    is_rate: bool
    """Whether the response is a share between 0 and 1."""
    rows: int
    effects: list[Effect] = field(default_factory=list)
    """Best first."""
    why_none: str | None = None
    """Why no effects could be estimated, when the data is too thin."""
    held_out: HeldOut | None = None
    terms: int = 0
    """How many terms vary, and so could have been chosen."""
    terms_used: int = 0
    penalty: float | None = None
    notes: list[str] = field(default_factory=list)
