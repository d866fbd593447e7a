"""Samples that depend on the seed and the row ids alone, never on how the table is cut into blocks."""

import numpy as np

from yieldminer_algorithms.arrays import Ints


def sample_rows(count: int, size: int, seed: int = 0) -> Ints:
    """At most `size` of `count` row ids, ascending."""
    if count <= size:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, size, replace=False, shuffle=False))


def balanced_rows(classes: Ints, size: int, seed: int = 0) -> Ints:
    """At most `size` row ids, ascending, shared equally among classes; a rare class is taken whole."""
    if len(classes) <= size:
        return np.arange(len(classes))
    counts = np.bincount(classes)
    chosen = []
    for done, label in enumerate(np.argsort(counts, kind="stable")):
        members = np.flatnonzero(classes == label)
        chosen.append(members[sample_rows(len(members), size // (len(counts) - done), seed)])
        size -= len(chosen[-1])
    return np.sort(np.concatenate(chosen))
