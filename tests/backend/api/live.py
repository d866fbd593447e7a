"""Short ways to train a model, and a webhook's other end."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.backend.api.support import finished, ok, upload
from tests.live import production

_lines = count()


def run(client, template, frame, line, name="line.csv", **inputs):
    inputs["dataset"] = upload(client, frame, name, line=line)
    done = finished(client, ok(client.post("/api/runs", json={"template": template, "inputs": inputs}))["id"])
    assert done["state"] == "succeeded", done["error"]
    return done["id"]


def trained(expert, *seeds, template="rare-events"):
    """A model on a new line with a version per seed, of which the first is in service."""
    line = f"live-{next(_lines)}"
    runs = [run(expert, template, production(seed), line, target="grade") for seed in seeds]
    (model,) = ok(expert.get("/api/models", params={"line": line}))["items"]
    ok(expert.post(f"/api/models/{model['id']}/service", json={"version": 1, "comment": "Looks right."}))
    return model["id"], line, runs


def items(client, path, **params):
    return ok(client.get(path, params=params))["items"]


class Receiver(ThreadingHTTPServer):
    """Answers with these statuses in turn, and then 200. For None it trickles out headers that never end."""

    def __init__(self, *statuses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses, self.messages, self.paths, self.closing = list(statuses), [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/hook/s3cret"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        self.server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.send_response_only(status or 200)
        with suppress(OSError):
            while status is None and not self.server.closing.wait(0.05):
                self.send_header("Wait", "more")
                self.flush_headers()
            self.send_header("Location", "/elsewhere")
            self.end_headers()
