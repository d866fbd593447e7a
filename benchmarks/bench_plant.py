"""One plant day: a log of 3,000 units by 10,000 parameters, in the order in which a plant writes it.

The whole way from log to causes is the `analyze` command, start-up included. Polars' read is timed inside this
process, without start-up.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl

from benchmarks.harness import Comparison, output_of, timed
from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.nodes.reshape import LongToWideSettings, long_to_wide
from yieldminer_workers.tables.table import Table

UNITS, PARAMETERS = 3_000, 10_000

# A child's peak memory starts from its parent's, so a small process of its own starts the command.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
answer = json.loads(subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE).stdout)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([time.perf_counter() - start, peak / 1e9, answer]))
"""


@dataclass(frozen=True)
class Log:
    path: Path
    grades: Path
    units: int
    bad: int
    records: int
    causes: list[set[str]]


def write_log(folder, units, parameters=PARAMETERS):
    line = simulate(Plan(units, parameters, seed=1))
    readings = [series for series in line.table if series.dtype.is_float()]
    names, ids = pl.Series([series.name for series in readings]), line.table["unit"]
    path, grades, records = Path(folder, f"{units}.csv"), Path(folder, f"{units}.grades.csv"), 0
    line.table.drop(names.to_list()).write_csv(grades)
    with path.open("wb") as file:
        for start in range(0, units, 1_000):
            values = np.column_stack([series.slice(start, 1_000).to_numpy() for series in readings])
            rows, columns = np.nonzero(~np.isnan(values))
            part = {
                "unit": ids.gather(start + rows),
                "parameter": names.gather(columns),
                "value": values[rows, columns],
            }
            pl.DataFrame(part).write_csv(file, include_header=not start)
            records += len(rows)
    bad = (line.table["grade"] == "SCRAP").sum()
    return Log(path, grades, units, bad, records, [set(cause.parameters) for cause in line.causes])


def analyzed(log, most_gigabytes):
    """The command's seconds, its answer in words, and whether that and its peak memory are as they should be."""
    command = [str(Path(sys.executable).with_name("yieldminer")), "analyze", str(log.path)]
    command += ["--grades", str(log.grades), "--target", "grade", "--json"]
    seconds, peak, answer = json.loads(output_of([sys.executable, "-c", _MEASURE, *command]))
    stated = [set(cause["parameters"]) for cause in answer["causes"]]
    found = sum(cause in stated for cause in log.causes)
    words = f"{found} of {len(log.causes)} planted causes among {len(stated)} stated; "
    words += f"peak memory {peak:.1f} GB, of {most_gigabytes} GB allowed"
    counted = (answer["units"], answer["bad"]) == (log.units, log.bad)
    return seconds, words, counted and found > 0 and peak <= most_gigabytes


def warm_up(folder):
    analyzed(write_log(folder, 2_000, 200), 4)


def widening(records):
    def pivot():
        with duckdb.connect() as database:
            database.register("log", arrow)
            return database.sql("PIVOT log ON parameter USING avg(value) GROUP BY unit").pl()

    arrow = records.to_arrow()
    our_time, ours = timed(lambda: long_to_wide(Table.of(records), LongToWideSettings()).frame)
    their_time, theirs = timed(pivot)
    order = theirs["unit"].arg_sort()
    same = ours.shape == theirs.shape and all(series.equals(theirs[series.name].gather(order)) for series in ours)
    work, answers = f"Long to wide, {records.height:,} records", "every cell equal" if same else "cells differ"
    return Comparison(work, "DuckDB PIVOT", our_time, their_time, 3, answers, same)


def run():
    with TemporaryDirectory() as folder:
        warm_up(folder)
        log = write_log(folder, UNITS)
        reading, records = timed(lambda: pl.read_csv(log.path), repeats=3, budget=15)
        seconds, words, right = min(analyzed(log, 4) for _ in range(2))
        work = f"Log to causes, {log.records:,} records"
        yield Comparison(work, "Polars, only reading the CSV", seconds, reading, 1 / 8, words, right)
        yield widening(records)
