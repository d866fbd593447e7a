"""A whole cluster on loopback: Redis, a server and workers, each started by the command that an operator would use."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.backend.api.support import Real, ok, wait_for
from yieldminer.server.config import Config

_PATH = [str(Path(__file__).with_name("plugin")), *filter(None, [os.environ.get("PYTHONPATH")])]
PLUGIN = {"PYTHONPATH": os.pathsep.join(_PATH)}
"""The environment in which the steps in that folder are installed."""


class RealRedis:
    """Keeps nothing on disk, so it starts empty."""

    def __init__(self, folder):
        # An extra, which the default tests are collected without.
        import redis

        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._folder, self._password = folder, secrets.token_hex()
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"
        self.client, self._error = redis.from_url(self.url), redis.RedisError

    def start(self):
        options = {"bind": "127.0.0.1", "port": self._port, "requirepass": self._password, "save": "", "logfile": "log"}
        command = ["redis-server", *(str(part) for name, value in options.items() for part in (f"--{name}", value))]
        self.process = subprocess.Popen(command, cwd=self._folder)
        wait_for(self._answers)

    def _answers(self):
        with suppress(self._error):
            return self.client.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()


class RealWorker:
    def __init__(self, name, command, environment, log):
        self.name, self.log = name, log
        with log.open("a") as out:
            self.process = subprocess.Popen(command, stdout=out, stderr=out, env=environment)

    def signal_all(self, number):
        """It and its processes, as when its machine fails."""
        with suppress(psutil.NoSuchProcess):
            own = psutil.Process(self.process.pid)
            for process in [own, *own.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)

    def kill(self):
        if self.process.poll() is None:
            self.signal_all(signal.SIGKILL)
            self.process.wait()


class Cluster:
    def __init__(self, folder, redis, server, shared):
        self.folder, self.redis, self.server, self._shared = folder, redis, server, shared
        self.admin, self.workers = server.client("admin"), {}

    def start_worker(self, name, *tags, slots=1, connections=None, **settings):
        """`settings` are YIELDMINER_ variables, in lower case. It is given nothing of the server's database."""
        settings = {"home": self.folder / name, "connections": json.dumps(connections or {})} | settings
        environment = {key: value for key, value in os.environ.items() if not key.startswith("YIELDMINER_")}
        command = [sys.executable, "-m", "yieldminer", "worker", "--slots", str(slots), "--name", name]
        command += [f"--tag={tag}" for tag in tags]
        log = self.folder / f"{name}.log"
        self.workers[name] = RealWorker(name, command, environment | self._shared | _variables(settings), log)
        return self.workers[name]

    def join(self, name, *tags, **options):
        """Starts a worker, and waits until the server can use it."""
        worker = self.start_worker(name, *tags, **options)
        self.wait_until_joined(name)
        return worker

    def wait_until_joined(self, *names):
        def joined():
            for worker in map(self.workers.get, names):
                assert worker.process.poll() is None, worker.log.read_text()
            return set(names) <= {name for name, worker in self.present().items() if not worker["problem"]}

        wait_for(joined)

    def monitor(self):
        return ok(self.admin.get("/api/cluster"))

    def present(self):
        return {worker["name"]: worker for worker in self.monitor()["workers"] if not worker["left"]}

    def kill_workers(self):
        for worker in self.workers.values():
            worker.kill()


def _variables(settings):
    return {f"YIELDMINER_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def running_cluster(folder, database_url=None, *, environment=None, **settings):
    """With no workers yet. The server and every worker get `settings`, such as `store`, and `environment`.

    The steps in tests/cluster/plugin are installed everywhere.
    """
    with ExitStack() as stack:
        (redis := RealRedis(folder)).start()
        stack.callback(redis.kill)
        settings = {"broker_url": redis.url, "store": str(folder / "store")} | settings
        shared = PLUGIN | _variables(settings) | (environment or {})
        config = Config(home=folder / "home", database_url=database_url, store=settings["store"])
        cluster = Cluster(folder, redis, stack.enter_context(Real(config, shared)), shared)
        stack.callback(cluster.kill_workers)
        yield cluster
