"""Users and their credentials."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from yieldminer.server.database import Record

Role = Literal["viewer", "analyst", "expert", "admin"]
"""Each may do all that those before it may."""

TokenKind = Literal["api", "session", "link"]


class User(Record):
    """Never deleted, since reviews and runs name their authors."""

    __tablename__ = "users"

    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str | None]
    disabled: Mapped[bool] = mapped_column(default=False)

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Token(Record):
    """An API token, a browser's session, or a link that sets a password. Only the secret's digest is kept."""

    __tablename__ = "tokens"

    user_id: Mapped[int] = mapped_column(ForeignKey(User.id), index=True)
    kind: Mapped[str]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    expires: Mapped[datetime | None]
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
