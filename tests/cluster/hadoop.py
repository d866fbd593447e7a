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

_NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode"
_DATA_NODE = "org.apache.hadoop.hdfs.server.datanode.DataNode"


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
        """As Spark reads it."""
        return f"hdfs://127.0.0.1:{self.port}{path}"

    def location(self, path, user=None):
        """As the product takes it."""
        return f"hdfs://{f'{user}@' if user else ''}127.0.0.1:{self.port}{path}?web={self.web_port}"


def _class_path(folder):
    """Maven fetches the jars once, into its own repository in the user's home."""
    pom, listed = Path(__file__).with_name("pom.xml"), folder / "classpath"
    command = ["mvn", "-B", "-q", "-f", pom, "dependency:build-classpath", f"-Dmdep.outputFile={listed}"]
    subprocess.run(command, check=True, env=os.environ | {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"})
    return f"{folder}{os.pathsep}{listed.read_text()}"


def _configure(folder, hdfs):
    settings = {
        "fs.defaultFS": hdfs.native(""),
        "hadoop.tmp.dir": folder / "data",
        "dfs.namenode.http-address": f"127.0.0.1:{hdfs.web_port}",
        "dfs.datanode.hostname": "127.0.0.1",
        **{f"dfs.datanode.{name}": "127.0.0.1:0" for name in ("address", "ipc.address", "http.address")},
        "dfs.replication": 1,
        "dfs.namenode.edits.noeditlogchannelflush": "true",
    }
    properties = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items())
    (folder / "hdfs-site.xml").write_text(f"<configuration>{properties}</configuration>")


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
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m", f"-Djava.io.tmpdir={folder}"]
    java += ["-cp", _class_path(folder)]
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        hdfs = Hdfs(one.getsockname()[1], other.getsockname()[1])
    _configure(folder, hdfs)
    with ExitStack() as stack:
        log, processes = stack.enter_context((folder / "log").open("wb")), []
        subprocess.run([*java, _NAME_NODE, "-format"], check=True, stdout=log, stderr=log)
        for role in (_NAME_NODE, _DATA_NODE):
            processes.append(stack.enter_context(subprocess.Popen([*java, role], stdout=log, stderr=log)))
            stack.callback(processes[-1].kill)
        _wait_until_writable(hdfs, processes, folder / "log")
        yield hdfs
