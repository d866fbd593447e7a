"""The trained model, as plain values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.data import Parameter
from yieldminer_algorithms.data.terms import Terms
from yieldminer_algorithms.hypersphere.spheres import Spheres
from yieldminer_algorithms.kernels import in_threads, single_threaded_blas

_CELLS = 50_000
"""Readings that are scored at a time, so that they stay in the cache."""
_FARTHEST = 1e100


@dataclass(frozen=True)
class Hyperspheres:
    """A `Scorer`. A unit scores its least squared distance from a centre, over that sphere's squared radius."""

    parameters: list[Parameter]
    terms: list[tuple[int, int, float, float]]
    """Column, level, origin and scale."""
    axes: list[list[float]]
    centres: list[list[float]]
    radii: list[float]
    blended: bool
    kernel_width: float
    false_alarm_rate: float
    threshold: float = 1.0

    @cached_property
    def _arrays(self) -> tuple[Terms, Floats, Spheres]:
        column, level, origin, scale = map(np.array, zip(*self.terms, strict=True))
        axes = np.array(self.axes).reshape(len(self.axes), len(self.terms))
        spheres = Spheres(axes, np.array(self.centres), np.array(self.radii), self.blended)
        return Terms(column, level, origin), 1 / scale[:, None], spheres

    def _points(self, values: Floats, start: int, stop: int) -> Floats:
        terms, factors, _ = self._arrays
        points = terms.read(values, np.arange(start, stop))
        points *= factors
        # An overflow would make the score NaN, which raises no alarm.
        return points.clip(-_FARTHEST, _FARTHEST, out=points).T

    def score(self, values: Floats) -> Floats:
        scores, step = np.empty(values.shape[1]), max(_CELLS // len(self.terms), 128)

        def fill(first: int, last: int) -> None:
            for start in range(first, last, step):
                stop = min(start + step, last)
                scores[start:stop] = self._arrays[2].score(self._points(values, start, stop))

        if len(scores) <= step:
            fill(0, len(scores))
            return scores
        with single_threaded_blas():
            in_threads(fill, len(scores), grain=step)
        return scores

    def contributions(self, values: Floats) -> Floats:
        terms, _, spheres = self._arrays
        parts = np.zeros(values.shape)
        np.add.at(parts, terms.column, spheres.contributions(self._points(values, 0, values.shape[1])).T)
        return parts

    def complete(self, values: Floats) -> Floats:
        """Units by standardised terms, with the gaps filled: the input of another method."""
        return self._arrays[2].filled(self._points(values, 0, values.shape[1]))
