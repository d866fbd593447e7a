"""Who is asking, and whether they may. Every route but the public ones takes one of the four roles."""

from collections.abc import Callable
from typing import Annotated, get_args

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import select

from yieldminer.accounts.models import Role, Token, User
from yieldminer.accounts.service import digest_of
from yieldminer.server.services import Shared

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _at_least(role: Role) -> Callable[..., User]:
    def signed_in(services: Shared, bearer: _Bearer) -> User:
        with services.database.reading() as session:
            token = bearer and session.scalar(select(Token).filter_by(digest=digest_of(bearer.credentials)))
        if not token:
            raise HTTPException(401, "Sign in, or send a valid token.", {"WWW-Authenticate": "Bearer"})
        if get_args(Role).index(token.user.role) < get_args(Role).index(role):
            raise HTTPException(403, f"This needs the role {role}; yours is {token.user.role}.")
        return token.user

    return signed_in


Viewer = Annotated[User, Depends(_at_least("viewer"))]
Analyst = Annotated[User, Depends(_at_least("analyst"))]
Expert = Annotated[User, Depends(_at_least("expert"))]
Admin = Annotated[User, Depends(_at_least("admin"))]


def check_owner(user: User, owner_id: int) -> None:
    if user.id != owner_id and user.role != "admin":
        raise HTTPException(403, "Only its owner or an admin may do this.")
