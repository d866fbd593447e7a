"""Good and faulty units of known shapes."""

import numpy as np


def tennessee_eastman(data):
    """The normal training run, the normal test run, and each fault's rows after it begins."""
    folder = data / "tennessee_eastman"
    faults = {number: np.loadtxt(folder / f"d{number:02}_te.dat")[160:] for number in (1, 4, 6)}
    return np.loadtxt(folder / "d00.dat").T, np.loadtxt(folder / "d00_te.dat"), faults


def rings(rng, count, radii=(1.0,), noise=0.06):
    """Good units on circles; faulty ones anywhere in the square about them, but clear of every circle."""
    angle, radius = rng.uniform(0, 2 * np.pi, count), rng.choice(radii, count) + noise * rng.normal(size=count)
    faulty = rng.uniform(-1.4, 1.4, (count, 2)) * max(radii)
    clear = np.abs(np.hypot(*faulty.T)[:, None] - radii).min(axis=1) > 2.5 * noise
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), faulty[clear]


def clusters(rng, count, width=10, number=4):
    """Good units in separate clusters of unequal spread; faulty ones are moved towards another cluster."""
    centres = np.random.default_rng(width).normal(size=(number, width)) * 12 / np.sqrt(width)
    own = rng.integers(number, size=count)
    good = centres[own] + np.linspace(0.7, 1.3, number)[own, None] * rng.normal(size=(count, width))
    other = (own + rng.integers(1, number, count)) % number
    return good, good + rng.uniform(0.2, 0.5, (count, 1)) * (centres[other] - centres[own])


def correlated(rng, count, width=20):
    """One Gaussian cloud; in a faulty unit, the fourth reading is off by 2.5 of its standard deviations."""
    mixing = np.random.default_rng(width).normal(size=(3, width))
    good = rng.normal(size=(count, 3)) @ mixing + rng.normal(size=(count, width))
    return good, good + 2.5 * good[:, 3].std() * (np.arange(width) == 3)
