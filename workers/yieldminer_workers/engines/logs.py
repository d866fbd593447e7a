"""Long to wide in Spark's tasks.

Each split is read once, and its coded records are kept on the executors' disks. The driver numbers the units and
parameters in the log's order. A shuffle then takes each record to the block of its unit.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Ints
from yieldminer_algorithms.data import Parameter, add
from yieldminer_algorithms.data.frames import matrix_of
from yieldminer_workers.engines.spark import Spark, guarded
from yieldminer_workers.tables.data import Data
from yieldminer_workers.tables.reading.assemble import assemble
from yieldminer_workers.tables.reading.draft import Memory
from yieldminer_workers.tables.reading.splits import Split, Splits
from yieldminer_workers.tables.shaping.log_cells import NO_WORDS, Cells, Records, Tally, Wanted
from yieldminer_workers.tables.shaping.log_layout import Layout
from yieldminer_workers.tables.shaping.widen import Log
from yieldminer_workers.tables.spread.files import BlockFile, Part, grouped
from yieldminer_workers.tables.spread.frame import Spread, check_held
from yieldminer_workers.tables.table import Table

if TYPE_CHECKING:
    from pyspark import RDD

T = TypeVar("T")

MAX_LEVELS = 1_000

_Order = tuple[int, int]
"""A split's number, and how many of its records have been read."""
_NO_RECORDS = Records(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), None, NO_WORDS)


def widen_on(spark: Spark, splits: Splits, layout: Layout, memory: Memory, *, again: bool = False) -> Table:
    """If the splits settle a spelling or a date order differently, they are read `again` with the earliest's."""
    from pyspark import StorageLevel

    def read(numbered: Sequence[tuple[int, Split]]) -> Iterator[tuple[Any, Any]]:
        for number, split in numbered:
            log, own = Log(layout), deepcopy(memory)
            for piece in splits.pieces(split):
                log.earlier_notes |= dict.fromkeys(piece.notes)
                for records in log.add(assemble([piece], splits.options, own, whole=False)) if len(piece.frame) else ():
                    yield (number, log.records), _coded_as(records, np.int32)
            yield log, own

    kept = spark.tasks(read, list(enumerate(splits.items)), each=1).persist(StorageLevel.DISK_ONLY)
    try:
        logs, memories = zip(*spark.collect(kept.filter(lambda found: not _is_records(found))), strict=True)
        settled = reduce(Memory.joined, memories, memory)
        if not again and not all(map(settled.agrees_with, memories)):
            return widen_on(spark, splits, layout, settled, again=True)
        log = Log(layout)
        codes = [log.extend(stretch) for stretch in logs]
        log.check()
        blocks = _Blocks.of(spark, kept.filter(_is_records), codes, log)
        tally = Tally(*reduce(add, blocks.each(Cells.tally)))
        return log.table(tally, partial(blocks.fill, tally))
    finally:
        kept.unpersist()


def _is_records(found: Any) -> bool:
    return isinstance(found, tuple) and isinstance(found[1], Records)


def _coded_as(records: Records, kind: type) -> Records:
    """Narrow codes make the shuffle a third smaller."""
    return replace(records, parameters=records.parameters.astype(kind), units=records.units.astype(kind))


@dataclass(frozen=True)
class _Blocks:
    spark: Spark
    shuffled: "RDD[tuple[int, tuple[_Order, Records]]]"
    shape: tuple[int, int]
    step: int
    """Units per block."""

    @classmethod
    def of(cls, spark: Spark, kept: "RDD[Any]", codes: list[tuple[Ints, Ints]], log: Log) -> "_Blocks":
        parameters, units = log.shape
        step = max(1, int(spark.block_bytes / 8 / max(parameters, log.records / units)))

        def routed(found: tuple[_Order, Records]) -> Iterator[tuple[int, tuple[_Order, Records]]]:
            return ((block, (found[0], some)) for block, some in _by_block(found[1], *codes[found[0][0]], step))

        return cls(spark, kept.flatMap(routed).partitionBy(-(-units // step), int), log.shape, step)

    def each(self, work: Callable[[Cells], T]) -> list[T]:
        (parameters, units), step = self.shape, self.step

        def widened(block: int, found: Iterator[tuple[int, tuple[_Order, Records]]]) -> Iterator[T]:
            cells = Cells()
            for _, records in [*sorted(map(itemgetter(1), found), key=itemgetter(0)), (None, _NO_RECORDS)]:
                cells.add(_coded_as(records, np.int64), (parameters, min(step, units - block * step)))
            yield work(cells)

        return self.spark.collect(self.shuffled.mapPartitionsWithIndex(guarded(widened)))

    def fill(self, tally: Tally, wanted: Wanted) -> Data:
        """A parameter that is always one of a few words lies in the files too, as its levels' numbers."""
        words = pl.concat(tally.words).group_by("parameter").agg(pl.col("word").unique().sort())
        few = {code: tuple(seen) for code, seen in words.rows() if len(seen) <= MAX_LEVELS and not tally.read[code]}
        levels = {name: few[code] for name, (code, _) in wanted.items() if code in few}
        shelf, far = self.spark.store, [n for n, (_, shown) in wanted.items() if shown != "text" or n in levels]
        check_held((len(wanted) - len(far)) * self.shape[1])

        def write(cells: Cells) -> tuple[BlockFile | None, pl.DataFrame]:
            made = cells.columns(wanted)
            coded = [Parameter(name, known) for name, known in levels.items()]
            made |= dict(zip(levels, matrix_of(pl.DataFrame({n: made[n] for n in levels}), coded), strict=True))
            values = np.array([made.pop(name) for name in far])
            return BlockFile.of(shelf, values) if far else None, pl.DataFrame(made)

        files, texts = zip(*self.each(write), strict=True)
        held: pl.DataFrame = pl.concat(texts)
        if not far:
            return held
        part = Part.whole(files, {name: place for place, name in enumerate(far)})
        return Spread(shelf, list(wanted), [part], dict(levels), held.to_dict())


def _by_block(records: Records, parameters: Ints, units: Ints, step: int) -> Iterator[tuple[int, Records]]:
    """With the whole log's parameter codes, and each unit's row in its block."""
    # The last entries serve the code -1.
    blocks, rows = (np.append(part, -1).astype(np.int32) for part in np.divmod(units, step))
    parameters = np.append(parameters, -1).astype(np.int32)
    worded = [records.words[name].to_numpy() for name in ("parameter", "unit")]
    words = records.words.with_columns(parameter=parameters[worded[0]], unit=rows[worded[1]]).cast(NO_WORDS.schema)
    for block, places in grouped(blocks[records.units]):
        if block >= 0:
            codes = parameters[records.parameters[places]], rows[records.units[places]]
            clock = None if records.clock is None else records.clock[places]
            yield block, Records(*codes, records.numbers[places], clock, words.filter(blocks[worded[1]] == block))
