"""The reader, with all its checks, against bare Polars that is given each column's type."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import Comparison, timed
from yieldminer_workers.tables.reading import read_batches, read_table

TARGET = 1 / 1.5
ROUNDS = 5


def run() -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        yield _wide("Clean CSV, 5,000 x 2,000", path, _units(5_000, 2_000), TARGET)
        yield _wide("Clean CSV, 5,000 x 10,000", path, _units(5_000, 10_000), TARGET)
        yield _wide("Clean CSV, 200,000 x 100", path, _units(200_000, 100), None)
        yield _wide("Clean CSV, 1,500 x 600", path, _units(1_500, 600), None)
        yield _wide(
            "Decimal commas, 5,000 x 2,000", path, _units(5_000, 2_000), None, separator=";", decimal_comma=True
        )
        yield _wide("Whole numbers, 5,000 x 2,000", path, _units(5_000, 2_000).cast({pl.Float64: pl.Int64}), None)
        yield _log(path, 1_000, 10_000)


def _units(height: int, width: int) -> pl.DataFrame:
    """Readings with 2% gaps, between ids, times, lots and grades."""
    rng = np.random.default_rng(0)
    values = rng.normal(rng.uniform(0, 500, width), rng.uniform(0.1, 20, width), (height, width)).round(3)
    values[rng.random(values.shape) < 0.02] = np.nan
    row = pl.int_range(height)
    labels = pl.select(
        unit=row.cast(pl.String).str.zfill(8),
        time=pl.datetime(2025, 1, 1) + pl.duration(minutes=row),
        lot=pl.format("L{}", row // 50),
    )
    readings = pl.DataFrame(values, [f"sensor_{place}" for place in range(width)]).fill_nan(None)
    return labels.hstack(readings).hstack([pl.Series("grade", rng.choice(["good", "scrap"], height, p=[0.95, 0.05]))])


def _wide(work: str, path: Path, frame: pl.DataFrame, target: float | None, **dialect: object) -> Comparison:
    frame.write_csv(path, **dialect)
    schema, ours, theirs = frame.schema, [], []
    # In turns, so that both meet the same load on the machine.
    for _ in range(ROUNDS):
        seconds, expected = timed(lambda: pl.read_csv(path, schema=schema, **dialect), repeats=1)
        theirs.append(seconds)
        seconds, table = timed(lambda: read_table(str(path)), repeats=1)
        ours.append(seconds)
    same = table.frame.equals(expected)
    answers = "every cell equal" if same else "cells differ"
    return Comparison(work, "Polars, given the schema", min(ours), min(theirs), target, answers, same)


def _log(path: Path, units: int, parameters: int) -> Comparison:
    record = pl.int_range(units * parameters)
    log = pl.select(unit=pl.format("U{}", record // parameters), parameter=pl.format("sensor_{}", record % parameters))
    log = log.hstack([pl.Series("value", np.random.default_rng(0).normal(100, 5, log.height).round(3))])
    log.write_csv(path)
    theirs, expected = timed(lambda: pl.read_csv(path, schema=log.schema))
    ours, _ = timed(lambda: sum(batch.frame.height for batch in read_batches(str(path))))
    same = pl.concat(batch.frame for batch in read_batches(str(path))).equals(expected)
    answers = "every cell equal" if same else "cells differ"
    return Comparison(
        f"Log of {log.height:,} records, in batches", "Polars, all at once", ours, theirs, None, answers, same
    )
