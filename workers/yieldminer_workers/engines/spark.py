"""Spark partitions behind the block interface: the same kernels run inside Spark's tasks."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, TypeVar

import polars as pl
import pyarrow as pa

from yieldminer_algorithms.arrays import Ints
from yieldminer_algorithms.data import Block, Parameter
from yieldminer_algorithms.data.frames import matrix_of

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class SparkBlocks:
    frame: "DataFrame"
    row_id: str
    """The column that numbers the units from 0, as `Units` does."""
    parameters: list[Parameter]

    def fold(self, measure: Callable[[Block], T], combine: Callable[[T, T], T], columns: Ints | None = None) -> T:
        wanted = self.parameters if columns is None else [self.parameters[column] for column in columns]
        row_id, names = self.row_id, dict.fromkeys([self.row_id, *(parameter.name for parameter in wanted)])

        def measured(batch: pa.RecordBatch) -> T:
            frame = pl.DataFrame(batch.rename_columns(list(names))).sort(row_id)
            return measure(Block(frame[row_id].cast(pl.Int64).to_numpy(), matrix_of(frame, wanted)))

        def measure_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            measurements = (measured(batch) for batch in batches if batch.num_rows)
            for first in measurements:
                # Pickled only on its way between this job's own tasks, as Spark does with the functions.
                yield pa.record_batch([[pickle.dumps(reduce(combine, measurements, first))]], ["measurement"])

        # Columns go by position, since Spark reads dots and backticks in a name as syntax.
        places = {name: f"c{place}" for place, name in enumerate(self.frame.columns)}
        narrowed = self.frame.toDF(*places.values()).select([places[name] for name in names])
        partials = narrowed.mapInArrow(measure_partition, "measurement binary")
        total: T = partials.rdd.map(lambda row: pickle.loads(row[0])).treeReduce(combine)
        return total
