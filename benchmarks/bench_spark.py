"""Against MLlib, on one standalone Spark with two executors of one core, in one session and on one table.

Each side has the table loaded beforehand: MLlib as a cached data frame with its vectors and transactions made, and
Yieldminer as block files. Both are warmed up on a small table. Yieldminer's time includes its cut points and samples.
"""

import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import ChiSqSelector, QuantileDiscretizer, VectorAssembler
from pyspark.ml.fpm import FPGrowth
from pyspark.ml.regression import LinearRegression
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from benchmarks.harness import Comparison, timed
from tests.cluster.standalone import running_standalone
from tests.workers.engines.support import run as step
from yieldminer_algorithms.patterns.class_rules import rules_in
from yieldminer_algorithms.patterns.packing import pack
from yieldminer_algorithms.regression import Options
from yieldminer_algorithms.regression.analysis import fit
from yieldminer_algorithms.rules import Condition
from yieldminer_algorithms.selection.information import information_gain
from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.engines import spark as sessions
from yieldminer_workers.store import ArtifactStore

SHAPE, LOG_SHAPE, LARGE_SHAPE = (50_000, 100), (10_000, 2_000), (360_000, 2_000)
PENALTIES, FOLDS = np.geomspace(0.2, 0.002, 7).tolist(), 3
HIGH = 1.28
"""A tenth of the readings are above it."""


def line(rows, columns, seed=0):
    """Five pairs of high readings cause scrap, and the same ten parameters move the thickness."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((columns, rows), np.float32)
    risky = (values[:10] > HIGH).reshape(5, 2, rows).all(axis=1).any(axis=0)
    outcomes = {
        "scrap": (rng.random(rows) < np.where(risky, 0.7, 0.03)).astype(int),
        "thickness": np.linspace(0.2, 1, 10) @ values[:10] + 2 * rng.normal(size=rows),
    }
    return pl.DataFrame({f"p{place:04}": row for place, row in enumerate(values)} | outcomes)


def gain(graded, frame, names):
    def peer():
        binned = [f"b{name}" for name in names]
        coded = QuantileDiscretizer(numBuckets=10, inputCols=names, outputCols=binned).fit(frame).transform(frame)
        vectors = VectorAssembler(inputCols=binned, outputCol="bins").transform(coded)
        return ChiSqSelector(numTopFeatures=10, featuresCol="bins", labelCol="scrap").fit(vectors).selectedFeatures

    ours, ranking = timed(lambda: information_gain(graded.changed().dataset, 10, resample=False))
    theirs, chosen = timed(peer)
    shared = len(set(ranking.names[:10]) & {names[place] for place in chosen})
    answers = f"{shared} of the first 10 parameters are the same"
    return "Information gain", "QuantileDiscretizer, ChiSqSelector", ours, theirs, 2, answers, shared == 10


def our_lasso(measured):
    return fit(measured.changed().dataset, "lasso", "unit", Options(PENALTIES, FOLDS, None, splits=0))


def lasso(measured, frame):
    model = LinearRegression(labelCol="thickness", elasticNetParam=1.0)
    grid = ParamGridBuilder().addGrid(model.regParam, PENALTIES).build()
    judge = RegressionEvaluator(labelCol="thickness", metricName="mse")
    tuner = CrossValidator(estimator=model, estimatorParamMaps=grid, evaluator=judge, numFolds=FOLDS, foldCol="fold")
    (ours, fitted), (theirs, peer) = timed(lambda: our_lasso(measured)), timed(lambda: tuner.fit(frame).bestModel)
    gap = np.abs(fitted.model.slopes(len(peer.coefficients)) - peer.coefficients.toArray()).max()
    answers = f"penalty {fitted.result.penalty:.4g} and {peer.getRegParam():.4g}; coefficients within {gap:.1g}"
    agree = np.isclose(fitted.result.penalty, peer.getRegParam()) and gap < 0.01
    work = f"Lasso, {len(PENALTIES)} penalties and {FOLDS} folds"
    return work, "LinearRegression, CrossValidator", ours, theirs, 2, answers, agree


def class_rules(graded, frame, names):
    """FPGrowth has no limit on length, so Yieldminer gets one that no rule reaches."""
    rows, confidence = graded.data.height, 0.06
    least, conditions = rows // 400, [Condition(name, "within", HIGH) for name in names]

    def mine():
        dataset = graded.changed().dataset
        bits = pack(dataset, conditions, dataset.units.outcome.is_bad.astype(np.int64)).against(1)
        return {(rule.items, rule.bad) for rule in rules_in(bits, least, confidence, 6)}

    def peer():
        model = FPGrowth(minSupport=(least - 0.5) / rows, minConfidence=confidence).fit(frame)
        # Its rules would otherwise mine the itemsets twice.
        itemsets = model.freqItemsets.cache()
        found = model.associationRules.filter(sql.col("consequent")[0] == -1).collect()
        itemsets.unpersist()
        return {(tuple(sorted(rule.antecedent)), round(rule.support * rows)) for rule in found}

    (ours, found), (theirs, expected) = timed(mine), timed(peer)
    answers = f"{len(found):,} and {len(expected):,} rules, {'the same' if found == expected else 'not the same'}"
    return "Class rules", "FPGrowth", ours, theirs, 2, answers, found == expected != set()


def against_mllib(spark, folder, rows, columns):
    data = line(rows, columns)
    data.write_parquet(path := folder / f"{rows}.parquet", row_group_size=rows // 2)
    table, names = step("read_table", spark, source=path), data.columns[:-2]
    graded = step("outcome", spark, table, target="scrap", ignore=["thickness"])
    measured = step("outcome", spark, table, target="thickness", ignore=["scrap"])
    with spark.step():
        fitted = our_lasso(measured)
        high = np.column_stack([data[names].to_numpy().astype(float) >= HIGH, data["scrap"].to_numpy()])
        items = pl.Series([np.append(np.arange(columns), -1)[row > 0] for row in high])
        data.with_columns(fold=fitted.model.fold[fitted.study.period].astype(np.int32), items=items).write_parquet(path)
        frame = SparkSession(spark.context).read.parquet(str(path)).repartition(2)
        frame = VectorAssembler(inputCols=names, outputCol="features").transform(frame)

        def cached(*kept):
            (narrow := frame.select(*kept).cache()).count()
            return narrow

        def shown(work, *rest):
            return Comparison(f"{work}, {rows:,} x {columns:,}", *rest)

        yield shown(*gain(graded, cached(*names, "scrap"), names))
        yield shown(*lasso(measured, cached("features", "thickness", "fold")))
        yield shown(*class_rules(graded, cached("items"), names))
        frame.sparkSession.catalog.clearCache()


def session_processes(standalone):
    """This process, its JVM, the executors and their Python workers; not the master and its workers."""
    drivers = [child for child in psutil.Process().children() if "SparkSubmit" in " ".join(child.cmdline())]
    return [psutil.Process(), *drivers, *standalone.processes()]


def long_to_wide(spark, standalone, folder, units, parameters):
    def busy():
        return sum(sum(process.cpu_times()[:4]) for process in session_processes(standalone))

    wide = line(units, parameters).drop("scrap", "thickness").cast(pl.Float64).select(pl.all().round(3))
    log = pl.DataFrame(
        {
            "unit": pl.Series([f"U{unit:07}" for unit in range(units)]).gather(np.arange(units).repeat(parameters)),
            "parameter": pl.Series(wide.columns).gather(np.tile(np.arange(parameters), units)),
            "value": wide.to_numpy().reshape(-1),
        }
    )
    log.write_csv(folder / "log.csv")
    log.write_parquet(folder / "log.parquet")
    for kind in ("csv", "parquet"):
        before, start = busy(), time.perf_counter()
        table = step("read_units", spark, source=folder / f"log.{kind}")
        seconds, used = time.perf_counter() - start, busy() - before
        assert table.frame.drop("unit").equals(wide)
        yield (
            f"Long to wide, {log.height:,} records of {kind} into {parameters:,} columns: {seconds:.3g} s, "
            f"{log.height / used:,.0f} records per core-second over all of the session's processes.\n"
        )


@contextmanager
def peak_memory(standalone):
    """Of the session's processes together. Mapped files are the system's cache, which it takes back at need."""
    peaks, done = {"all": 0, "java": 0, "python": 0}, threading.Event()

    def watch():
        while not done.wait(0.1):
            with suppress(psutil.Error):
                now = dict.fromkeys(peaks, 0)
                for process in session_processes(standalone):
                    memory = process.memory_info()
                    for kind in ("all", "java" if process.name() == "java" else "python"):
                        now[kind] += memory.rss - memory.shared
                peaks.update({kind: max(peaks[kind], size) for kind, size in now.items()})

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


class Verdict(str):
    holds = True


def larger_than_memory(spark, standalone, folder, rows, columns):
    (folder / "large").mkdir()
    for part in range(rows // 4_000):
        data = line(4_000, columns, part).drop("thickness")
        data.write_parquet(folder / f"large/{part}.parquet", compression="uncompressed", statistics=False)
    with peak_memory(standalone) as peaks:
        start = time.perf_counter()
        table = step("outcome", spark, step("read_units", spark, source=folder / "large"), target="scrap")
        table = step("leaks", spark, table)
        ranking, causes = step("information_gain", spark, table), step("causes", spark, table)
        seconds = time.perf_counter() - start
    planted, size = data.columns[:10], 8 * rows * columns
    pairs = {frozenset(cause.parameters) for cause in causes.causes}
    found = len(pairs & {frozenset(planted[first : first + 2]) for first in range(0, 10, 2)})
    holds = size > peaks["all"] and set(ranking.names[:10]) == set(planted) and found == len(pairs) == 5
    verdict = Verdict(
        f"{rows:,} x {columns:,}, {size / 1e9:.1f} GB as blocks: read, ranked and searched in {seconds:.3g} s; "
        f"{found} of 5 causes, and {len(pairs) - found} others. Memory peaked at {peaks['all'] / 1e9:.1f} GB in all "
        f"(JVMs {peaks['java'] / 1e9:.1f}, Python {peaks['python'] / 1e9:.1f}).{'' if holds else ' MISSED'}\n"
    )
    verdict.holds = holds
    return verdict


def run():
    # Nobody else wants the cores.
    sessions.IDLE_SECONDS = sessions.TURN_SECONDS = 3_600
    with tempfile.TemporaryDirectory() as name, running_standalone(folder := Path(name)) as standalone:

        def session(executor_memory, block_mb):
            options = {"spark.driver.memory": "1g", "spark.executor.memory": executor_memory}
            options |= {"spark.sql.shuffle.partitions": "2"}
            config = WorkerConfig(spark_master=standalone.url, spark_block_mb=block_mb, spark_options=options)
            return closing(sessions.Spark(config, ArtifactStore(folder / "store")))

        with session("640m", 40) as spark:
            yield larger_than_memory(spark, standalone, folder, *LARGE_SHAPE)
            list(long_to_wide(spark, standalone, folder, 200, 20))
            yield from long_to_wide(spark, standalone, folder, *LOG_SHAPE)
        # With less, MLlib would spend its time collecting garbage.
        with session("2g", 20) as spark:
            list(against_mllib(spark, folder, 2_000, 12))
            yield from against_mllib(spark, folder, *SHAPE)
