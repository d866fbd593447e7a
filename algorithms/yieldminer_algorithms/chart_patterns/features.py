"""A window as the few numbers that tell its shape: how well a line, a step and a sinusoid fit it."""

import numpy as np
from scipy.special import logsumexp

from yieldminer_algorithms.arrays import Floats

LEAST_READINGS = 12


class WindowFits:
    """Each fit is the length of the window's projection on a shape: windows by candidate shapes."""

    def __init__(self, windows: Floats) -> None:
        self._width = width = windows.shape[1]
        time = np.arange(width, dtype=np.float64)
        steps = 1.0 * (time >= np.arange(width // 6, width - width // 6 + 1)[:, None])
        angles = 2 * np.pi * np.geomspace(1.8, width / 5, 80)[:, None] * time / width
        sines, cosines = _unit(np.sin(angles)), _unit(np.cos(angles))
        cosines = _unit(cosines - sines * (sines * cosines).sum(axis=1, keepdims=True))
        line, step, sine = (windows @ shapes.T for shapes in (_unit(time[None]), _unit(steps), sines))
        wave = np.hypot(sine, windows @ cosines.T)
        # Where a process has a known level, a departure from it shows more than a difference between two halves.
        departure = windows @ (steps / np.sqrt(steps.sum(axis=1, keepdims=True))).T
        self._signed = step, line, departure, windows.mean(axis=1, keepdims=True) * np.sqrt(width)
        self._even = wave, np.maximum(sine, 0)
        best, total = np.array([(fit**2).max(axis=1) for fit in (line, step, wave)]), windows.var(axis=1) * width
        self._line_over_step = np.sign(best[0] - best[1]) * np.sqrt(np.abs(best[0] - best[1]))
        self.noise = np.sqrt(np.maximum(total - best.max(axis=0), 1e-6 * total + 1e-100) / width)

    def features(self, usual_noise: float) -> tuple[Floats, Floats]:
        """Those that a window shares with its mirror image about zero, and those that change sign with it."""
        # A window's own estimate is rough, so it may move by up to two standard errors towards the usual noise.
        leeway = 1 + np.sqrt(2 / self._width)
        noise = np.clip(usual_noise, self.noise / leeway, self.noise * leeway)
        signed, even = ([_evidence(fit / noise[:, None]) for fit in fits] for fits in (self._signed, self._even))
        folded = np.vstack([signed * np.sign(signed[0]), even, self._line_over_step / noise])
        # Near linear where patterns are hard to tell from noise, and logarithmic beyond.
        return np.arcsinh(folded.T / 4), np.arcsinh(np.transpose(signed) / 4)


def _unit(rows: Floats) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _evidence(scores: Floats) -> Floats:
    """The z-score that is as likely as the candidates' are on average, with the sign of the largest."""
    largest = scores[np.arange(len(scores)), np.abs(scores).argmax(axis=1)]
    return np.asarray(np.sign(largest) * np.sqrt(2 * logsumexp(scores**2 / 2, axis=1, b=1 / scores.shape[1]).clip(0)))
