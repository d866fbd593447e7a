"""The stretches of a series that a shift, a trend or a cycle explains best, by least squares."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from yieldminer_algorithms.arrays import Floats, Ints

Form = Literal["box", "ramp", "held", "wave"]
"""A ramp falls back at its end, and a held one keeps its last level."""
_SHORTEST = {"box": 5, "ramp": 10, "held": 10, "wave": 12}
_LEAST_TURNS, _HIGHEST_FREQUENCY = 1.9, 0.5


@dataclass(frozen=True)
class Shape:
    form: Form
    start: int
    stop: int
    frequency: float = 0

    def columns(self, count: int) -> Floats:
        """Its regressors, as rows."""
        time = np.arange(count)
        inside = (time >= self.start) & (time < self.stop)
        if self.form == "wave":
            angle = 2 * np.pi * self.frequency * (time - self.start) + 1
            return np.asarray(np.array([np.sin(angle), np.cos(angle)]) * inside)
        rise = np.clip((time - self.start + 1) / (self.stop - self.start), 0, 1)
        return np.array([{"box": inside, "ramp": rise * inside, "held": rise}[self.form]], dtype=np.float64)

    def log_tries(self, count: int) -> float:
        """About how many independent chances noise has to look like this, weighted so that shapes share one budget."""
        length, octaves = self.stop - self.start, math.log2(count / 4)
        places = 1 if self.stop == count else octaves * count / length
        if self.form == "wave":
            return math.log(12 * length * (1 if length == count else octaves * max(places, count / length)))
        return math.log(5 * octaves * places)


class Fits:
    """What each shape would add to a fit that has the rows of `design` already. Running sums make each cost O(1)."""

    def __init__(self, series: Floats, design: Floats) -> None:
        basis = np.linalg.qr(design.T)[0].T
        self.residual, self.count = series - series @ basis.T @ basis, len(series)
        rows = np.vstack([self.residual, basis])
        self._sums, self._moments = _running(rows), _running(rows * np.arange(self.count))

    def candidates(self) -> list[Shape]:
        """The best of each form that lasts to the end, and the best that does not."""
        lengths = np.unique(np.geomspace(5, self.count, 2 * self.count.bit_length()).astype(np.int64))
        spans = [np.arange(0, self.count - length + 1, 1 + length // 4) for length in lengths]
        starts, stops = np.concatenate(spans), np.concatenate([s + n for s, n in zip(spans, lengths, strict=True)])
        forms: tuple[Form, ...] = ("box", "ramp", "held")
        found = [self._best(Shape(form, 0, 0), starts, stops) for form in forms]
        found += [Shape(form, self.count // 2, self.count) for form in forms[:2]]
        return [self.refined(shape) for shape in (*found, self._wave(self.count), self._wave(_SHORTEST["wave"]))]

    def refined(self, shape: Shape) -> Shape:
        """One end at a time. A shape that lasts to the end stays so."""
        every, length = np.arange(self.count + 1), shape.stop - shape.start
        for _ in range(4):
            before = shape
            if shape.form == "wave":
                shape = self._tuned(shape)
                if length == self.count:
                    break
            shape = self._best(shape, every, np.full_like(every, shape.stop))
            if shape.stop < self.count:
                shape = self._best(shape, np.full_like(every, shape.start), every)
            if shape == before:
                break
        return shape

    def _best(self, shape: Shape, starts: Ints, stops: Ints) -> Shape:
        shortest = max(_SHORTEST[shape.form], _LEAST_TURNS / shape.frequency if shape.frequency else 0)
        # A level is only shifted from one that came before it.
        allowed = (stops - starts >= shortest) & (starts >= (_SHORTEST["box"] if shape.form == "box" else 0))
        if not allowed.any():
            return shape
        starts, stops = starts[allowed], stops[allowed]
        best = self._gains(shape, starts, stops).argmax()
        return replace(shape, start=int(starts[best]), stop=int(stops[best]))

    def _gains(self, shape: Shape, starts: Ints, stops: Ints) -> Floats:
        length = 1.0 * (stops - starts)
        if shape.form == "wave":
            turning = _running(self.residual * np.exp(2j * np.pi * shape.frequency * np.arange(self.count)))
            return np.asarray(np.abs(turning[stops] - turning[starts]) ** 2 / length)
        dots, square = self._sums[:, stops] - self._sums[:, starts], length
        if shape.form != "box":
            dots = self._moments[:, stops] - self._moments[:, starts] - (starts - 1) * dots
            square = length * (length + 1) * (2 * length + 1) / 6
        if shape.form == "held":
            dots += length * (self._sums[:, -1:] - self._sums[:, stops])
            square += length**2 * (self.count - stops)
        return np.asarray(dots[0] ** 2 / np.maximum(square - (dots[1:] ** 2).sum(axis=0), 1e-6 * square))

    def _wave(self, shortest: int) -> Shape:
        """The highest peak in the spectra of windows of any length from `shortest`."""
        most, best, length = -1.0, Shape("wave", 0, self.count, _HIGHEST_FREQUENCY), self.count
        while length >= shortest:
            hop, lowest = 1 + length // 4, math.ceil(2 * _LEAST_TURNS)
            spectra = np.abs(np.fft.rfft(sliding_window_view(self.residual, length)[::hop], 2 * length))[:, lowest:]
            window, line = np.unravel_index(spectra.argmax(), spectra.shape)
            # Only shorter windows compete where the whole series has been tried.
            if (gain := spectra.max() ** 2 / length) > most and (length < self.count or length == shortest):
                start = int(window) * hop
                most, best = gain, Shape("wave", start, start + length, float(line + lowest) / (2 * length))
            length = length * 2 // 3
        return best

    def _tuned(self, shape: Shape) -> Shape:
        length, frequency = shape.stop - shape.start, shape.frequency
        for reach in (0.5, 0.1, 0.02):
            near = np.clip(
                frequency + np.linspace(-reach, reach, 7) / length, _LEAST_TURNS / length, _HIGHEST_FREQUENCY
            )
            waves = np.exp(2j * np.pi * near[:, None] * np.arange(length))
            frequency = float(near[np.abs(waves @ self.residual[shape.start : shape.stop]).argmax()])
        return replace(shape, frequency=frequency)


def _running(rows: Floats) -> Floats:
    return np.cumulative_sum(rows, axis=-1, include_initial=True)
