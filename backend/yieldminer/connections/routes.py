"""Registering connections."""

import logging
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field
from sqlalchemy import select

from yieldminer.accounts.access import Admin, Viewer
from yieldminer.accounts.models import User
from yieldminer.connections.models import Connection, Kind
from yieldminer.connections.service import checked, without_secrets
from yieldminer.server.errors import found
from yieldminer.server.schemas import Body, Id, Name, Page, Paging, Reply
from yieldminer.server.services import Reading, Shared

router = APIRouter(prefix="/connections")
log = logging.getLogger(__name__)

_Location = Annotated[str, Field(min_length=1, max_length=2_000)]


class NewConnection(Body):
    name: Name
    kind: Kind
    location: _Location
    """A folder's full path on the server, a database's SQLAlchemy URL, or hdfs://user@namenode:8020/folder?web=9870."""
    writable: bool = False


class ConnectionChange(Body):
    location: _Location | None = None
    writable: bool | None = None


class ConnectionReply(Reply):
    id: int
    created: datetime
    name: str
    kind: Kind
    writable: bool
    location: str | None
    """For admins only, and without a URL's user, password and options."""


@router.get("")
def list_connections(user: Viewer, session: Reading, paging: Paging) -> Page[ConnectionReply]:
    return paging.of(session, select(Connection).order_by(Connection.name), lambda row: _shown(row, user))


@router.post("", status_code=201)
def add_connection(given: NewConnection, admin: Admin, services: Shared) -> ConnectionReply:
    """Every analyst's workflows can then read all that it holds."""
    checked(services.config, given.kind, given.location)
    with services.database.writing() as session:
        if session.scalar(select(Connection).filter_by(name=given.name)):
            raise HTTPException(409, f"There is already a connection '{given.name}'.")
        session.add(connection := Connection(**given.model_dump()))
    log.info("connection added", extra={"connection": connection.name, "by": admin.name})
    return _shown(connection, admin)


@router.patch("/{id}")
def change_connection(id: Id, given: ConnectionChange, admin: Admin, services: Shared) -> ConnectionReply:
    with services.database.writing() as session:
        connection = found(session, Connection, id)
        if given.location is not None:
            checked(services.config, connection.kind, given.location)
            connection.location = given.location
        if given.writable is not None:
            connection.writable = given.writable
    log.info("connection changed", extra={"connection": connection.name, "by": admin.name})
    return _shown(connection, admin)


@router.delete("/{id}", status_code=204)
def remove_connection(id: Id, admin: Admin, services: Shared) -> None:
    """Nodes that have not yet started can no longer reach it."""
    with services.database.writing() as session:
        session.delete(connection := found(session, Connection, id))
    log.info("connection removed", extra={"connection": connection.name, "by": admin.name})


def _shown(connection: Connection, user: User) -> ConnectionReply:
    location = without_secrets(connection) if user.role == "admin" else None
    return ConnectionReply.model_validate(connection).model_copy(update={"location": location})
