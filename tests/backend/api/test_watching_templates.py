import pytest

from tests.backend.api.support import finished, ok, upload


@pytest.mark.parametrize(
    ("template", "inputs", "said"),
    [
        ("hypersphere", {}, "later units are unlike the earlier ones"),
        ("control-chart", {"target": "grade"}, "The scrap rate"),
        ("instability", {}, "over time"),
    ],
)
def test_a_template_that_watches_the_line_runs_and_leads_with_a_sentence(analyst, template, inputs, said):
    asked = {"template": template, "inputs": {"dataset": upload(analyst), **inputs}}
    run = finished(analyst, ok(analyst.post("/api/runs", json=asked))["id"])
    assert run["state"] == "succeeded", run["error"]
    assert said in ok(analyst.get(f"/api/runs/{run['id']}/view"))["parts"][0]["text"]
