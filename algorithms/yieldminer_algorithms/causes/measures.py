"""How much a cause matters."""

import math

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.causes.result import Later
from yieldminer_algorithms.causes.trial import Verdict
from yieldminer_algorithms.data import Units
from yieldminer_algorithms.intervals import Estimate, effect

_LEAST_LATER_UNITS = 5


def deflated(estimate: Estimate, verdict: Verdict, alpha: float) -> Estimate:
    """A rule that only just cleared the bar was probably lucky: take off the mean of a normal cut at that bar."""
    margin = max(verdict.z + float(ndtri_exp(math.log(alpha) - verdict.cost)), 0)
    luck = math.exp(-(margin**2) / 2 - float(log_ndtr(margin))) / math.sqrt(2 * math.pi)
    less = estimate.value * luck / max(verdict.z, 1)
    return Estimate(estimate.value - less, estimate.low - less, estimate.high - less)


def on_later_lots(values: Floats, cover: Flags, units: Units, direction: int, has_period: bool) -> Later | None:
    """It fades if the later effect is no longer clear, clearly smaller than the earlier, and under half of it."""
    if units.clock_kind == "none" or units.lot_count < 4:
        return None
    earlier = units.earlier()
    inside, outside = values[~earlier & cover], values[~earlier & ~cover]
    if min(len(inside), len(outside)) < _LEAST_LATER_UNITS:
        return Later(len(inside), None, None, "over" if has_period and not len(inside) else "unclear")
    group = units.product_group
    before, after = (
        effect(direction * values[part], cover[part], [], group[part], units.lot[part]) for part in (earlier, ~earlier)
    )
    means = float(inside.mean()), float(outside.mean())
    # When all scrap has fallen, a smaller difference may still be a large ratio.
    doubles = units.outcome.kind != "number" and means[0] > 2 * means[1]
    fades = after.value < before.value / 2 and after.high < before.value and after.low <= 0 and not doubles
    return Later(len(inside), *means, "fades" if fades else "holds" if after.low > 0 else "unclear")


def main_defects(cover: Flags, units: Units) -> list[str]:
    if units.defect is None or units.outcome.kind == "number":
        return []
    codes, count = np.where(units.outcome.is_bad, units.defect.codes + 1, 0), len(units.defect.names) + 1
    inside, outside = (np.bincount(codes[part], minlength=count)[1:] / part.sum() for part in (cover, ~cover))
    excess = np.maximum(inside - outside, 0)
    return [units.defect.names[code] for code in np.argsort(-excess) if excess[code] > excess.sum() / 4]
