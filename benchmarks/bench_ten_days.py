"""Ten plant days against one, both from log to causes. The log needs about 10 GB in the temporary folder."""

from tempfile import TemporaryDirectory

from benchmarks.bench_plant import UNITS, analyzed, warm_up, write_log
from benchmarks.harness import Comparison


def run():
    with TemporaryDirectory() as folder:
        warm_up(folder)
        one_day = analyzed(write_log(folder, UNITS), 4)[0]
        log = write_log(folder, 10 * UNITS)
        seconds, words, right = analyzed(log, 8)
        work = f"Ten days from log to causes, {log.records:,} records"
        yield Comparison(work, "Yieldminer on one day", seconds, one_day, 1 / 12, words, right)
