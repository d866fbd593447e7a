"""Joins a connection's location and a user's path, which must not lead out of it."""

import os
from os.path import realpath
from pathlib import Path

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.files.fence import check_inside, fenced
from yieldminer_workers.files.hdfs import HdfsPath, is_hdfs


def location_inside(name: str, place: str, path: str, *, writes: bool) -> str:
    """`place` is a folder's full path, an HDFS location or a database's URL."""
    if not Path(place).is_absolute() and not is_hdfs(place):
        if path:
            raise InputError(f"The connection '{name}' is a database, so it takes no path.")
        return place
    if "\0" in path or Path(path).anchor or ".." in Path(path).parts:
        raise InputError(f"The path must lie inside the connection '{name}', with no '..' and no leading '/'.")
    if is_hdfs(place):
        # Spark would expand {../a,b} and unescape \.\.; the rest belongs to the location's own syntax.
        if not path.isprintable() or any(text in path for text in ("{", "}", "\\", ":", "?web=")):
            raise InputError("A path in HDFS may hold no braces, backslash or colon.")
        location, is_folder = (HdfsPath.parse(place).as_root() / path).location(), not Path(path).name
    else:
        check_inside(folder := realpath(place), target := Path(folder, path))
        location = realpath(target) if writes else fenced(folder, path)
        is_folder = os.path.isdir(target)  # noqa: PTH112 (Path.is_dir raises for a name that is too long.)
    if writes and is_folder:
        raise InputError(f"Give the path of a file to write inside the connection '{name}'.")
    return location
