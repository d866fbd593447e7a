"""Creating and changing users, and issuing their secrets."""

import hashlib
import secrets
from datetime import timedelta

from fastapi import HTTPException
from sqlalchemy import and_, bindparam, delete, or_, select
from sqlalchemy.orm import Session

from yieldminer.accounts.models import Role, Token, TokenKind, User
from yieldminer.server.database import now
from yieldminer_algorithms.errors import InputError

SESSION_LIFE, LINK_LIFE = timedelta(hours=12), timedelta(hours=48)

_IS_LIVE = or_(Token.expires.is_(None), Token.expires > bindparam("now"))
_IS_ENABLED = select(User.id).where(User.id == Token.user_id, ~User.disabled).correlate_except(User).exists()
IS_VALID = and_(Token.digest == bindparam("digest"), Token.kind == bindparam("kind"), _IS_LIVE, _IS_ENABLED)
"""Of a token. `proof` gives its parameters."""


def digest_of(secret: str) -> str:
    """Tokens are long and random, so a fast hash protects them."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def user_named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).filter_by(name=name))


def add_user(session: Session, name: str, role: Role) -> User:
    if not (0 < len(name) <= 200 and name.isprintable() and name == name.strip()):
        raise InputError("A user's name has 1 to 200 printable characters, and no space at either end.")
    session.add(user := User(name=name, role=role))
    session.flush()
    return user


def change_user(session: Session, user: User, role: Role | None, disabled: bool | None) -> None:
    # Locked, so that two admins cannot each remove the other.
    admins = session.scalars(select(User).filter_by(role="admin", disabled=False).order_by(User.id).with_for_update())
    has_token = select(Token.user_id).filter_by(kind="api").where(_IS_LIVE).params(now=now())
    able = {admin for admin in admins.all() if admin.has_password or session.scalar(has_token.filter_by(user=admin))}
    if able == {user} and (disabled or role not in (None, "admin")):
        raise HTTPException(409, f"'{user.name}' is the last admin who can sign in. Make another one first.")
    user.role = role or user.role
    if disabled is not None:
        user.disabled = disabled
    if disabled:
        session.execute(delete(Token).filter_by(user_id=user.id))


def issue(session: Session, user: User, kind: TokenKind, name: str, life: timedelta | None) -> tuple[Token, str]:
    """The stored token, and its secret, which cannot be had again."""
    if user.disabled:
        raise InputError(f"The user '{user.name}' is disabled.")
    session.execute(delete(Token).where(Token.kind != "api", Token.expires < now()))
    secret = f"ym_{secrets.token_urlsafe(32)}"
    expires = now() + life if life else None
    session.add(token := Token(user_id=user.id, kind=kind, name=name, digest=digest_of(secret), expires=expires))
    session.flush()
    return token, secret


def create_token(session: Session, user: User, name: str = "command line") -> str:
    return issue(session, user, "api", name, None)[1]


def valid_token(session: Session, kind: TokenKind, secret: str) -> Token | None:
    return session.scalar(select(Token).where(IS_VALID), proof(kind, secret))


def proof(kind: TokenKind, secret: str) -> dict[str, object]:
    return {"kind": kind, "digest": digest_of(secret), "now": now()}
