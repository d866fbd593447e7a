"""A Spark standalone master with two workers of one core each, from the pyspark package, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import httpx2
import psutil

QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"""For JVMs that live a minute and only pass bytes on."""


@dataclass(frozen=True)
class Standalone:
    url: str
    web_port: int
    workers: list[psutil.Process]

    def state(self):
        return httpx2.get(f"http://127.0.0.1:{self.web_port}/json/", trust_env=False, timeout=60).json()

    def processes(self):
        """The executors' JVMs, and their Python workers."""
        return [process for worker in self.workers for process in worker.children(recursive=True)]

    def executors(self):
        return [process for worker in self.workers for process in worker.children() if process.name() == "java"]

    def settings(self, **options):
        """For `WorkerConfig`. `options` are Spark's properties."""
        quick = {f"spark.{role}.extraJavaOptions": QUICK_JVM for role in ("driver", "executor")}
        return {"spark_master": self.url, "spark_options": {"spark.executor.memory": "512m"} | quick | options}


def _kill(process):
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


def _wait_for_workers(standalone, log):
    deadline = time.monotonic() + 240
    while True:
        with suppress(httpx2.HTTPError, ValueError):
            if standalone.state()["aliveworkers"] == len(standalone.workers):
                return
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.3)


@contextmanager
def running_standalone(folder):
    """Sessions that start meanwhile, here or in a child process, listen on loopback too."""
    home = Path(find_spec("pyspark").origin).parent
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, web_port = one.getsockname()[1], other.getsockname()[1]
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable))
        log = stack.enter_context((folder / "log").open("wb"))
        environment = os.environ | {
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_DIRS": str(folder),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
            # Tasks import the tests' own functions.
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]),
        }

        def start(role, *arguments):
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role.lower()}.{role}", "-h", "127.0.0.1"]
            process = psutil.Popen(
                [*command, *map(str, arguments)], stdout=log, stderr=subprocess.STDOUT, env=environment
            )
            stack.callback(_kill, process)
            return process

        url = f"spark://127.0.0.1:{port}"
        start("Master", "--port", port, "--webui-port", web_port)
        sizes = "--cores", 1, "--memory", "2g", "--webui-port", 0
        workers = [start("Worker", *sizes, "--work-dir", folder / name, url) for name in ("one", "two")]
        _wait_for_workers(standalone := Standalone(url, web_port, workers), folder / "log")
        yield standalone
