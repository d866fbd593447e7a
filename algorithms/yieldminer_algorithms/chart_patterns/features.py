"""A window as the few numbers that tell its shape: how well a line, a step and a sinusoid fit it."""

import numpy as np

from yieldminer_algorithms.arrays import Floats

LEAST_READINGS = 12


def shape_features(windows: Floats) -> tuple[Floats, Floats]:
    """Features that a window shares with its mirror image about zero, and features that change sign with it."""
    width = windows.shape[1]
    time, centred = np.arange(width), windows - windows.mean(axis=1, keepdims=True)
    steps = 1.0 * (time >= np.arange(width // 6, width - width // 6 + 1)[:, None])
    angles = 2 * np.pi * np.geomspace(1.8, width / 5, 80)[:, None] * time / width
    sines, cosines = _unit(np.sin(angles)), _unit(np.cos(angles))
    cosines = _unit(cosines - sines * (sines * cosines).sum(axis=1, keepdims=True))
    line, step = centred @ _unit(time[None])[0], _largest(centred @ _unit(steps).T)
    in_phase = centred @ sines.T
    wave = np.sqrt((in_phase**2 + (centred @ cosines.T) ** 2).max(axis=1))
    total = (centred**2).sum(axis=1)
    left = np.maximum(total - np.array([line, step, wave]) ** 2, 1e-6 * total + 1e-300)
    noise = np.sqrt(left.min(axis=0) / width)
    # Where a process has a known level, a departure from it shows more than a difference between two halves.
    departure = _largest(windows @ (steps / np.sqrt(steps.sum(axis=1, keepdims=True))).T)
    signed = _squashed(np.array([line, step, departure, windows.mean(axis=1) * np.sqrt(width)]) / noise)
    even = _squashed(np.array([wave, in_phase.max(axis=1)]) / noise)
    contest = _squashed(np.sign(left[1] - left[0]) * np.sqrt(np.abs(left[1] - left[0])) / noise)
    return np.vstack([signed * np.sign(step), even, contest]).T, signed.T


def _unit(rows: Floats) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _largest(fits: Floats) -> Floats:
    return np.asarray(fits[np.arange(len(fits)), np.abs(fits).argmax(axis=1)])


def _squashed(scores: Floats) -> Floats:
    """Near linear where patterns are hard to tell from noise, and logarithmic beyond."""
    return np.arcsinh(scores / 4)
