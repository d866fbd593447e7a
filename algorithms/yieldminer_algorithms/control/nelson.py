"""Nelson's eight rules. A rule fires at each point that completes its pattern."""

from collections.abc import Collection

import numpy as np

from yieldminer_algorithms.arrays import Flags, Floats, Ints

RULES = {
    1: "beyond 3 sigma",
    2: "9 in a row on one side",
    3: "6 in a row rising or falling",
    4: "14 in a row alternating",
    5: "2 of 3 beyond 2 sigma on one side",
    6: "4 of 5 beyond 1 sigma on one side",
    7: "15 in a row within 1 sigma",
    8: "8 in a row beyond 1 sigma, on both sides",
}


def fired(values: Floats, scores: Floats, rules: Collection[int]) -> Ints:
    """For each point, bit `rule` is set if that rule fires. `scores` are in sigmas of each point from the centre."""
    step = np.sign(np.diff(values, prepend=values[0]))

    def either_side(signed: Floats, beyond: float, least: int, of: int) -> Flags:
        return _among(signed > beyond, least, of) | _among(signed < -beyond, least, of)

    tests = {
        1: np.abs(scores) > 3,
        2: either_side(scores, 0, 9, 9),
        3: either_side(step, 0, 5, 5),
        4: _among(step * np.roll(step, 1) < 0, 12, 12),
        5: either_side(scores, 2, 2, 3),
        6: either_side(scores, 1, 4, 5),
        7: _among(np.abs(scores) < 1, 15, 15),
        8: _among(np.abs(scores) > 1, 8, 8) & ~either_side(scores, 1, 8, 8),
    }
    return sum((tests[rule] * (1 << rule) for rule in set(rules)), np.zeros(len(values), dtype=np.int64))


def rules_in(bits: int) -> list[int]:
    return [rule for rule in RULES if bits >> rule & 1]


def _among(hits: Flags, least: int, of: int) -> Flags:
    """The hits that make at least so many of the latest `of` points."""
    return np.asarray(hits & (np.convolve(hits, np.ones(of))[: len(hits)] >= least))
