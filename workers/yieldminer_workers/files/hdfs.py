"""A location in HDFS: hdfs://[USER[:PASSWORD]@]NAMENODE[:PORT]/PATH[?web=PORT or URL].

Up to the option it is the address that Hadoop's own tools take. Yieldminer uses WebHDFS, whose address `web` gives.
"""

import getpass
import glob
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote, unquote
from uuid import uuid4

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.files.fence import fenced, unfenced

if TYPE_CHECKING:
    from yieldminer_workers.files.webhdfs import Client

_HOST = r"(?:[\w.-]+|\[[\da-f:]+\])"
_LOCATION = re.compile(
    rf"hdfs://(?:(?P<user>[^:@/]+)(?::(?P<password>[^@/]+))?@)?(?P<node>(?P<host>{_HOST})(?::\d{{1,5}})?)"
    rf"(?P<path>/[^:]*?)?(?:\?web=(?:(?P<port>\d{{1,5}})|(?P<web>https?://{_HOST}:\d{{1,5}})/?))?",
    re.IGNORECASE | re.ASCII,
)
_TOP = PurePosixPath("/")


class HdfsError(OSError):
    """HDFS does not answer, or cannot do what was asked. The message is fit for users."""


def is_hdfs(location: str) -> bool:
    return location[:7].lower() == "hdfs://"


@dataclass(frozen=True)
class Cluster:
    name_node: str
    web: str
    user: str | None
    password: str | None = field(repr=False)
    """For a gateway in front of WebHDFS."""

    @cached_property
    def client(self) -> "Client":
        from yieldminer_workers.files.webhdfs import Client

        # Hadoop's own choice of a user, so that its tools and this client have the same rights.
        return Client(self.web, self.user or os.environ.get("HADOOP_USER_NAME") or getpass.getuser(), self.password)


class Status(NamedTuple):
    kind: str
    st_size: int
    st_mtime: float
    st_ino: int
    st_mode: int


@dataclass(frozen=True)
class HdfsPath:
    """The part of `Path` that the product needs. Its text holds no secret."""

    cluster: Cluster
    path: PurePosixPath
    root: PurePosixPath = field(default=_TOP, compare=False)
    """A connection's folder. No path made from this one lies above it."""
    listed: Status | None = field(default=None, compare=False)
    """What its folder's listing said, which saves a request per file."""

    @classmethod
    def parse(cls, location: str) -> "HdfsPath":
        found = _LOCATION.fullmatch(location)
        if found is None or "?web=" in (path := found["path"] or "/") or not location.isprintable():
            # Not quoted, as it may hold a password.
            raise InputError(
                "An HDFS location looks like hdfs://user@namenode:8020/folder?web=9870, where web is the port or "
                "address of WebHDFS. Its path has no ':'. Write @ in a password as %40, and / as %2F."
            )
        web = found["web"] or f"http://{found['host']}:{found['port'] or 9870}"
        user, password = (text and unquote(text) for text in found.group("user", "password"))
        folder, inside = unfenced(path)
        top = cls(Cluster(found["node"].lower(), web.lower(), user, password), _TOP)
        return (top / (folder or "").lstrip("/")).as_root() / inside.lstrip("/")

    def location(self, *, secrets: bool = True) -> str:
        """What `parse` takes."""
        cluster = self.cluster
        login = ":".join(quote(text, safe="") for text in (cluster.user, cluster.password) if text and secrets)
        path = self.path if self.root == _TOP else fenced(str(self.root), self.inside)
        return f"hdfs://{login and f'{login}@'}{cluster.name_node}{path}?web={cluster.web}"

    @property
    def native(self) -> str:
        """As Hadoop names it, with no user or password."""
        return f"hdfs://{self.cluster.name_node}{self.path}"

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, names: str) -> "HdfsPath":
        if names.startswith("/") or ".." in names.split("/"):
            raise InputError("A path in HDFS may not go up with '..'.")
        return replace(self, path=self.path / names, listed=None)

    def as_root(self) -> "HdfsPath":
        return replace(self, root=self.path)

    @property
    def inside(self) -> str:
        """The path below the root."""
        return "/".join(self.path.relative_to(self.root).parts)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def stem(self) -> str:
        return self.path.stem

    @property
    def suffix(self) -> str:
        return self.path.suffix

    @property
    def parent(self) -> "HdfsPath":
        return self if self.path == self.root else replace(self, path=self.path.parent, listed=None)

    def relative_to(self, other: "HdfsPath") -> PurePosixPath:
        return self.path.relative_to(other.path)

    def stat(self) -> Status:
        return self.listed or self.cluster.client.status(str(self))

    def _kind(self) -> str | None:
        with suppress(FileNotFoundError):
            return self.stat().kind
        return None

    def exists(self) -> bool:
        return self._kind() is not None

    def is_file(self) -> bool:
        return self._kind() == "file"

    def is_dir(self) -> bool:
        return self._kind() == "directory"

    def iterdir(self) -> Iterator["HdfsPath"]:
        for name, status in self.cluster.client.listing(str(self)):
            yield replace(self, path=self.path / name, listed=status)

    def glob(self, pattern: str, *, hidden: bool = True) -> Iterator["HdfsPath"]:
        """Without `hidden`, wildcards pass over names that start with a dot, as a shell's do."""
        first, _, rest = pattern.partition("/")
        if not first:
            yield from [self] if self.exists() else []
        elif not glob.has_magic(first):
            yield from (self / first).glob(rest, hidden=hidden)
        elif self.is_dir():
            if first == "**":
                yield from self.glob(rest, hidden=hidden)
            for child in self.iterdir():
                if not fnmatchcase(child.name, first) or (child.name[0] == "." != first[0] and not hidden):
                    continue
                if first == "**" and child.is_dir():
                    yield from child.glob(pattern, hidden=hidden)
                elif not rest or child.is_dir():
                    yield from child.glob(rest, hidden=hidden)

    def rglob(self, pattern: str) -> Iterator["HdfsPath"]:
        return self.glob(f"**/{pattern}")

    def open(self, mode: Literal["rb"]) -> io.BufferedReader:
        return self.cluster.client.reader(self.stat())

    def read_bytes(self, **stretch: int) -> bytes:
        return self.cluster.client.content(str(self), **stretch)

    def mkdir(self, mode: int = 0o755, *, parents: Literal[True], exist_ok: Literal[True]) -> None:
        self.cluster.client.make_folder(str(self), mode)

    def touch(self) -> None:
        """Unlike `Path.touch`, it creates nothing."""
        self.cluster.client.set_time(str(self))

    def rename(self, target: "HdfsPath") -> "HdfsPath":
        """Raises FileExistsError if the target exists."""
        if not self.cluster.client.move(str(self), str(target)):
            raise FileExistsError(str(target)) if replace(self, listed=None).exists() else FileNotFoundError(str(self))
        return target

    def replace(self, target: "HdfsPath") -> None:
        self.cluster.client.move_over(str(self), str(target))

    def unlink(self) -> None:
        """A folder goes with all that it holds. What is not there is no error."""
        self.cluster.client.rm(str(self), recursive=True)

    def publish(self, content: IO[bytes], *, mode: int, overwrite: bool) -> None:
        """Uploads beside this path and renames, so that a reader sees all of the file or none. Folders are made."""
        draft = self.parent / f".{uuid4().hex}.part"
        try:
            content.seek(0)
            self.cluster.client.upload_to(str(draft), content, mode)
            (draft.replace if overwrite else draft.rename)(self)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
