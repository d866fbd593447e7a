"""docker-compose.yml: what Compose makes of it, and its services run as plain processes."""

import json
import re
import secrets
import shutil
import signal

import httpx2
import pytest

from tests.backend.api.support import finished, ok, small_line, upload
from tests.cluster.compose import ROOT, compose_config, running_deployment
from tests.workers.programs.support import EXAMPLES, reading_into

pytestmark = pytest.mark.cluster

PASSWORDS = {name: secrets.token_hex(24) for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD")}
PLAIN = "".join(f"{name}={value}\n" for name, value in PASSWORDS.items())
WITH_SPARK = PLAIN + (ROOT / "infra/spark.env").read_text()


def services_of(folder, variables):
    config = compose_config(folder, variables)
    assert (config.returncode, config.stderr) == (0, "")
    return json.loads(config.stdout)["services"]


@pytest.mark.parametrize("name", PASSWORDS)
def test_there_is_no_default_password(tmp_path, name):
    refusal = compose_config(tmp_path, PLAIN.replace(PASSWORDS[name], ""))
    assert refusal.returncode != 0
    assert name in refusal.stderr


def test_spark_and_hdfs_come_only_with_their_profile(tmp_path):
    services = services_of(tmp_path, PLAIN)
    assert services.keys() == {"server", "worker", "postgres", "redis"}
    for name in ("server", "worker"):
        volumes = {volume["target"]: volume["source"] for volume in services[name]["volumes"]}
        assert volumes[services[name]["environment"]["YIELDMINER_STORE"]] == "store"


def test_only_the_web_port_is_published_and_only_the_server_reaches_the_database(tmp_path):
    services = services_of(tmp_path, WITH_SPARK)
    published = [
        (name, port["host_ip"], port["target"]) for name, it in services.items() for port in it.get("ports", [])
    ]
    assert published == [("server", "127.0.0.1", 8000)]
    knowing = {name for name, it in services.items() if PASSWORDS["POSTGRES_PASSWORD"] in json.dumps(it)}
    near = {name for name, it in services.items() if it["networks"].keys() & services["postgres"]["networks"]}
    assert knowing == near == {"server", "postgres"}
    assert not any({"container_name", "hostname"} & services[name].keys() for name in ("worker", "spark-worker"))


def test_no_service_runs_as_root(tmp_path):
    stages = re.split(r"(?m)^FROM \S+ AS (\w+)$", (ROOT / "infra/Dockerfile").read_text())[1:]
    users = {
        name: re.findall(r"(?m)^USER (\w+)", f"USER root\n{text}")[-1]
        for name, text in zip(stages[::2], stages[1::2], strict=True)
    }
    for service in services_of(tmp_path, WITH_SPARK).values():
        assert (service.get("user") or users[service["build"]["target"]]) != "root"


def test_the_files_own_commands_make_a_working_cluster(tmp_path):
    shutil.copytree(EXAMPLES / "programs", tmp_path / "programs")
    (line := small_line()).table.write_csv(tmp_path / "line.csv")
    with running_deployment(tmp_path, f"{WITH_SPARK}YIELDMINER_SLOTS=1\nSPARK_WORKER_CORES=1\n") as cluster:
        for command in (
            ("namenode", "hdfs", "dfs", "-mkdir", "hdfs://namenode:8020/plant"),
            ("namenode", "hdfs", "dfs", "-put", f"{tmp_path}/line.csv", "hdfs://namenode:8020/plant"),
            ("server", "yieldminer", "user", "add", "tester", "--role", "admin"),
            ("server", "yieldminer", "token", "create", "tester"),
        ):
            done = cluster.execute(*command)
            assert done.returncode == 0, done.stderr
        headers = {"Authorization": f"Bearer {done.stdout.strip()}"}
        admin = httpx2.Client(
            base_url=f"http://127.0.0.1:{cluster.ports[8000]}", headers=headers, trust_env=False, timeout=120
        )
        location = f"hdfs://127.0.0.1:{cluster.ports[8020]}/plant?web={cluster.ports[9870]}"
        ok(admin.post("/api/connections", json={"name": "plant", "kind": "hdfs", "location": location}))

        in_hdfs = {"dataset": {"connection": "plant", "path": "line.csv"}}
        reading = next(series.name for series in line.table if series.dtype.is_float())
        runs = []
        for asked in (
            {"template": "root-cause", "inputs": in_hdfs | {"target": "grade"}},
            {"workflow": reading_into("spikes", column=reading), "inputs": {"dataset": upload(admin)}},
            {"workflow": reading_into("profile"), "inputs": in_hdfs, "engine": "spark"},
        ):
            runs.append(finished(admin, ok(admin.post("/api/runs", json=asked))["id"]))
            assert runs[-1]["error"] is None
        search, program, _ = runs
        assert program["nodes"][-1]["worker"] == "spark-driver"
        found = ok(admin.get("/api/findings", params={"run": search["id"], "kind": "cause"}))["items"]
        assert {frozenset(it["parameters"]) for it in found} == {frozenset(it.parameters) for it in line.causes}
        master = json.loads(cluster.execute("spark-master", "curl", "-sS", "http://127.0.0.1:8080/json/").stdout)
        assert master["activeapps"] or master["completedapps"]

        cluster.running["worker"].process.send_signal(signal.SIGTERM)
        assert cluster.running["worker"].process.wait(120) == 0
        assert (cluster.is_healthy("worker"), cluster.is_healthy("spark-driver")) == (False, True)
