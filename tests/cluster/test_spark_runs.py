"""The paper's workflows over REST, on a long log in HDFS, through Celery on Spark, against one machine."""

import io
import json
import time

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

from tests.backend.api.support import finished, ok, wait_for
from tests.cluster.support import running_cluster
from tests.workers.engines.support import LINE, READINGS, assert_alike, log_of
from yieldminer.server.services import Services
from yieldminer.upkeep import cleaning
from yieldminer_workers.files import place_of
from yieldminer_workers.tables.writing import write_frame

pytestmark = pytest.mark.cluster

TEMPLATES = ["root-cause", "parameter-effects", "risky-combinations"]


@pytest.fixture(scope="module")
def cluster(hdfs, standalone, tmp_path_factory):
    """Its store is in HDFS too. Two slots share the cores; the other worker has no Spark."""
    folder = place_of(plant := hdfs.location(hdfs.new_folder()))
    log = log_of(LINE.table)
    write_frame(log, folder / "log.csv")
    write_frame(LINE.table.drop(READINGS), folder / "grades.csv")
    write_frame(LINE.catalogue, folder / "catalogue.csv")
    graded = log.join(LINE.table["unit", "lot", "time", "grade"], "unit", maintain_order="left")
    for day, records in enumerate(graded.iter_slices(23_456)):
        write_frame(records, folder / f"days/{day}.parquet")
    spark = standalone.settings(**{"spark.cores.max": "1"})
    settings = spark | {
        "spark_options": json.dumps(spark["spark_options"]),
        "spark_above_mb": 0.1,
        "spark_block_mb": 0.2,
    }
    with running_cluster(tmp_path_factory.mktemp("cluster"), store=hdfs.location(hdfs.new_folder()), **settings) as up:
        ok(up.admin.post("/api/connections", json={"name": "plant", "kind": "hdfs", "location": plant}))
        up.start_worker("with", "spark", slots=2, connections={"plant": plant})
        up.start_worker("without", connections={"plant": plant})
        up.wait_until_joined("with", "without")
        yield up


def submit(cluster, template, **options):
    files = {"dataset": "days"}
    if template == "root-cause":
        files = {"dataset": "log.csv", "grades": "grades.csv", "catalogue": "catalogue.csv"}
    inputs = {name: {"connection": "plant", "path": path} for name, path in files.items()} | {"target": "grade"}
    asked = {"template": template, "inputs": inputs, "line": f"line {time.time_ns()}"} | options
    return ok(cluster.admin.post("/api/runs", json=asked))["id"]


def outcome(cluster, number):
    """A run that has succeeded, and its findings."""
    wait_for(lambda: time.sleep(0.5) or ok(cluster.admin.get(f"/api/runs/{number}"))["finished"], 600)
    run = finished(cluster.admin, number)
    assert run["state"] == "succeeded", run["error"]
    found = ok(cluster.admin.get("/api/findings", params={"run": number, "limit": 200}))["items"]
    own = ("id", "line", "created", "evidence_id")
    found = [{name: value for name, value in finding.items() if name not in own} for finding in found]
    return run, sorted(found, key=lambda finding: (finding["kind"], finding["parameters"], finding["text"]))


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_workflow_gives_the_findings_of_one_machine(cluster, template):
    (run, found), (local, expected) = (outcome(cluster, submit(cluster, template, engine=e)) for e in (None, "local"))
    assert (run["engine"], local["engine"]) == ("spark", "local")
    assert {node["worker"] for node in run["nodes"] if node["node"] in ("read", "mrmr") and node["worker"]} == {"with"}
    assert set(LINE.causes[0].parameters) <= {name for finding in found for name in finding["parameters"]}
    assert_alike(found, expected)


def test_an_executor_killed_in_mid_run_loses_and_doubles_nothing(cluster, standalone):
    number = submit(cluster, "root-cause", seed=1)

    def states():
        return {node["node"]: node["state"] for node in ok(cluster.admin.get(f"/api/runs/{number}"))["nodes"]}

    wait_for(lambda: time.sleep(0.1) or states()["leaks"] == "succeeded")
    for executor in wait_for(standalone.executors):
        executor.kill()
    assert states()["summary"] == "waiting"
    assert_alike(
        outcome(cluster, number)[1], outcome(cluster, submit(cluster, "root-cause", seed=1, engine="local"))[1]
    )


def test_the_server_shows_hands_out_and_cleans_a_spread_table(cluster, monkeypatch):
    number = outcome(cluster, submit(cluster, "root-cause", until="read"))[0]["id"]
    monkeypatch.setattr(cleaning, "GRACE_SECONDS", -60)
    services = Services.of(cluster.server.config)
    cleaning.clean(services, 30)
    node = f"/api/runs/{number}/nodes/read"
    assert "1,500" in str(ok(cluster.admin.get(f"{node}/view"))["parts"][0])
    table = pl.read_parquet(io.BytesIO(cluster.admin.get(f"{node}/download?format=parquet").content))
    assert_frame_equal(table, LINE.table["unit", *sorted(READINGS)])
    assert not any(child.name() == "java" for child in psutil.Process(cluster.server.process.pid).children(True))
    cleaning.clean(services, 0)
    assert cluster.admin.get(f"{node}/view").status_code == 410
    services.database.engine.dispose()


def test_cancelling_ends_the_job_and_its_jvm(cluster, standalone):
    worker = psutil.Process(cluster.workers["with"].process.pid)

    def drivers():
        return {child for child in worker.children(recursive=True) if child.name() == "java"}

    wait_for(lambda: time.sleep(0.5) or not standalone.state()["activeapps"])
    number = submit(cluster, "parameter-effects", until="read")
    (application,) = wait_for(lambda: standalone.state()["activeapps"])
    before = drivers()
    ok(cluster.admin.post(f"/api/runs/{number}/cancel"))
    assert finished(cluster.admin, number)["state"] == "cancelled"
    wait_for(lambda: sum(not driver.is_running() or driver.status() == "zombie" for driver in before) == 1)
    wait_for(lambda: application["id"] not in [app["id"] for app in standalone.state()["activeapps"]])
    wait_for(lambda: not standalone.processes())
