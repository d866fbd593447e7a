import sys
from dataclasses import replace

import pytest

from tests.lines import table_of
from yieldminer_algorithms.causes.investigation import find_causes
from yieldminer_algorithms.selection.information import information_gain
from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.engines.spark import SparkBlocks

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
        session = builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 300).getOrCreate()
        yield session
        session.stop()


def test_spark_partitions_give_the_answers_of_one_block(spark, tmp_path):
    frame = simulate(Plan(2000, 40, causes=("threshold",))).table.rename({"st01_flow_1": "flow.1 `a`"})
    local = table_of(frame).dataset
    frame.with_row_index("row").write_parquet(tmp_path / "line.parquet")
    shuffled = spark.read.parquet(str(tmp_path / "line.parquet")).repartition(3).cache()
    on_spark = replace(local, blocks=SparkBlocks(shuffled, "row", local.parameters))
    ours, theirs = information_gain(local), information_gain(on_spark)
    assert ours.scores[0] > 0
    assert (theirs.names, theirs.resampled) == (ours.names, ours.resampled)
    assert theirs.scores == pytest.approx(ours.scores, abs=1e-12)
    assert find_causes(on_spark).causes == find_causes(local).causes != []
