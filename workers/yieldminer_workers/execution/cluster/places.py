"""A task's files and databases as this worker reaches them. Its passwords stay on this machine."""

import re
from dataclasses import replace
from os.path import realpath
from urllib.parse import unquote

from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.execution.messages import Failed, Task, Uploaded
from yieldminer_workers.execution.uploads import shared_uploads
from yieldminer_workers.files import HdfsPath
from yieldminer_workers.files.inside import location_inside
from yieldminer_workers.store import ArtifactStore

_PASSWORD = re.compile(r"(?i)://[^:/@]*:([^@]+)@|(?:password|pwd)=([^&;]+)")


def located(task: Task, config: WorkerConfig, store: ArtifactStore) -> dict[str, str]:
    """Leaves out connections that it lacks: the task then only wants them so as not to overwrite them."""
    locations = {}
    for name, place in task.places.items():
        if isinstance(place, Uploaded):
            copy = shared_uploads(store) / place.file
            locations[name] = copy.location() if isinstance(copy, HdfsPath) else str(copy)
        elif secret := config.connections.get(place.connection):
            root = address if "://" in (address := secret.get_secret_value()) else realpath(address)
            locations[name] = location_inside(place.connection, root, place.path, writes=place.writes)
    return locations


def masked(failure: Failed, config: WorkerConfig) -> Failed:
    """A driver's or a plug-in's error may quote an address."""
    message, trace = failure.message, failure.trace
    for address in (config.store or "", *(secret.get_secret_value() for secret in config.connections.values())):
        for password in map("".join, _PASSWORD.findall(address)):
            for spelling in (password, unquote(password)):
                message, trace = message.replace(spelling, "***"), trace.replace(spelling, "***")
    return replace(failure, message=message, trace=trace)
