"""Whether a finding is one that was seen before."""

import math

from yieldminer_algorithms.knowledge.finding import Finding
from yieldminer_algorithms.rules import Condition, Rule
from yieldminer_algorithms.rules.space import Span

_NEAR = 0.2
"""Of a parameter's range, which makes about one standard deviation."""
_SHARE_FACTOR = 3
_LEVELS_IN_COMMON = 0.5


def shape_of(finding: Finding) -> tuple[object, ...]:
    """Equal for findings that may be the same. A suspect may become a cause."""
    kind = "cause" if finding.kind == "suspect" else finding.kind
    # An alarm goes on while the parameters behind it change.
    parameters = [] if kind == "alarm" else sorted(finding.parameters)
    return kind, parameters, finding.variant, finding.claim and finding.claim.raises


def distance(one: Finding, other: Finding) -> float:
    """For findings of one shape: 0 if their rules are equal, and at most 1 if they are the same finding."""
    if one.claim is None or other.claim is None:
        return 0
    ranges = other.ranges | one.ranges
    by_share = abs(math.log(one.share / other.share, _SHARE_FACTOR)) if one.share and other.share else math.inf
    return min(_between_rules(a, b, ranges, by_share) for a in one.claim.rules for b in other.claim.rules)


def _between_rules(one: Rule, other: Rule, ranges: dict[str, Span], by_share: float) -> float:
    first, second = one.period, other.period
    # Two episodes of one tool are two findings. Row numbers of different files cannot be compared.
    dated = first and second and first.clock == second.clock != "row"
    if dated and first and second and (first.end < second.start or second.end < first.start):
        return math.inf
    if len(one.conditions) != len(other.conditions):
        return math.inf
    ordered = (sorted(rule.conditions, key=lambda c: (c.parameter, c.test, c.bounds)) for rule in (one, other))
    return max(_between(a, b, ranges.get(a.parameter), by_share) for a, b in zip(*ordered, strict=True))


def _between(one: Condition, other: Condition, span: Span | None, by_share: float) -> float:
    if (one.parameter, one.test) != (other.parameter, other.test):
        return math.inf
    if one.levels or other.levels:
        common = len({*one.levels} & {*other.levels}) / len({*one.levels, *other.levels})
        return (1 - common) / (1 - _LEVELS_IN_COMMON)
    if one.bounds == other.bounds:
        return 0
    lows, highs = zip(one.bounds, other.bounds, strict=True)
    if max(lows) > min(highs):
        return math.inf
    if span is None or span[0] >= span[1]:
        # With no scale for the cut points, the share of units that they take stands in.
        same_sides = (one.low is None, one.high is None) == (other.low is None, other.high is None)
        return by_share if same_sides else math.inf
    # An open end is as good as any cut beyond that end of the range.
    if math.isinf(min(lows)):
        lows = max(lows[0], span[0]), max(lows[1], span[0])
    if math.isinf(max(highs)):
        highs = min(highs[0], span[1]), min(highs[1], span[1])
    return float(max(max(ends) - min(ends) for ends in (lows, highs)) / (_NEAR * (span[1] - span[0])))


def has_grown(strength: float | None, datasets: int, judged_strength: float | None, judged_datasets: int) -> bool:
    """Whether evidence is clearly more than what was judged: stronger, or seen in over twice as many datasets."""
    stronger = strength is not None and strength >= max(1.25 * (judged_strength or 0), (judged_strength or 0) + 1)
    return stronger or datasets > 2 * judged_datasets
