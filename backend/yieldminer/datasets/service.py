"""Changing and deleting datasets."""

import shutil
from contextlib import suppress

from fastapi import HTTPException
from sqlalchemy import func, select

from yieldminer.accounts.access import check_owner
from yieldminer.accounts.models import User
from yieldminer.datasets.exploring import prepared_table
from yieldminer.datasets.models import Dataset
from yieldminer.datasets.roles import Roles
from yieldminer.datasets.schemas import DatasetChange
from yieldminer.datasets.tables import TooLarge, forget
from yieldminer.runs.models import ACTIVE, Run
from yieldminer.server.errors import found
from yieldminer.server.services import Services
from yieldminer_workers.execution.uploads import remove_upload


def change(services: Services, user: User, number: int, asked: DatasetChange) -> Dataset:
    """Saves settings only if the file can be read with them. Those of a file too large to try are left to its runs."""
    with services.database.reading() as session:
        trial = found(session, Dataset, number)
    check_owner(user, trial.owner_id)
    if asked.reading is not None:
        trial.reading = asked.reading.model_dump(exclude_defaults=True)
    if asked.roles is not None:
        trial.roles = asked.roles.model_dump(exclude_defaults=True)
    with services.interactive, suppress(TooLarge):
        # Roles taken over from the last version may not fit this one, which must not bar reading it.
        if asked.reading or asked.roles:
            prepared_table(services, trial, asked.roles or Roles())
    with services.database.writing() as session:
        dataset = found(session, Dataset, number, lock=True)
        for part in asked.model_dump(exclude_none=True, exclude={"line"}):
            setattr(dataset, part, getattr(trial, part))
        if asked.line and asked.line != dataset.line:
            last = session.scalar(select(func.max(Dataset.version)).filter_by(line=asked.line, name=dataset.name))
            dataset.line, dataset.version = asked.line, (last or 0) + 1
    return dataset


def delete(services: Services, user: User, number: int) -> None:
    """The row goes first, so that no dataset is ever without its file."""
    with services.database.writing() as session:
        dataset = found(session, Dataset, number, lock=True)
        check_owner(user, dataset.owner_id)
        for run, resources in session.execute(select(Run.id, Run.resources).where(Run.state.in_(ACTIVE))).all():
            if any(resource.get("dataset") == number for resource in resources.values()):
                raise HTTPException(409, f"Run {run} still needs this dataset. Wait for it, or cancel it.")
        session.delete(dataset)
    forget(path := dataset.path(services.config))
    shutil.rmtree(path.parent, ignore_errors=True)
    # If the store is away, cleaning removes its copy later.
    with suppress(OSError):
        remove_upload(services.store, path.parent.name)
