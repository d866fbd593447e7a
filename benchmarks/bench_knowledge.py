"""Lists and searches over HTTP, with 100,000 findings and 10,000 runs against 100 of each."""

import threading
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import insert, select

from benchmarks.harness import Comparison
from tests.backend.api.support import Real, investigate, ok, upload
from yieldminer.accounts.models import User
from yieldminer.accounts.service import add_user
from yieldminer.knowledge.evidence import evidence_of, shape
from yieldminer.knowledge.index import KIND_PLACES, WAITING, priority_of, terms_of
from yieldminer.knowledge.models import Evidence, Finding, Sighting, Term
from yieldminer.runs.models import Run
from yieldminer.server.config import Config
from yieldminer_algorithms.intervals import Estimate
from yieldminer_algorithms.knowledge import finding as plain
from yieldminer_algorithms.rules import Condition, Rule
from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.tables.table import Column

SIZES = (100, 100), (100_000, 10_000)
REPEATS = 31
GOAL = {"target": "grade", "bad": ["SCRAP"]}
QUANTITIES = ["temperature", "pressure", "speed", "flow", "gap"]
COLUMNS = {f"st{n % 40}_{QUANTITIES[n // 40 % 5]}_{n}": Column("number", station=f"st{n % 40}") for n in range(2_000)}
KINDS = {"pattern": 0.5, "suspect": 0.25, "cause": 0.2, "recipe": 0.05}
STATUSES = {"unreviewed": 0.7, "known": 0.1, "rejected": 0.1, "confirmed": 0.07, "disputed": 0.03}
FINDINGS = [
    {},
    {"line": "line 1"},
    {"run": 5},
    {"run": 5, "line": "line 1", "text": "grade"},
    {"waiting": True},
    {"kind": "recipe"},
    {"line": "line 1", "status": "rejected", "kind": "pattern"},
    {"parameter": "st0_temperature_0"},
    {"equipment": "st1", "line": "line 1", "status": "unreviewed"},
    {"text": "temperature st2"},
    {"text": "grade unheard"},
    {"equipment": "st1", "parameter": "st0_temperature_0"},
]
RUNS = [{}, {"state": "failed"}, {"line": "line 1"}, {"owner": "owner"}, {"line": "line 1", "state": "failed"}]


def fill(database, findings, runs):
    """A few parameters are in most findings, as on a real line. Gives what a scan needs to answer each search."""
    rng, names, scanned = np.random.default_rng(0), list(COLUMNS), []
    weights = 1 / np.arange(1, len(names) + 1)
    picks = rng.choice(len(names), (findings, 2), p=weights / weights.sum())
    kinds, statuses = (rng.choice(list(of), findings, p=list(of.values())).tolist() for of in (KINDS, STATUSES))
    rows = {Finding: [], Evidence: [], Sighting: [], Term: []}
    for number, pick, kind, status in zip(count(1), picks, kinds, statuses):
        run = (number - 1) // 10 + 1
        line, priority = f"line {run % 4}", priority_of(status, kind)
        claim = plain.Claim([Rule(tuple(Condition(names[n], "within", number / 7) for n in sorted(set(pick))))])
        found = plain.Finding(kind, str(claim), claim.parameters, "Evidence.", claim, inside=Estimate(0.2, 0.1, 0.3))
        context = {"id": number, "finding_id": number, "shape": shape(line, GOAL, found), "source": "line.csv"}
        evidence = evidence_of(found, COLUMNS, "found", data=str(run), run_id=run, **context)
        terms, placed = terms_of(Finding(goal=GOAL), evidence), {"line": line, "priority": priority}
        rows[Finding].append({"goal": GOAL, "kind": kind, "status": status, "statement_id": number, **placed})
        rows[Evidence].append({key: value for key, value in vars(evidence).items() if key[0] != "_" and key != "id"})
        rows[Sighting].append({"run_id": run, "finding_id": number, "evidence_id": number, "table_key": ""})
        rows[Term] += [{"finding_id": number, "facet": facet, "value": value, **placed} for facet, value in terms]
        facts = {("line", line), ("run", run), ("kind", kind), ("status", status), *terms}
        facts.add(("waiting", status in WAITING))
        scanned.append((priority, number, facts))
    with database.writing() as session:
        add_user(session, "owner", "analyst")
        same = {"owner_id": session.scalar(select(User.id)), "name": "Root cause", "seed": 0, "priority": 0}
        same |= {"document": {}, "inputs": {}, "resources": {}, "release": "0"}
        states = ["succeeded" if number % 25 else "failed" for number in range(1, runs + 1)]
        made = [same | {"line": f"line {number % 4}", "state": state} for number, state in enumerate(states, start=1)]
        for model, values in {Run: made, **rows}.items():
            session.execute(insert(model.__table__), values)
    listed = [
        (0, number, {*((k, run[k]) for k in ("line", "state")), ("owner", "owner")})
        for number, run in enumerate(made, 1)
    ]
    return {"findings": sorted(scanned, reverse=True), "runs": listed[::-1]}


def by_scan(rows, filters):
    wanted = {(key, value) for key, value in filters.items() if key != "text"}
    wanted |= {("word", word) for word in filters.get("text", "").split()}
    if "waiting" in filters:
        rows = sorted(rows, key=lambda row: row[0] % KIND_PLACES, reverse=True)
    return [number for _, number, facts in rows if wanted <= facts]


@contextmanager
def analysing(client):
    """One investigation after another, each of new data, which deposit their findings."""
    datasets = [upload(client, simulate(Plan(5_000, 300, seed)).table, line="busy") for seed in range(12)]
    stop = threading.Event()

    def work():
        while not stop.is_set():
            investigate(client, datasets.pop())

    investigate(client, datasets.pop())
    (thread := threading.Thread(target=work)).start()
    yield thread
    stop.set()
    thread.join()


def call(client, what, params):
    start = time.perf_counter()
    reply = client.get(f"/api/{what}", params=params)
    return time.perf_counter() - start, [item["id"] for item in ok(reply)["items"]]


def run():
    calls = [("findings", filters) for filters in FINDINGS] + [("runs", filters) for filters in RUNS]
    with TemporaryDirectory() as folder:
        small, large = (Real(Config(home=Path(folder, name))) for name in ("small", "large"))
        few, many = (fill(server.database, *size) for server, size in zip((small, large), SIZES, strict=True))
        # Both sides give pages of one length, so that the size of the store is all that differs.
        limits = [max(1, min(20, len(by_scan(few[what], filters)))) for what, filters in calls]
        asked = [(what, filters | {"limit": limit}) for (what, filters), limit in zip(calls, limits, strict=True)]
        with small, large:
            clients, idle = [server.client("analyst") for server in (small, large)], []
            for (what, filters), (_, params) in zip(calls, asked, strict=True):
                pairs = [[call(client, what, params) for client in clients] for _ in range(REPEATS)]
                theirs, ours = (median(pair[side][0] for pair in pairs) for side in (0, 1))
                expected = [by_scan(rows[what], filters)[: params["limit"]] for rows in (few, many)]
                agree = [ids for _, ids in pairs[-1]] == expected
                answers = f"{len(expected[1])} items, {'as' if agree else 'unlike'} a scan's"
                idle.append(theirs)
                yield Comparison(f"{what} {filters or ''}", "100 of each", ours, theirs, 1 / 3, answers, agree)
            with analysing(large.client("analyst")) as thread:
                rounds = [[call(clients[1], *one)[0] for one in asked] for _ in range(REPEATS)]
                busy, times = thread.is_alive(), np.median(rounds, axis=0)
            worst = int(np.argmax(times / idle))
            work = f"The call that slows most while analyses run: {calls[worst][0]} {calls[worst][1] or ''}"
            answers = "analyses ran throughout" if busy else "the analyses ended early"
            yield Comparison(work, "100 of each, idle", times[worst], idle[worst], 1 / 3, answers, busy)
