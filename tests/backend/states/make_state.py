"""Saves a state folder of this version for later ones to open: python -m tests.backend.states.make_state"""

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_LZMA, ZipFile

from tests.backend.api.support import InProcess, investigate, new_config, ok, upload
from yieldminer_algorithms.simulation import Plan, simulate

PASSWORD = "only for this fixture"


def fill(server):
    admin, expert = server.client("admin"), server.client("expert")
    link = ok(admin.post("/api/users", json={"name": "fixture", "role": "expert"}))["link"]
    ok(server.client().post("/api/password", json={"secret": link.partition("#")[2], "password": PASSWORD}))
    ok(
        admin.post(
            "/api/connections", json={"name": "mes", "kind": "database", "location": "postgresql://mes.invalid/plant"}
        )
    )
    dataset = upload(expert, simulate(Plan(1000, 12, causes=("threshold",), risk=2)).table, line="kiln")
    ok(expert.patch(f"/api/datasets/{dataset}", json={"roles": {"target": "grade", "bad": ["SCRAP"]}}))
    run = investigate(expert, dataset)
    (cause,) = ok(expert.get("/api/findings", params={"run": run["id"], "kind": "cause"}))["items"]
    ok(expert.post(f"/api/findings/{cause['id']}/reviews", json={"verdict": "confirmed", "comment": "A test review"}))
    action = ok(
        expert.post(f"/api/findings/{cause['id']}/actions", json={"text": "A test action", "date": "2026-01-14"})
    )
    ok(expert.post(f"/api/actions/{action['id']}/checks", json={}))
    ok(expert.post("/api/workflows/import", json=ok(expert.get("/api/templates/parameter-effects"))))
    ok(expert.post("/api/workflows/1/versions", json={"revision": 1}))
    submission = {"workflow": 1, "inputs": {"dataset": {"newest": "line.csv", "line": "kiln"}}}
    schedule = ok(
        expert.post(
            "/api/schedules", json={"name": "Daily", "cron": "0 6 * * *", "timezone": "UTC", "submission": submission}
        )
    )
    ok(expert.patch(f"/api/schedules/{schedule['id']}", json={"paused": True}))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        with InProcess(new_config(home := Path(folder))) as running:
            fill(running)
        # An existing file is some release's promise, and is never replaced.
        with ZipFile(Path(__file__).with_name(f"{version('yieldminer')}.zip"), "x", ZIP_LZMA) as archive:
            for file in sorted(path for path in home.rglob("*") if path.is_file()):
                archive.write(file, file.relative_to(home))
