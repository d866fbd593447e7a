"""From an upload to a verdict that carries over, against a server in a process of its own."""

import json

from tests.backend.api.support import Real, new_config, ok


def followed(client, dataset):
    asked = {"template": "root-cause", "inputs": {"dataset": dataset, "target": "result", "bad": "fail"}}
    run = ok(client.post("/api/runs", json=asked))["id"]
    with client.stream("GET", f"/api/runs/{run}/events") as stream:
        events = [json.loads(line.removeprefix("data:")) for line in stream.iter_lines() if line.startswith("data:")]
    states = [event for event in events if "state" in event]
    assert states[-1]["state"] == "succeeded", states[-1]["error"]
    return run, states


def test_secom_is_uploaded_run_followed_reviewed_and_run_again(data, tmp_path):
    with Real(new_config(tmp_path / "home")) as server:
        analyst, expert = server.client("analyst"), server.client("expert")
        with (data / "secom/secom.csv.gz").open("rb") as file:
            dataset = ok(analyst.post("/api/datasets", files={"file": file}))["id"]
        first, states = followed(analyst, dataset)
        assert len({sum(node["state"] == "succeeded" for node in state["nodes"]) for state in states}) > 2

        def findings(run):
            return {one["id"]: one for one in ok(expert.get("/api/findings", params={"run": run}))["items"]}

        found = findings(first)
        rule = next(one for one in found.values() if one["rules"])
        leads = [one for one in found.values() if one["kind"] == "parameter" and one["text"] not in rule["parameters"]]
        for finding, verdict in ((rule, "confirmed"), (leads[0], "rejected"), (leads[1], "known")):
            ok(expert.post(f"/api/findings/{finding['id']}/reviews", json={"verdict": verdict, "comment": "Checked"}))

        second, _ = followed(analyst, dataset)
        again = findings(second)
        assert again.keys() == found.keys()
        assert [(one["id"], one["status"]) for one in again.values()][-3:] == [
            (rule["id"], "confirmed"),
            (leads[1]["id"], "known"),
            (leads[0]["id"], "rejected"),
        ]
        assert {one["datasets"] for one in again.values()} == {1}
        assert "Do the confirmed rules still hold?" in analyst.get(f"/api/runs/{second}/report").text

        ok(expert.post(f"/api/findings/{leads[2]['id']}/reviews", json={"verdict": "consequence", "comment": ""}))
        third, _ = followed(analyst, dataset)
        assert not any(leads[2]["text"] in one["parameters"] for one in findings(third).values())
        assert f"Set aside as consequence: {leads[2]['text']}." in analyst.get(f"/api/runs/{third}/report").text
