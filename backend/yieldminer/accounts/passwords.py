"""Passwords, and the one-time links that set them."""

import threading
from itertools import count

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from yieldminer.accounts.models import Token, User
from yieldminer.accounts.service import LINK_LIFE, add_user, issue, user_named

PAGE = "/set-password"
_AT_START = "printed at start"
_hasher = PasswordHasher()
# Each hash takes 64 MB, and strangers can ask for one.
_hashing = threading.Semaphore(2)


def hashed(password: str) -> str:
    with _hashing:
        return _hasher.hash(password)


def matches(stored: str | None, password: str) -> bool:
    if stored is None:
        hashed(password)  # Takes as long, so that timing does not tell which users exist.
        return False
    try:
        with _hashing:
            return _hasher.verify(stored, password)
    except VerificationError:
        return False


def set_password(session: Session, user: User, password_hash: str) -> None:
    """Ends the user's sessions and links. API tokens stay."""
    user.password_hash = password_hash
    session.execute(delete(Token).filter_by(user_id=user.id).where(Token.kind != "api"))
    if user.role == "admin":
        session.execute(delete(Token).filter_by(kind="link", name=_AT_START))


def new_link(session: Session, user: User, address: str, name: str = "sent by an admin") -> str:
    """Replaces the user's earlier link. Browsers send no fragment, so the secret reaches no proxy's log."""
    session.execute(delete(Token).filter_by(user_id=user.id, kind="link", name=name))
    return f"{address.rstrip('/')}{PAGE}#{issue(session, user, 'link', name, LINK_LIFE)[1]}"


def first_admin_link(session: Session, address: str) -> tuple[User, str] | None:
    """None once an admin has a password."""
    admins = session.scalars(select(User).filter_by(role="admin", disabled=False).order_by(User.id)).all()
    if any(admin.has_password for admin in admins):
        return None
    free = (name for number in count() if not user_named(session, name := f"admin{number or ''}"))
    admin = admins[0] if admins else add_user(session, next(free), "admin")
    return admin, new_link(session, admin, address, _AT_START)
