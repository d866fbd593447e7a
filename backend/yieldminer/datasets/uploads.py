"""Keeps an uploaded file."""

import hashlib
import os
import re
import shutil
from typing import IO
from uuid import uuid4

from sqlalchemy import select

from yieldminer.accounts.models import User
from yieldminer.datasets.models import Dataset
from yieldminer.server.services import Services


def keep_upload(services: Services, user: User, stream: IO[bytes], filename: str, name: str, line: str) -> Dataset:
    """The file is on disk before its row exists. A new version starts with the settings of the last."""
    folder = services.config.uploads / uuid4().hex
    path = folder / (re.sub(r"[^A-Za-z0-9._-]+", "_", filename)[-100:].lstrip(".") or "upload")
    folder.mkdir(parents=True)
    try:
        with path.open("x+b") as file:
            shutil.copyfileobj(stream, file, 2**20)
            file.flush()
            os.fsync(file.fileno())
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        with services.database.writing() as session:
            last = session.scalar(
                select(Dataset).filter_by(line=line, name=name).order_by(Dataset.version.desc()).limit(1)
            )
            dataset = Dataset(owner_id=user.id, line=line, name=name, version=last.version + 1 if last else 1)
            dataset.file, dataset.size, dataset.digest = f"{folder.name}/{path.name}", path.stat().st_size, digest
            dataset.reading, dataset.roles = (last.reading, last.roles) if last else ({}, {})
            session.add(dataset)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return dataset
