"""Real Celery workers on a real Redis: joining, leaving, placement, limits and secrets."""

import base64
import json
import re
import signal
import subprocess
import sys
import time
from itertools import count

import polars as pl
import psutil
import pytest
from sqlalchemy import create_engine

from tests.backend.api import live
from tests.backend.api.postgres import running_postgres
from tests.backend.api.support import finished, investigate, ok, upload, wait_for
from tests.backend.api.test_faults import is_gone
from tests.cluster.support import running_cluster
from tests.live import production

pytestmark = pytest.mark.cluster
_seeds = count(1)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With the worker `plain`, which has no tags or connections and 2 GB."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.join("plain", node_memory_mb=2_000)
        yield running


@pytest.fixture(autouse=True)
def _only_plain_stays(cluster):
    yield
    for name in cluster.workers.keys() - {"plain"}:
        cluster.workers[name].process.terminate()
    wait_for(lambda: all(w.process.poll() is not None for name, w in cluster.workers.items() if name != "plain"))
    wait_for(lambda: list(cluster.present()) == ["plain"])


def submit(cluster, *steps, edges=(), inputs=None, **more):
    """Each step is a node type, or a type and its settings. The input `out` is written to."""
    steps = [(step, {}) if isinstance(step, str) else step for step in steps]
    workflow = {
        "version": 1,
        "name": "test",
        "inputs": {name: {"type": "destination" if name == "out" else "source"} for name in inputs or {}},
        "nodes": [{"id": kind, "type": kind, "settings": settings} for kind, settings in steps],
        "edges": [{"from": source, "to": target} for source, target in edges],
    }
    asked = {"workflow": workflow, "inputs": inputs or {}, "seed": next(_seeds), **more}
    return ok(cluster.admin.post("/api/runs", json=asked))["id"]


def nodes(cluster, run, field):
    return {node["node"]: node[field] for node in ok(cluster.admin.get(f"/api/runs/{run}"))["nodes"]}


def log(cluster, run):
    return [line["message"] for line in ok(cluster.admin.get(f"/api/runs/{run}/log"))["items"]]


def succeeds(cluster, run):
    reply = finished(cluster.admin, run)
    assert reply["state"] == "succeeded", reply["error"]
    return nodes(cluster, run, "worker")


def process_at(gate):
    return psutil.Process(int(wait_for(lambda: gate.exists() and gate.read_text())))


def connect(cluster, name, kind, location):
    ok(
        cluster.admin.post(
            "/api/connections", json={"name": name, "kind": kind, "location": location, "writable": True}
        )
    )


def test_an_upload_reaches_the_workers_and_its_copy_goes_with_it(cluster):
    run = investigate(cluster.admin, dataset := upload(cluster.admin))
    ran = [node for node in run["nodes"] if node["state"] == "succeeded"]
    assert {node["worker"] for node in ran} == {"plain"}
    assert wait_for(lambda: cluster.present()["plain"]["completed"] >= len(ran))
    (copy,) = cluster.folder.glob("store/uploads/*/line.csv")
    ok(cluster.admin.delete(f"/api/datasets/{dataset}"))
    assert not copy.parent.exists()


def test_an_upload_reaches_the_workers_through_hdfs(hdfs, tmp_path):
    with running_cluster(tmp_path, store=hdfs.location(f"{hdfs.new_folder()}/store")) as cluster:
        cluster.join("far")
        dataset = upload(cluster.admin)
        steps = ("read_table", {"source": {"input": "in"}}), "profile"
        succeeds(cluster, submit(cluster, *steps, edges=[("read_table", "profile")], inputs={"in": dataset}))
        copies = cluster.server.config.artifacts / "uploads"
        assert [copy.name for copy in copies.glob("*/*")] == ["line.csv"]
        ok(cluster.admin.delete(f"/api/datasets/{dataset}"))
        assert list(copies.glob("*")) == []


def test_nodes_wait_for_a_fit_worker_and_hold_up_no_other(cluster):
    run = submit(cluster, "wait_on_r", "wait_in_3_gb", "wait")
    wait_for(lambda: nodes(cluster, run, "state")["wait"] == "succeeded")
    reasons = ["Waiting for a worker with the tag 'r'.", "Waiting for a worker with 3,000 MB of memory."]
    assert list(nodes(cluster, run, "waiting_for").values()) == [*reasons, None]
    assert {blocked["waiting_for"] for blocked in cluster.monitor()["blocked"]} == set(reasons)
    assert succeeds(cluster, submit(cluster, "wait")) == {"wait": "plain"}

    cluster.start_worker("r", "r", node_memory_mb=1_000)
    cluster.start_worker("large", node_memory_mb=4_000)
    assert succeeds(cluster, run) == {"wait_on_r": "r", "wait_in_3_gb": "large", "wait": "plain"}
    assert set(nodes(cluster, run, "waiting_for").values()) == {None}
    assert [log(cluster, run).count(reason) for reason in reasons] == [1, 1]


def test_a_draining_worker_finishes_its_node_and_takes_no_other(cluster, tmp_path):
    (gate := tmp_path / "gate").touch()
    worker = cluster.join("r", "r", slots=2)
    first = submit(cluster, ("wait_on_r", {"gate": str(gate)}))
    process = process_at(gate)
    wait_for(lambda: [(t["run_id"], t["progress"]) for t in cluster.present()["r"]["tasks"]] == [(first, 0.5)])
    worker.process.send_signal(signal.SIGTERM)
    wait_for(lambda: cluster.present()["r"]["problem"] == "is draining")
    second = submit(cluster, "wait_on_r")
    wait_for(lambda: nodes(cluster, second, "waiting_for")["wait_on_r"])
    gate.unlink()
    assert succeeds(cluster, first) == {"wait_on_r": "r"}
    assert log(cluster, first) == ["Started on r.", "Finished."]
    assert worker.process.wait(60) == 0
    assert is_gone(process)
    ok(cluster.admin.post(f"/api/runs/{second}/cancel"))
    assert finished(cluster.admin, second)["nodes"][0]["waiting_for"] is None


def test_a_worker_leaves_though_redis_is_away(tmp_path):
    with running_cluster(tmp_path) as cluster:
        worker = cluster.join("alone")
        cluster.redis.kill()
        wait_for(lambda: "Redis does not answer" in worker.log.read_text())
        worker.process.terminate()
        assert worker.process.wait(60) == 0


def test_a_task_and_a_result_that_redis_lost_are_sent_again(cluster, tmp_path):
    (gate := tmp_path / "gate").touch()
    frozen = cluster.join("r", "r")
    first = submit(cluster, ("wait", {"gate": str(gate)}))
    process_at(gate)
    frozen.signal_all(signal.SIGSTOP)
    # For a second, Redis would still answer its last request for a task.
    time.sleep(1.5)
    second = submit(cluster, "wait_on_r")
    wait_for(lambda: cluster.redis.client.keys("yieldminer.tasks.*"))
    cluster.redis.kill()
    gate.unlink()
    time.sleep(1)
    cluster.redis.start()
    frozen.signal_all(signal.SIGCONT)
    for run in (first, second):
        (worker,) = succeeds(cluster, run).values()
        assert log(cluster, run) == [f"Started on {worker}.", "Finished."]


@pytest.mark.parametrize("end", ["cancel", "time"])
def test_native_code_is_ended(cluster, tmp_path, end):
    succeeds(cluster, submit(cluster, "wait"))
    run = submit(cluster, ("spin", {"gate": str(tmp_path / "gate")}), node_seconds=3 if end == "time" else None)
    process = process_at(tmp_path / "gate")
    if end == "cancel":
        ok(cluster.admin.post(f"/api/runs/{run}/cancel"))
    reply = finished(cluster.admin, run)
    assert reply["state"] == "cancelled" if end == "cancel" else "limit of 3 seconds" in reply["error"]
    wait_for(lambda: is_gone(process), 20)


def test_the_memory_limit_holds(cluster):
    run = submit(cluster, ("wait", {"seconds": 60}), node_memory_mb=20)
    assert "limit of 20 MB" in finished(cluster.admin, run)["error"]


def test_a_worker_with_another_store_takes_nothing(cluster, tmp_path):
    cluster.start_worker("astray", "r", store=tmp_path)
    wait_for(lambda: "astray" in cluster.present())
    cluster.join("later")
    assert "artifact store" in cluster.present()["astray"]["problem"]
    run = submit(cluster, "wait_on_r")
    wait_for(lambda: nodes(cluster, run, "waiting_for")["wait_on_r"])
    ok(cluster.admin.post(f"/api/runs/{run}/cancel"))


def test_connections_are_the_workers_own_and_no_secret_passes_through_redis(cluster, tmp_path):
    for mount in ("server", "worker"):
        (tmp_path / mount).mkdir()
    pl.DataFrame({"x": [1, 2, 3]}).write_csv(tmp_path / "worker/in.csv")
    with running_postgres() as postgres, cluster.redis.client.monitor() as traffic:
        url = postgres.url_for(tmp_path)
        password = re.search(r":(\w+)@", url)[1]
        connect(cluster, "share", "folder", str(tmp_path / "server"))
        connect(cluster, "plant", "database", url.replace(password, "the-servers-own"))
        steps = ("read_table", {"source": {"input": "in"}}), ("write_database", {"destination": {"input": "out"}})
        steps[1][1]["table"] = "copy"
        inputs = {"in": {"connection": "share", "path": "in.csv"}, "out": {"connection": "plant"}}
        run = submit(cluster, *steps, edges=[("read_table", "write_database")], inputs=inputs)
        waiting = wait_for(lambda: nodes(cluster, run, "waiting_for")["read_table"])
        assert waiting == "Waiting for a worker with the connection 'share'."

        cluster.start_worker("near", connections={"share": str(tmp_path / "worker"), "plant": url})
        assert set(succeeds(cluster, run).values()) == {"near"}
        with create_engine(url).connect() as connection:
            assert connection.exec_driver_sql("SELECT sum(x) FROM copy").scalar() == 6
        failing = submit(cluster, ("blurt", {"source": {"input": "in"}}), inputs={"in": {"connection": "plant"}})
        assert finished(cluster.admin, failing)["state"] == "failed"

        cluster.redis.client.echo("the end")
        commands = list(iter(lambda: traffic.next_command()["command"], "ECHO the end"))
    sent = [json.loads(command.split(" ", 2)[2]) for command in commands if command.startswith("LPUSH")]
    assert {message["content-type"] for message in sent} == {"application/json"}
    everything = "\n".join([*commands, *(base64.b64decode(message["body"]).decode() for message in sent)])
    assert "in.csv" in everything
    assert "tests:***@127.0.0.1" in everything
    assert [word for word in (password, "the-servers-own", "YIELDMINER_BROKER_URL") if word in everything] == []


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"BROKER_URL": ""}, "Set YIELDMINER_BROKER_URL"),
        ({"CONNECTIONS": "plant=hunter2"}, "not valid JSON"),
        ({}, "Redis cannot be used"),
    ],
)
def test_a_wrong_setting_ends_a_worker_with_one_line(cluster, monkeypatch, variables, message):
    for name, value in ({"BROKER_URL": re.sub(r":\w+@", ":hunter2@", cluster.redis.url)} | variables).items():
        monkeypatch.setenv(f"YIELDMINER_{name}", value)
    done = subprocess.run([sys.executable, "-m", "yieldminer", "worker"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr
    assert "hunter2" not in done.stderr


def test_a_model_that_a_worker_trained_scores_on_a_worker_as_on_the_server(cluster):
    model, line, _ = live.trained(admin := cluster.admin, 0)
    run = live.run(admin, "score", new := production(5, lots=2), line, model={"model": model})
    by_worker = admin.get(f"/api/runs/{run}/nodes/score/download")
    assert nodes(cluster, run, "worker")["score"] == "plain"
    assert pl.read_csv(by_worker.content)["score"].n_unique() == new.height
    assert by_worker.text == admin.get(f"/api/models/{model}/scores", params={"dataset": upload(admin, new)}).text
