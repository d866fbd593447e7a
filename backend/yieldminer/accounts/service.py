"""Creating users and tokens."""

import hashlib
import secrets

from sqlalchemy.orm import Session

from yieldminer.accounts.models import Role, Token, User


def digest_of(secret: str) -> str:
    """Tokens are long and random, so a fast hash protects them."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_user(session: Session, name: str, role: Role) -> User:
    session.add(user := User(name=name, role=role))
    session.flush()
    return user


def create_token(session: Session, user: User) -> str:
    secret = f"ym_{secrets.token_urlsafe(32)}"
    session.add(Token(user_id=user.id, digest=digest_of(secret)))
    return secret
