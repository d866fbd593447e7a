"""fsspec's WebHDFS client, with what it lacks: time limits, atomic renaming, and a check of every reply."""

import errno
import io
import time
from contextlib import suppress
from typing import IO, Any

import requests
from fsspec.implementations.webhdfs import WebHDFS
from requests.auth import HTTPBasicAuth

from yieldminer_workers.files.hdfs import HdfsError, Status

TIMEOUTS = 10, 120
"""Seconds to connect, and of silence."""
_READ_AHEAD = 2**24


class _Session(requests.Session):
    """Left alone, fsspec waits for ever, and hands on a DataNode's error message as the file's content."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["timeout"] = TIMEOUTS
        try:
            reply = super().request(*arguments, **options)
        except requests.RequestException as error:
            raise HdfsError(
                f"HDFS at {self._address}, or one of its DataNodes, does not answer ({type(error).__name__}). "
                "Check the address of WebHDFS, and that HDFS is running."
            ) from None
        if not reply.ok:
            raise self._error(reply)
        return reply

    def _error(self, reply: requests.Response) -> OSError:
        kind, message = "", f"HTTP status {reply.status_code}"
        with suppress(ValueError, KeyError, TypeError):
            remote = reply.json()["RemoteException"]
            kind, message = remote["exception"], str(remote["message"]).partition("\n")[0][:200].rstrip(".")
        if kind == "FileNotFoundException":
            return FileNotFoundError(errno.ENOENT, "It is not in HDFS, or has been replaced meanwhile")
        if kind in ("AccessControlException", "SecurityException") or reply.status_code == 401:
            return PermissionError(errno.EACCES, "HDFS denies this user access")
        if "QuotaExceeded" in kind:
            return OSError(errno.EDQUOT, "The folder's quota in HDFS is used up")
        return HdfsError(f"HDFS at {self._address} refused: {message}.")


class Client(WebHDFS):  # type: ignore[misc]
    cachable = False

    def __init__(self, address: str, user: str, password: str | None) -> None:
        scheme, _, place = address.partition("://")
        host, _, port = place.rpartition(":")
        super().__init__(host, int(port), user=user, password=password, use_https=scheme == "https")
        self.session = _Session(address)
        self.session.auth = HTTPBasicAuth(user.encode(), password.encode()) if password else None

    def status(self, path: str) -> Status:
        return _status(self.info(path))

    def listing(self, path: str) -> list[tuple[str, Status]]:
        return [(entry["pathSuffix"], _status(entry)) for entry in self.ls(path, detail=True)]

    def content(self, path: str, **stretch: int) -> bytes:
        """All of it, or `length` bytes from `offset`."""
        return bytes(self._call("OPEN", path=path, **stretch).content)

    def reader(self, file: Status) -> io.BufferedReader:
        """By its inode, so that a file replaced between two requests is not read as half of each."""
        return io.BufferedReader(self.open(f"/.reserved/.inodes/{file.st_ino}", "rb", block_size=_READ_AHEAD), 2**16)

    def upload_to(self, path: str, content: IO[bytes], mode: int) -> None:
        """In one stream; fsspec's files make an empty file, then append each chunk."""
        data_node = self._call("CREATE", "put", path, redirect=False, permission=f"{mode:o}").headers["Location"]
        self.session.put(data_node, content, headers={"content-type": "application/octet-stream"})

    def make_folder(self, path: str, mode: int) -> None:
        self._call("MKDIRS", "put", path, permission=f"{mode:o}")

    def set_time(self, path: str) -> None:
        self._call("SETTIMES", "put", path, modificationtime=time.time_ns() // 10**6)

    def move(self, path: str, target: str) -> bool:
        return bool(self._call("RENAME", "put", path, destination=target).json()["boolean"])

    def move_over(self, path: str, target: str) -> None:
        self._call("RENAME", "put", path, destination=target, renameoptions="OVERWRITE")


def _status(entry: dict[str, Any]) -> Status:
    mode = int(entry["permission"], 8)
    return Status(entry["type"], entry["size"], entry["modificationTime"] / 1000, entry["fileId"], mode)
