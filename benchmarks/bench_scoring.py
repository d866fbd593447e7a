"""Scoring one unit over REST, against a bare FastAPI route around the scikit-learn pipeline."""

import http.client
import json
import multiprocessing
import socket
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Comparison
from tests.backend.api.support import Real, finished, new_config, ok, upload
from tests.welds import ultrasonic_welds
from yieldminer_workers.live.files import loaded

REQUESTS = 2_000


def serve_pipeline(listener, model, by_name):
    """The same model as scikit-learn's steps. It has no sign-in, gives no reasons, and never changes."""
    import pandas as pd
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    terms, form = model.features.terms, model.form
    names = [model.parameters[term.parameter].name for term in terms]
    low, high, mean, spread = np.array([(t.low, t.high, t.mean, t.spread) for t in terms]).T
    clip = FunctionTransformer(np.clip, kw_args={"a_min": low, "a_max": high})
    pipeline = make_pipeline(SimpleImputer(), clip, StandardScaler(), LogisticRegression())
    rows = np.array([mean - spread, mean + spread])
    pipeline.fit(pd.DataFrame(rows, columns=names) if by_name else rows, [0, 1])
    pipeline[2].mean_, pipeline[2].scale_ = mean, spread
    pipeline[3].coef_, pipeline[3].intercept_ = np.array([form.weights]), np.array([form.intercept])
    app = FastAPI()

    class Unit(BaseModel):
        unit: dict[str, float]

    @app.post("/score")
    def score(asked: Unit):
        row = [[asked.unit[name] for name in names]]
        found = float(pipeline.decision_function(pd.DataFrame(row, columns=names) if by_name else np.array(row))[0])
        return {"score": found, "alarm": found > model.threshold}

    uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])


@contextmanager
def peer(model, by_name):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        process = multiprocessing.get_context("spawn").Process(target=serve_pipeline, args=(listener, model, by_name))
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()
            process.join()


def asking(port, path, headers):
    """Yields the seconds and the score of each unit that it is sent, over one connection."""
    with closing(http.client.HTTPConnection("127.0.0.1", int(port), timeout=120)) as connection:
        body = yield
        while True:
            start = time.perf_counter()
            connection.request("POST", path, body, {"Content-Type": "application/json", **headers})
            reply = connection.getresponse().read()
            body = yield time.perf_counter() - start, json.loads(reply)["score"]


def run():
    X, y = ultrasonic_welds(0)
    frame = pl.DataFrame(X, orient="row")
    bodies = [json.dumps({"unit": unit}).encode() for unit in frame.tail(REQUESTS).to_dicts()]
    with tempfile.TemporaryDirectory() as folder, Real(new_config(Path(folder, "home"))) as server:
        expert = server.client("expert")
        inputs = {"dataset": upload(expert, frame.with_columns(grade=np.where(y, "bad", "good"))), "target": "grade"}
        finished(expert, ok(expert.post("/api/runs", json={"template": "rare-events", "inputs": inputs}))["id"])
        ok(expert.post("/api/models/1/service", json={"version": 1}))
        model = loaded(expert.get("/api/models/1/file").content).scorer
        token = {"Authorization": expert.headers["Authorization"]}
        for by_name, given in ((True, "a data frame"), (False, "an array")):
            with peer(model, by_name) as port:
                sides = [asking(port, "/score", {}), asking(server.port, "/api/models/1/score", token)]
                for side in sides:
                    next(side)
                # In turns, so that both meet the same noise.
                taken = np.array([[side.send(body) for side in sides] for body in bodies[:100] + bodies])[100:]
            theirs, ours = np.percentile(taken[:, :, 0], 95, axis=0)
            apart = np.abs(taken[:, 0, 1] - taken[:, 1, 1]).max()
            yield Comparison(
                f"Scoring one weld of {frame.width} readings over REST, with sign-in and reasons, 95th percentile",
                f"bare FastAPI and scikit-learn, given {given}",
                ours,
                theirs,
                1,
                f"scores differ by at most {apart:.1g}",
                apart < 1e-9,
            )
