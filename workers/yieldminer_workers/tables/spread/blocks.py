"""Block files behind the block interface: the same kernels run inside a cluster's tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Ints
from yieldminer_algorithms.data import Block, Parameter
from yieldminer_algorithms.data.frames import matrix_of
from yieldminer_workers.tables.spread import jobs
from yieldminer_workers.tables.spread.frame import Spread

T = TypeVar("T")

_FEW_CELLS, _FEW_BLOCKS = 4_000_000, 64
"""Some chosen columns of this size are read quicker than a job starts."""


@dataclass(frozen=True, eq=False)
class SpreadBlocks:
    table: Spread
    parameters: list[Parameter]

    def fold(self, measure: Callable[[Block], T], combine: Callable[[T, T], T], columns: Ints | None = None) -> T:
        wanted = self.parameters if columns is None else [self.parameters[column] for column in columns]
        names = [parameter.name for parameter in wanted]
        held = {place: parameter for place, parameter in enumerate(wanted) if parameter.name in self.table.held}
        # A parameter numbers only the levels that its units still have.
        recoded = {
            place: np.append(pl.Series(stored).cast(pl.Enum(p.levels), strict=False).to_physical().to_numpy(), np.nan)
            for place, p in enumerate(wanted)
            if p.levels is not None and (stored := self.table.kinds.get(p.name, p.levels)) != p.levels
        }

        def measured(block: tuple[Ints, Spread]) -> T:
            rows, table = block
            values = table.numbers(names)
            if held:
                values[list(held)] = matrix_of(pl.DataFrame(table.held), list(held.values()))
            for place, numbers in recoded.items():
                values[place] = numbers[np.nan_to_num(values[place], nan=-1).astype(np.int64)]
            return measure(Block(rows, values))

        blocks = self.table.only(names).blocks()
        is_little = len(names) * self.table.height <= _FEW_CELLS and len(blocks) <= _FEW_BLOCKS
        if is_little and 2 * len(names) < len(self.parameters):
            return reduce(combine, map(measured, blocks))
        return jobs.fold(measured, combine, blocks)
