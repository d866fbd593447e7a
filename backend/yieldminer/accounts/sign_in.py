"""Routes that start and end a browser's session."""

import logging
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from sqlalchemy import delete
from sqlalchemy.orm import Session

from yieldminer.accounts import passwords
from yieldminer.accounts.access import COOKIE, Viewer, check_origin
from yieldminer.accounts.models import Token, User
from yieldminer.accounts.schemas import LinkPassword, PasswordChange, SignIn, UserReply
from yieldminer.accounts.service import SESSION_LIFE, digest_of, issue, user_named, valid_token
from yieldminer.server.services import Services, Shared

router = APIRouter(dependencies=[Depends(check_origin)])
log = logging.getLogger(__name__)

_WRONG = "The name or the password is wrong."
_SPENT = "This link has been used, or has expired. Ask an admin for a new one."


@router.post("/session")
def sign_in(given: SignIn, request: Request, response: Response, services: Shared) -> UserReply:
    """Sets a session cookie for 12 hours. Answers 429 after five wrong passwords in 15 minutes."""
    user = _proven(request, services, given.name, given.password, 401)
    with services.database.writing() as session:
        return _start_session(session, _unchanged(session, user), request, response)


@router.get("/session")
def get_own_user(user: Viewer) -> UserReply:
    return UserReply.model_validate(user)


@router.delete("/session", status_code=204)
def sign_out(_: Viewer, request: Request, response: Response, services: Shared) -> None:
    with services.database.writing() as session:
        session.execute(delete(Token).filter_by(kind="session", digest=digest_of(request.cookies.get(COOKIE, ""))))
    response.delete_cookie(COOKIE, **_cookie_rules(request))


@router.post("/password")
def set_password_by_link(given: LinkPassword, request: Request, response: Response, services: Shared) -> UserReply:
    """Uses up a one-time link, and signs its user in."""
    with services.database.reading() as session:
        if (link := valid_token(session, "link", given.secret)) is None:
            raise HTTPException(403, _SPENT)
    password_hash = passwords.hashed(given.password)
    with services.database.writing() as session:
        if session.scalar(delete(Token).filter_by(id=link.id).returning(Token.id)) is None:
            raise HTTPException(403, _SPENT)
        passwords.set_password(session, user := session.get_one(User, link.user_id), password_hash)
        services.throttle.forgive(user.name, _address(request))
        return _start_session(session, user, request, response)


@router.put("/password")
def change_password(
    given: PasswordChange, user: Viewer, request: Request, response: Response, services: Shared
) -> UserReply:
    """Ends the user's other sessions."""
    user = _proven(request, services, user.name, given.current, 403)
    password_hash = passwords.hashed(given.password)
    with services.database.writing() as session:
        passwords.set_password(session, user := _unchanged(session, user), password_hash)
        return _start_session(session, user, request, response)


def _proven(request: Request, services: Services, name: str, password: str, refusal: int) -> User:
    services.throttle.admit(name, address := _address(request))
    with services.database.reading() as session:
        user = user_named(session, name)
    if not passwords.matches(user.password_hash if user else None, password) or user is None or user.disabled:
        # An unknown name is not logged: it may be a password in the wrong field.
        log.warning("sign-in refused", extra={"user": user and user.name, "address": address})
        raise HTTPException(refusal, _WRONG)
    services.throttle.forgive(name, address)
    return user


def _unchanged(session: Session, proven: User) -> User:
    """The password was checked outside this transaction, and may have been replaced since."""
    user = session.get_one(User, proven.id, with_for_update={"key_share": True})
    if user.password_hash != proven.password_hash:
        raise HTTPException(401, _WRONG)
    return user


def _start_session(session: Session, user: User, request: Request, response: Response) -> UserReply:
    _, secret = issue(session, user, "session", "browser", SESSION_LIFE)
    response.set_cookie(COOKIE, secret, max_age=int(SESSION_LIFE.total_seconds()), **_cookie_rules(request))
    log.info("signed in", extra={"user": user.name, "address": _address(request)})
    return UserReply.model_validate(user)


def _cookie_rules(request: Request) -> dict[str, Any]:
    # The origin tells of TLS where a proxy does not.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    return {"path": "/api", "httponly": True, "samesite": "strict", "secure": secure}


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
