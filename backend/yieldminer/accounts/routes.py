"""Users and API tokens."""

import logging
from datetime import timedelta

from fastapi import APIRouter, HTTPException, Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from yieldminer.accounts import service, sign_in
from yieldminer.accounts.access import Admin, Viewer, check_owner
from yieldminer.accounts.models import Token, User
from yieldminer.accounts.passwords import new_link
from yieldminer.accounts.schemas import Invitation, IssuedToken, NewToken, NewUser, TokenReply, UserChange, UserReply
from yieldminer.server.errors import found
from yieldminer.server.schemas import Id, Page, Paging
from yieldminer.server.services import Reading, Shared

router = APIRouter()
router.include_router(sign_in.router)
log = logging.getLogger(__name__)


@router.get("/users")
def list_users(_: Admin, session: Reading, paging: Paging) -> Page[UserReply]:
    """The newest first."""
    return paging.of(session, select(User).order_by(User.id.desc()), UserReply.model_validate)


@router.post("/users", status_code=201)
def add_user(given: NewUser, admin: Admin, request: Request, services: Shared) -> Invitation:
    with services.database.writing() as session:
        if service.user_named(session, given.name):
            raise HTTPException(409, f"There is already a user '{given.name}'.")
        return _invite(session, service.add_user(session, given.name, given.role), admin, request)


@router.patch("/users/{id}")
def change_user(id: Id, given: UserChange, admin: Admin, services: Shared) -> UserReply:
    """Takes effect at the user's next request. The last admin can be neither disabled nor given another role."""
    with services.database.writing() as session:
        service.change_user(session, user := found(session, User, id), given.role, given.disabled)
    log.info("user changed", extra={"user": user.name, "role": user.role, "disabled": user.disabled, "by": admin.name})
    return UserReply.model_validate(user)


@router.post("/users/{id}/link", status_code=201)
def renew_link(id: Id, admin: Admin, request: Request, services: Shared) -> Invitation:
    """For a forgotten password. The old one works until the link is used."""
    with services.database.writing() as session:
        return _invite(session, found(session, User, id), admin, request)


@router.get("/tokens")
def list_tokens(user: Viewer, session: Reading, paging: Paging) -> Page[TokenReply]:
    """One's own; for an admin, everyone's."""
    query = select(Token).filter_by(kind="api").order_by(Token.id.desc())
    query = query if user.role == "admin" else query.filter_by(user_id=user.id)
    return paging.of(session, query, TokenReply.model_validate)


@router.post("/tokens", status_code=201)
def create_token(given: NewToken, user: Viewer, services: Shared) -> IssuedToken:
    """A token acts with whatever role its user has at the time."""
    with services.database.writing() as session:
        token, secret = service.issue(session, user, "api", given.name, timedelta(given.days) if given.days else None)
    log.info("token created", extra={"token": token.id, "user": user.name})
    return IssuedToken(id=token.id, token=secret)


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(id: Id, user: Viewer, services: Shared) -> None:
    with services.database.writing() as session:
        token = found(session, Token, id)
        check_owner(user, token.user_id)
        session.delete(token)
    log.info("token revoked", extra={"token": id, "by": user.name})


def _invite(session: Session, user: User, admin: User, request: Request) -> Invitation:
    link = new_link(session, user, str(request.base_url))
    log.info("link created", extra={"user": user.name, "role": user.role, "by": admin.name})
    return Invitation(**dict(UserReply.model_validate(user)), link=link)
