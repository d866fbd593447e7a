"""Runs steps on both engines, and holds their results against each other."""

from dataclasses import asdict, dataclass

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pydantic import TypeAdapter

from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.engines.spark import Spark
from yieldminer_workers.tables.table import Table
from yieldminer_workers.workflow.library import node_types, show
from yieldminer_workers.workflow.node import Context

LINE = simulate(Plan(1500, 40, 3, causes=("threshold", "pair"), risk=1.5))
READINGS = [series.name for series in LINE.table if series.dtype.is_float()]


def log_of(frame):
    """A unit's records together, as a plant writes them."""
    log = frame.with_row_index().unpivot(READINGS, index=["index", "unit"], variable_name="parameter")
    return log.sort("index", maintain_order=True).drop("index").drop_nulls()


def assert_alike(ours, theirs, where="result"):
    """Plain data: counts and names exactly, floats to tolerance."""
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs), where
        ours, theirs, names = list(ours.values()), list(theirs.values()), list(theirs)
    elif isinstance(theirs, list | tuple):
        names = range(len(theirs))
    else:
        assert ours == (pytest.approx(theirs, 1e-4, 1e-7, True) if isinstance(theirs, float) else theirs), where
        return
    assert len(ours) == len(theirs), where
    for name, one, other in zip(names, ours, theirs, strict=True):
        assert_alike(one, other, f"{where}.{name}")


def run(kind, spark, /, *inputs, **settings):
    """`inputs` go to the node's ports in order. A reading step takes its location as `source`."""
    node, locations = node_types()[kind], {}
    if node.reach == "reads":
        locations["data"], settings["source"] = str(settings["source"]), {"input": "data"}
    lists = (given if isinstance(given, list) else [given] if given else [] for given in inputs)
    ports = dict(zip(node.ports, lists, strict=False))
    return node.run(ports, node.settings.model_validate(settings), Context(locations, spark=spark))


@dataclass(frozen=True)
class Both:
    local: object
    spread: object


@dataclass(frozen=True)
class Twins:
    spark: Spark

    def step(self, kind, /, *inputs, **settings):
        """Each of `inputs` is a `Both`, a list of them or None. The spread result has been through the store."""

        def side(given, name):
            return [getattr(each, name) for each in given] if isinstance(given, list) else getattr(given, name, None)

        node, engines = node_types()[kind], {"local": None, "spread": self.spark}
        results = [run(kind, on, *(side(given, name) for given in inputs), **settings) for name, on in engines.items()]
        local, spread = results[0], self.spark.store.load(self.spark.store.save(results[1]), node.output)
        if isinstance(local, Table):
            assert_frame_equal(spread.frame, local.frame, rel_tol=1e-12)
            assert (spread.columns, spread.bad, set(spread.notes)) == (local.columns, local.bad, set(local.notes))
            assert_alike(*([asdict(part) for part in show(table)[:2]] for table in (spread, local)))
            # Anew, so that no later step gets by on the frame that was gathered here.
            return Both(local, Table(spread.data, spread.columns, local.notes, spread.bad))
        assert_alike(*(TypeAdapter(node.output).dump_python(r, mode="json") for r in (results[1], local)))
        return Both(local, spread)


def files_of(both):
    return [file for part in both.spread.data.parts for file in part.files]


def with_gaps(frame, seed=0):
    """Some units are ungraded, some readings missing, and one parameter is a count."""
    rng, first = np.random.default_rng(seed), pl.col(READINGS[0])
    sometimes = pl.Series(rng.random(frame.height) < 0.03)
    return frame.with_columns(
        pl.when(~sometimes).then("grade").alias("grade"),
        pl.when(~sometimes.shift(7, fill_value=False)).then(first).alias(READINGS[0]),
        particles=rng.poisson(3, frame.height),
    )
