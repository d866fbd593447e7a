"""A real server: its cost per node against two orchestrators, and the main job against the command line."""

import io
import json
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import Comparison, output_of, timed
from benchmarks.peer_chain import typical
from tests.backend.api.support import Real, ok, upload
from yieldminer.server.config import Config
from yieldminer_algorithms.simulation import Plan, simulate

NODES = 50
SHAPES = [(5_000, 2_000), (2_000, 50)]
REPEATS = 5
ORCHESTRATORS = Path(sys.prefix, "orchestrators", "bin", "python")


def performed(client, asked):
    """Submits a run and follows its events to the end, as the Python client does."""
    url = f"/api/runs/{ok(client.post('/api/runs', json=asked))['id']}"
    client.get(f"{url}/events")
    run = ok(client.get(url))
    assert run["state"] == "succeeded", run["error"]
    assert not any(node["reused"] for node in run["nodes"])
    return run


def chains(client, folder):
    adding = {"name": "x", "formula": "x + 1", "overwrite": True}
    nodes = [{"id": "0", "type": "read_table", "settings": {"source": {"input": "dataset"}}}]
    nodes += [{"id": str(number), "type": "derive", "settings": adding} for number in range(1, NODES)]
    edges = [{"from": before["id"], "to": after["id"]} for before, after in pairwise(nodes)]
    workflow = {"version": 1, "name": "chain", "inputs": {"dataset": {"type": "source"}}, "nodes": nodes}
    workflow["edges"] = edges
    # Each run has a table of its own, so that no result is reused. The first row gives the answer.
    datasets = [upload(client, pl.DataFrame({"x": [0, 1_000 * number]})) for number in range(REPEATS + 1)]

    def chain():
        return performed(client, {"workflow": workflow, "inputs": {"dataset": datasets.pop()}})

    our_time, run = typical(chain, REPEATS)
    ours = pl.read_csv(io.BytesIO(client.get(f"/api/runs/{run['id']}/nodes/{NODES - 1}/download").content))["x"][0]
    ran = sum(node["state"] == "succeeded" for node in run["nodes"])
    for peer in ("Dagster", "Prefect"):
        (home := folder / peer).mkdir()
        printed = output_of([ORCHESTRATORS, "-m", "benchmarks.peer_chain", peer, home, str(NODES), str(REPEATS)])
        their_time, theirs = json.loads(printed.splitlines()[-1])
        answers = f"{ours:g} and {theirs}; {ran} nodes ran in a worker"
        agree = ours == theirs and ran == NODES
        yield Comparison(f"A node in a chain of {NODES}", peer, our_time / NODES, their_time / NODES, 2, answers, agree)


def through_rest(client, path):
    start = time.perf_counter()
    with path.open("rb") as file:
        dataset = ok(client.post("/api/datasets", files={"file": file}, data={"line": path.stem}))["id"]
    run = performed(client, {"template": "root-cause", "inputs": {"dataset": dataset, "target": "grade"}})
    seconds = time.perf_counter() - start
    causes = ok(client.get("/api/findings", params={"run": run["id"], "kind": "cause"}))["items"]
    return seconds, causes


def main_job(client, folder, units, parameters):
    """Medians over tables that the server has not seen, after two that warm its workers."""
    ours, theirs, same = [], [], 0
    for seed in range(-2, REPEATS):
        path = folder / f"line-{parameters}-{seed}.csv"
        simulate(Plan(units, parameters, seed=9_100 + seed)).table.write_csv(path)
        our_time, found = through_rest(client, path)
        if seed >= 0:
            command = [sys.executable, "-m", "yieldminer", "analyze", path, "--target", "grade", "--json"]
            their_time, printed = timed(lambda command=command: output_of(command), repeats=1)
            ours.append(our_time)
            theirs.append(their_time)
            same += _named(found) == _named(json.loads(printed)["causes"])
        path.unlink()
    work, answers = f"Upload to finished, {units:,} x {parameters:,}", f"the same causes on {same} of {REPEATS} tables"
    return Comparison(work, "`yieldminer analyze`", median(ours), median(theirs), 1, answers, same == REPEATS)


def _named(causes):
    return sorted(sorted(cause["parameters"]) for cause in causes)


def run():
    with TemporaryDirectory() as folder, Real(Config(home=Path(folder, "home"), database_url=None)) as server:
        client = server.client("analyst")
        yield from chains(client, Path(folder))
        for shape in SHAPES:
            yield main_job(client, Path(folder), *shape)
