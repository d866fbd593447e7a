"""The whole command, start-up and report included, against a script of the fastest peers."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Comparison, output_of, timed
from yieldminer_algorithms.simulation import Plan, simulate

SHAPES = [(5_000, 2_000), (20_000, 200), (1_000, 5_000)]


def compare(folder, units, parameters):
    line, path = simulate(Plan(units, parameters, seed=9_000)), str(Path(folder, "line.csv"))
    line.table.write_csv(path)
    command = [sys.executable, "-m", "yieldminer", "analyze", path, "--target", "grade", "--json"]
    script = [sys.executable, str(Path(__file__).with_name("peer_script.py")), path]
    our_time, ours = timed(lambda: output_of([*command, "--report", f"{path}.html"]), repeats=3, budget=120)
    their_time, theirs = timed(lambda: output_of(script), repeats=2, budget=60)
    stated, top = [set(cause["parameters"]) for cause in json.loads(ours)["causes"]], set(json.loads(theirs))
    truth = [set(cause.parameters) for cause in line.causes]
    exact, listed = sum(cause in stated for cause in truth), sum(cause <= top for cause in truth)
    answers = f"{exact} of 6 causes among {len(stated)} stated; the script has {listed} within its top 20 columns"
    work = f"analyze, {units:,} x {parameters:,}"
    return Comparison(work, "Script", our_time, their_time, 2, answers, exact >= len(stated) - 1)


def run():
    with TemporaryDirectory() as folder:
        for shape in SHAPES:
            yield compare(folder, *shape)
