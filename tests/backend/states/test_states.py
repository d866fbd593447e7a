from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.backend.api.support import InProcess, finished, investigate, ok
from tests.backend.states.make_state import PASSWORD
from yieldminer.server.config import Config


@pytest.mark.parametrize("name", ["0.1.0"])
def test_a_state_folder_of_an_earlier_version_opens_whole(name, tmp_path):
    ZipFile(Path(__file__).with_name(f"{name}.zip")).extractall(tmp_path)
    with InProcess(Config(home=tmp_path, slots=1)) as server:
        client = server.client()
        ok(client.post("/api/session", json={"name": "fixture", "password": PASSWORD}))
        assert ok(client.get("/api/datasets/1"))["roles"]["target"] == "grade"
        assert client.get("/api/datasets/1/download").text.count("\n") == 1001
        nodes = [node["node"] for node in ok(client.get("/api/runs/1"))["nodes"] if node["state"] == "succeeded"]
        assert len(nodes) > 10
        for node in nodes:
            ok(client.get(f"/api/runs/1/nodes/{node}/view"))
        assert "One cause of scrap is established" in client.get("/api/runs/1/report").text
        (cause,) = ok(client.get("/api/findings?status=confirmed"))["items"]
        assert ok(client.get(f"/api/findings/{cause['id']}/reviews"))["items"][0]["comment"] == "A test review"
        assert "chart" in [part["type"] for part in ok(client.get(f"/api/findings/{cause['id']}/view"))["parts"]]
        assert ok(client.get("/api/checks/1/view"))["parts"]
        assert ok(client.get("/api/schedules/1"))["cron"] == "0 6 * * *"
        stored = ok(client.post("/api/runs", json={"workflow": 1, "inputs": {"dataset": 1}}))
        assert finished(client, stored["id"])["state"] == "succeeded"
        again = ok(client.get("/api/findings", params={"run": investigate(client, 1)["id"], "kind": "cause"}))
        assert [(item["id"], item["status"]) for item in again["items"]] == [(cause["id"], "confirmed")]
