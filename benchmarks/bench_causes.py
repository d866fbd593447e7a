"""How many planted causes are found, and how many stated ones are false. No seed here was used in development."""

from collections import Counter
from pathlib import Path

from benchmarks import cause_peers
from benchmarks.harness import Row
from benchmarks.recall_plot import recall_svg
from tests.lines import scored, simulated
from yieldminer_algorithms.causes.investigation import find_causes
from yieldminer_algorithms.causes.search import Options, Search
from yieldminer_algorithms.simulation import KINDS, SIX

LINES = range(10_000, 10_040)
PEER_LINES = LINES[:5]
NULL_LINES = range(20_000, 20_200)
TARGETS = {0.4: 0, 0.6: 0.75, 0.8: 0, 1.0: 0.9}
PLOT = Path(__file__).parents[1] / "docs" / "recall.svg"


def header(*titles):
    return f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}"


def ours(seeds, **plan):
    """How often each kind is found, and how many stated causes are parts of a true one, or name an innocent column."""
    found, partial, innocent = Counter(), 0, 0
    for seed in seeds:
        line, dataset = simulated(seed=seed, **plan)
        kinds, others = scored(line, find_causes(dataset).causes)
        parts = sum(any(set(other.parameters) < set(true.parameters) for true in line.causes) for other in others)
        found, partial, innocent = found + Counter(kinds), partial + parts, innocent + len(others) - parts
    return found, partial, innocent


def six_causes(recall):
    yield header("Risk", *SIX, "Found", "Target", "Incomplete", "False")
    for risk, target in TARGETS.items():
        found, partial, innocent = ours(LINES, risk=risk)
        share = recall.setdefault("Yieldminer, exact rule", {})[risk] = found.total() / (len(SIX) * len(LINES))
        wrong = (partial + innocent) / (found.total() + partial + innocent)
        cells = [risk, *(found[kind] for kind in SIX), f"{share:.0%}", f"{target:.0%}" if target else ""]
        yield Row([*cells, partial, innocent], not target or (share >= target and wrong < 0.05))


def peers(recall):
    lists = {
        "t-test with FDR control": cause_peers.screening,
        "Random forest, top 20": cause_peers.forest,
        "LightGBM, top 20": cause_peers.lightgbm,
    }
    rules = {
        "pysubgroup, exact rule in top 20": lambda line, dataset: cause_peers.subgroups(line.table),
        "Yieldminer, same lines": lambda line, dataset: [set(c.parameters) for c in find_causes(dataset).causes],
    }
    found, named, guilty = Counter(), Counter(), Counter()
    for risk in TARGETS:
        for line, dataset in (simulated(seed=seed, risk=risk) for seed in PEER_LINES):
            truth = [set(cause.parameters) for cause in line.causes]
            for name, method in (lists | rules).items():
                answer = method(line.table) if name in lists else method(line, dataset)
                columns = answer if name in lists else set().union(*answer)
                found[name, risk] += sum(true <= columns if name in lists else true in answer for true in truth)
                named[name] += len(columns)
                guilty[name] += len(columns & set().union(*truth))
    planted = len(SIX) * len(PEER_LINES)
    yield header(f"Of {planted} causes", *(f"Risk {risk}" for risk in TARGETS), "Innocent among columns named")
    for name in lists | rules:
        yield Row([name, *(found[name, risk] for risk in TARGETS), f"{1 - guilty[name] / named[name]:.0%}"])
        if not name.startswith("Yieldminer"):
            recall[name] = {risk: found[name, risk] / planted for risk in TARGETS}


def other_kinds():
    yield header("Alone on the line, or changed line", "Found", "Incomplete", "False")
    seeds = LINES[:20]
    plans = {kind: {"causes": (kind,)} for kind in KINDS if kind not in SIX}
    plans["The six, with no lot column"] = {"without_lots": True, "uneven_lots": True}
    plans["The six, numeric target"] = {"numeric": True}
    for name, plan in plans.items():
        found, partial, innocent = ours(seeds, **plan)
        yield Row([name, f"{found.total()} of {len(seeds) * len(plan.get('causes', SIX))}", partial, innocent])


def no_cause():
    yield header(f"Of {len(NULL_LINES)} lines with no cause", "Name one", "Target")
    alarms = Counter()
    for seed in NULL_LINES:
        plan = {"uneven_lots": seed % 2 == 1, "drift_in_lots": seed // 2 % 2 == 1, "products": 1 + 2 * (seed // 4 % 2)}
        for without_lots in (False, True):
            drift = ("walk", "wave", "steps")[seed % 3]
            line, dataset = simulated(seed=seed, causes=(), drift=drift, without_lots=without_lots, **plan)
            alarms[without_lots] += bool(Search.of(dataset).run(Options()).established)
        alarms["screening"] += bool(cause_peers.screening(line.table))
    yield Row(["Yieldminer, with the lot column", alarms[False], "at most 16"], alarms[False] <= 16)
    yield Row(["Yieldminer, without it", alarms[True], "at most 16"], alarms[True] <= 16)
    yield Row(["t-test with FDR control", alarms["screening"], ""])


def run():
    recall = {}
    yield from six_causes(recall)
    yield from other_kinds()
    yield from no_cause()
    yield from peers(recall)
    PLOT.write_text(recall_svg(recall), "utf-8")
