"""A PostgreSQL server of the tests' own, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import NullPool, create_engine


def _programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "these tests need PostgreSQL's initdb and pg_ctl"
    return Path(found).resolve().parent


class Postgres:
    def __init__(self, address, restart):
        self._address, self._names, self.restart = address, {}, restart
        self._engine = create_engine(f"{address}/postgres", isolation_level="AUTOCOMMIT", poolclass=NullPool)

    def url_for(self, home):
        """Each state folder gets an empty database, and keeps it."""
        if home not in self._names:
            self._names[home] = f"state_{secrets.token_hex(8)}"
            self.execute(f"CREATE DATABASE {self._names[home]}")
        return f"{self._address}/{self._names[home]}"

    @contextmanager
    def dropping_new(self):
        """A database is hundreds of files, which are far quicker to delete before they have reached the disk."""
        earlier = set(self._names)
        yield
        for home in self._names.keys() - earlier:
            self.execute(f"DROP DATABASE {self._names.pop(home)} WITH (FORCE)")

    def execute(self, statement):
        with self._engine.connect() as connection:
            connection.exec_driver_sql(statement)


@contextmanager
def running_postgres():
    # PostgreSQL does not run as root, and another user cannot enter pytest's own temporary folders.
    user = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
    with TemporaryDirectory(prefix="yieldminer-postgres-") as folder, socket.socket() as probe:

        def call(program, *arguments):
            command = [_programs() / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        Path(folder, "password").write_text(password := secrets.token_hex())
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user["user"])
        call("initdb", "-U", "tests", "--pwfile=password", "--auth=scram-sha-256", "--locale=C.UTF-8", "--no-sync")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        call("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F -N 300")
        try:
            crash = partial(call, "pg_ctl", "restart", "-l", "log", "-m", "immediate")
            yield Postgres(f"postgresql+psycopg://tests:{password}@127.0.0.1:{port}", crash)
        finally:
            call("pg_ctl", "stop", "-m", "immediate")
