import numpy as np
import polars as pl
import pytest

from tests.backend.api.support import finished, ok, upload
from tests.welds import spot_welds


@pytest.mark.parametrize(
    ("template", "inputs"), [("rare-events", {}), ("compare-classifiers", {"classifiers": ["qda"], "miss_cost": 3})]
)
def test_a_model_is_trained_over_rest(analyst, template, inputs):
    X, y = spot_welds(0)
    dataset = upload(analyst, pl.DataFrame(X).with_columns(grade=np.where(y, "bad", "good")))
    asked = {"template": template, "inputs": {"dataset": dataset, "target": "grade", "bad": "bad", **inputs}}
    run = ok(analyst.post("/api/runs", json=asked))["id"]
    assert finished(analyst, run)["state"] == "succeeded"
    assert "bad units, with" in analyst.get(f"/api/runs/{run}/report").text
