"""Every term's sums over groups of units, from one pass."""

from dataclasses import dataclass

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints
from yieldminer_algorithms.data import Block, Dataset
from yieldminer_algorithms.data.terms import Terms
from yieldminer_algorithms.kernels import in_threads, summing_kernel

_TILE_CELLS = 65_536


@dataclass(frozen=True, eq=False)
class Sums:
    """Terms by groups, over the readings that are present, about each term's origin."""

    count: Floats
    total: Floats
    squares: Floats
    targets: Floats
    """For each target, its sum where the term is present."""
    products: Floats
    """For each target, its sum times the term."""


def sums_by(dataset: Dataset, terms: Terms, group: Ints, targets: Floats) -> Sums:
    """`group` numbers each unit's group from 0; `targets` is any number of vectors by units."""
    groups = int(group.max()) + 1

    def measure(block: Block, terms: Terms) -> Floats:
        order = np.argsort(group[block.rows], kind="stable")
        bounds = np.searchsorted(group[block.rows[order]], np.arange(groups + 1))
        ordered = targets.take(block.rows[order], axis=1)
        sums = np.zeros((3 + 2 * len(targets), len(terms), groups))
        step = max(1, _TILE_CELLS // max(len(order), 1))

        def part(start: int, stop: int) -> None:
            tile = np.empty((step, len(order)))
            for first in range(start, stop, step):
                some = terms[first : min(first + step, stop)]
                _sum_groups(some.read(block.values, order, out=tile[: len(some)]), bounds, ordered, sums, first)

        in_threads(part, len(terms), grain=step)
        return sums

    sums = terms.fold(dataset, np.arange(len(terms)), measure)
    return Sums(sums[0], sums[1], sums[2], sums[3::2], sums[4::2])


@summing_kernel
def _sum_groups(tile: Floats, bounds: Ints, targets: Floats, sums: Floats, first: int) -> None:
    for term in range(len(tile)):
        for group in range(len(bounds) - 1):
            readings = tile[term, bounds[group] : bounds[group + 1]]
            count = total = squares = 0.0
            for place in range(len(readings)):
                present = readings[place] == readings[place]
                reading = readings[place] if present else 0.0
                count += 1.0 if present else 0.0
                total += reading
                squares += reading * reading
            sums[0, first + term, group] = count
            sums[1, first + term, group] = total
            sums[2, first + term, group] = squares
            for target in range(len(targets)):
                values = targets[target, bounds[group] : bounds[group + 1]]
                total = products = 0.0
                for place in range(len(readings)):
                    present = readings[place] == readings[place]
                    total += values[place] if present else 0.0
                    products += (readings[place] if present else 0.0) * values[place]
                sums[3 + 2 * target, first + term, group] = total
                sums[4 + 2 * target, first + term, group] = products
