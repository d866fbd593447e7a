"""Breaks a part of a real cluster in mid-run, and compares the outcome with one undisturbed machine's."""

import random
import signal
import time

import psutil
import pytest
from sqlalchemy import select

from tests.backend.api.postgres import running_postgres
from tests.backend.api.support import Real, ok, wait_for
from tests.backend.api.test_faults import USERS, Site, is_gone, kill_and_see_children_end
from tests.cluster.support import PLUGIN, running_cluster
from yieldminer.runs.models import LogLine, NodeRun
from yieldminer.server.config import Config

FAULTS = ["worker killed", "worker frozen", "redis restarted", "redis away", "postgres restarted", "server killed"]


class HeldSite(Site):
    """Its investigations pause before the analyses while the file `gate` exists, if they are among the `held`."""

    def __init__(self, server, gate, held):
        super().__init__(server)
        self.gate, self.held = gate, held

    def send(self, number):
        if number not in self.held:
            return super().send(number)
        workflow = ok(self.clients[0].get("/api/templates/root-cause"))
        workflow["nodes"].append({"id": "hold", "type": "hold", "settings": {"gate": str(self.gate)}})
        next(edge for edge in workflow["edges"] if edge["to"] == "leaks")["from"] = "hold"
        workflow["edges"].append({"from": "outcome", "to": "hold"})
        asked = {"workflow": workflow, "inputs": {"dataset": self.datasets[number % USERS], "target": "grade"}}
        asked |= {"seed": number, "line": f"line {number}"}
        return ok(self.clients[number % USERS].post("/api/runs", json=asked))["id"]

    def hold_one(self):
        """The run, and the worker that is holding it."""
        self.gate.write_text("")
        self.held.add(len(self.runs))
        self.submit()
        wait_for(self.gate.read_text)
        return self.runs[-1], self.ask(select(NodeRun.worker).filter_by(run_id=self.runs[-1], node="hold"))[0]

    def starts(self):
        return len(self.gate.read_text().split())

    def knowledge(self):
        return {table: rows for table, rows in self.rows().items() if table != "users"}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with (
        running_postgres() as postgres,
        running_cluster(folder, postgres.url_for(folder), lease_seconds=6) as cluster,
        Real(Config(home=folder / "calm", database_url=None, slots=1), PLUGIN) as calm,
    ):
        for name in "ab":
            cluster.start_worker(name, slots=2)
        cluster.wait_until_joined(*"ab")
        held = set()
        yield postgres, cluster, *(HeldSite(server, folder / "gate", held) for server in (cluster.server, calm))


def disturb(world, fault, rng):
    postgres, cluster, site, calm = world
    checked = len(site.runs)
    run, name = site.hold_one()
    site.work_on(rng.randint(3, 15))
    time.sleep(rng.uniform(0, 0.03))
    match fault:
        case "worker killed":
            cluster.workers[name].kill()
        case "worker frozen":
            cluster.workers[name].signal_all(signal.SIGSTOP)
        case "redis restarted":
            cluster.redis.kill()
            cluster.redis.start()
        case "redis away":
            process = psutil.Process(int(site.gate.read_text()))
            cluster.redis.kill()
            # A worker that is cut off stops its nodes itself.
            wait_for(lambda: is_gone(process))
            cluster.redis.start()
        case "postgres restarted":
            postgres.restart()
        case "server killed":
            kill_and_see_children_end(cluster.server)
            cluster.server.process.stdout.close()
            cluster.server.start()

    if fault == "redis restarted":
        site.work_on(10)
    else:
        wait_for(lambda: site.starts() == 2)
    if fault == "worker killed":
        cluster.start_worker(name, slots=2)
    cluster.workers[name].signal_all(signal.SIGCONT)
    site.gate.unlink()

    outcomes = [site.outcome(number) for number in site.runs[checked:]]
    for outcome in outcomes:
        calm.submit()
        assert outcome == calm.outcome(calm.runs[-1])
    assert site.knowledge() == calm.knowledge()
    cluster.wait_until_joined(*"ab")
    return name, site.ask(select(LogLine.message).filter_by(run_id=run, node="hold").order_by(LogLine.id))


@pytest.mark.cluster
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_only_time(world, fault):
    name, told = disturb(world, fault, random.Random(fault))
    again = [line.removesuffix(" It will run again.") for line in told if line.endswith("again.")]
    if fault == "redis restarted":
        assert again == []
    elif fault == "redis away":
        assert [line.startswith(f"The worker {name} ") for line in again] == [True]
    else:
        assert again == [f"The worker {name} stopped answering." if "worker" in fault else "The server stopped."]


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(24))
def test_many_faults_cost_only_time(world, seed):
    disturb(world, FAULTS[seed % len(FAULTS)], random.Random(seed))
