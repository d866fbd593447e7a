"""Turns a connection's name into a location."""

from sqlalchemy.orm import Session

from yieldminer.server.schemas import Body, Name
from yieldminer_algorithms.errors import InputError


class Reference(Body):
    connection: Name
    path: str = ""
    """A file, folder or pattern inside a folder connection."""


def locate(session: Session, reference: Reference, *, writes: bool) -> str:
    raise InputError(f"There is no connection '{reference.connection}'.")
