"""One thing that an analysis found, with its evidence."""

from dataclasses import dataclass, field
from typing import Literal

from yieldminer_algorithms.causes.recipe import Recipe
from yieldminer_algorithms.cba.trial import CbaResult
from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.regression import Regression
from yieldminer_algorithms.response import Response
from yieldminer_algorithms.rules import Rule
from yieldminer_algorithms.rules.space import RuleSpace, Span
from yieldminer_algorithms.timeline import Timeline

Kind = Literal["parameter", "cause", "suspect", "pattern", "recipe", "model", "alarm"]
Detail = Response | RuleSpace | Timeline | Recipe | Regression | CbaResult | None


@dataclass(frozen=True)
class Claim:
    """That the outcome differs on the units that meet any of the rules."""

    rules: list[Rule]
    raises: bool = True
    of_bad: bool = False
    """It is about the share of bad units, even if the target is a number."""
    defect: str | None = None
    size: float | None = None
    """The difference that was found."""

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(name for rule in self.rules for name in rule.parameters))

    def __str__(self) -> str:
        return "; or ".join(map(str, self.rules)) + (f" (defect {self.defect})" if self.defect else "")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str
    parameters: list[str]
    evidence: str
    """In a sentence or two."""
    claim: Claim | None = None
    variant: str = ""
    """What tells it from others of its kind on the same parameters, rules apart."""
    strength: float | None = None
    """How many standard errors it stands from no effect."""
    share: float | None = None
    """Of the units, those that meet the claim."""
    inside: Estimate | None = None
    outside: float | None = None
    p_adjusted: float | None = None
    ranges: dict[str, Span] = field(default_factory=dict)
    """Where most readings of a parameter lie, if that is known."""
    detail: Detail = None
    """The data behind its chart."""

    @property
    def gain(self) -> float | None:
        """The part of the outcome's level that it accounts for: of a rate that it raises, the share of bad units."""
        if self.share is None or self.inside is None or self.outside is None:
            return None
        excess = self.share * abs(self.inside.value - self.outside)
        return excess / (excess + abs(self.outside)) if excess > 0 else 0


def strength_of(estimate: Estimate, against: float = 0) -> float | None:
    """From the side of the 95% interval that faces `against`."""
    margin = estimate.value - estimate.low if estimate.value > against else estimate.high - estimate.value
    return 1.96 * abs(estimate.value - against) / margin if margin > 0 else None
