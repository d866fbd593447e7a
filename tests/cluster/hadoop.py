"""A real HDFS of the tests' own, on loopback: a NameNode and a DataNode from Apache's Maven artifacts."""

import getpass
import os
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests
from fsspec.implementations.webhdfs import WebHDFS

HDFS = Path(__file__).parents[2] / "infra/hdfs"


@dataclass(frozen=True)
class Hdfs:
    port: int
    web_port: int

    @property
    def files(self):
        """A client with every right, and none of the product's code."""
        return WebHDFS("127.0.0.1", self.web_port, user=getpass.getuser())

    def new_folder(self):
        self.files.mkdir(path := f"/tests/{secrets.token_hex(4)}")
        return path

    def native(self, path):
        """As Hadoop names it."""
        return f"hdfs://127.0.0.1:{self.port}{path}"

    def location(self, path, user=None):
        """As the product takes it."""
        return f"hdfs://{f'{user}@' if user else ''}127.0.0.1:{self.port}{path}?web={self.web_port}"


def java_environment(folder):
    """What infra/hdfs/hdfs needs. Maven fetches the jars once, into its own repository in the user's home."""
    quick = {"JAVA_TOOL_OPTIONS": f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir={folder}"}
    command = ["mvn", "-B", "-q", "-f", HDFS / "pom.xml", "dependency:build-classpath"]
    subprocess.run([*command, f"-Dmdep.outputFile={folder}/classpath"], check=True, env=os.environ | quick)
    return quick | {"CLASSPATH": (folder / "classpath").read_text()}


def _options(hdfs):
    settings = {
        "fs.defaultFS": hdfs.native(""),
        "dfs.namenode.http-address": f"127.0.0.1:{hdfs.web_port}",
        "dfs.datanode.hostname": "127.0.0.1",
        **{f"dfs.datanode.{name}": "127.0.0.1:0" for name in ("address", "ipc.address", "http.address")},
        "dfs.namenode.edits.noeditlogchannelflush": "true",
    }
    return [f"-D{name}={value}" for name, value in settings.items()]


def _wait_until_writable(hdfs, processes, log):
    deadline = time.monotonic() + 240
    while True:
        with suppress(requests.RequestException, RuntimeError):
            return hdfs.files.pipe_file("/ready", b"yes")
        assert time.monotonic() < deadline, log.read_text()
        assert all(process.poll() is None for process in processes), log.read_text()
        time.sleep(0.3)


@contextmanager
def running_hdfs(folder):
    environment = os.environ | java_environment(folder) | {"HDFS_DATA": str(folder)}
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        hdfs = Hdfs(one.getsockname()[1], other.getsockname()[1])
    with ExitStack() as stack:
        log, processes = stack.enter_context((folder / "log").open("wb")), []
        for role in ("namenode", "datanode"):
            command = [HDFS / "hdfs", role, *_options(hdfs)]
            processes.append(stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log, env=environment)))
            stack.callback(processes[-1].kill)
        _wait_until_writable(hdfs, processes, folder / "log")
        yield hdfs
