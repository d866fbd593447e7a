"""A location that must stay inside a folder.

It is still a plain path, with a mark after the folder that the file system ignores. The reader checks each file as it
finds it, so the server need not list a folder, and a link made after the run was accepted is caught too.
"""

from os.path import realpath
from pathlib import Path

from yieldminer_algorithms.errors import InputError

_MARK = "/./././"


def fenced(folder: str, inside: str) -> str:
    """`folder` has no links in it."""
    return f"{folder}{_MARK}{inside}"


def unfenced(location: str) -> tuple[str | None, str]:
    """The folder, if the location has one, and the rest."""
    folder, mark, inside = location.partition(_MARK)
    return (folder, inside) if mark else (None, location)


def check_inside(folder: str | None, path: Path) -> None:
    if folder is not None and not Path(realpath(path)).is_relative_to(folder):
        raise InputError("A link leads out of the connection's folder. Remove it, or choose a path that avoids it.")
