"""What the API takes and gives about users and tokens."""

from datetime import datetime
from typing import Annotated

from pydantic import AliasPath, Field

from yieldminer.accounts.models import Role
from yieldminer.server.schemas import Body, Name, Reply

_Secret = Annotated[str, Field(max_length=1_000)]
_NewPassword = Annotated[_Secret, Field(min_length=12)]


class SignIn(Body):
    name: Name
    password: _Secret


class LinkPassword(Body):
    secret: _Secret
    """What follows the # of a one-time link."""
    password: _NewPassword


class PasswordChange(Body):
    current: _Secret
    password: _NewPassword


class NewUser(Body):
    name: Name
    role: Role


class UserChange(Body):
    role: Role | None = None
    disabled: bool | None = None
    """Disabling also revokes the user's tokens, sessions and links."""


class UserReply(Reply):
    id: int
    created: datetime
    name: str
    role: Role
    disabled: bool
    has_password: bool


class Invitation(UserReply):
    link: str
    """Sets the user's password, once."""


class NewToken(Body):
    name: Name
    days: int | None = Field(None, ge=1, le=3_650)
    """By default it lasts until it is revoked."""


class TokenReply(Reply):
    id: int
    created: datetime
    name: str
    user: str = Field(validation_alias=AliasPath("user", "name"))
    expires: datetime | None


class IssuedToken(Reply):
    id: int
    token: str
    """Shown only now."""
