"""Programs for tests, written in Python since it starts quickly."""

import json
import sys
from pathlib import Path
from textwrap import dedent

EXAMPLES = Path(__file__).parents[3] / "examples"

_START = """
import json, os, shutil, subprocess, sys, time
from pathlib import Path
request = json.loads(Path("request.json").read_text())
def say(**result):
    Path("result.json").write_text(json.dumps(result))
"""


def add_program(folder, name, code="say(summary='Done.')", **manifest):
    (home := folder / name).mkdir(parents=True, exist_ok=True)
    (home / "main.py").write_text(_START + dedent(code))
    basics = {
        "title": name,
        "command": [sys.executable, "-S", "{program}/main.py"],
        "output": "report",
        "format": "csv",
    }
    (home / "program.json").write_text(json.dumps(basics | manifest))
    return home


def reading_into(kind, **settings):
    return {
        "version": 1,
        "name": "Try",
        "inputs": {"dataset": {"type": "source"}},
        "nodes": [
            {"id": "read", "type": "read_table", "settings": {"source": {"input": "dataset"}}},
            {"id": "it", "type": kind, "settings": settings},
        ],
        "edges": [{"from": "read", "to": "it"}],
    }
