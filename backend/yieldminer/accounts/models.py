"""Users and their credentials."""

from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from yieldminer.server.database import Record

Role = Literal["viewer", "analyst", "expert", "admin"]
"""Each may do all that those before it may."""


class User(Record):
    """Never deleted, since reviews and runs name their authors."""

    __tablename__ = "users"

    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]


class Token(Record):
    __tablename__ = "tokens"

    user_id: Mapped[int] = mapped_column(ForeignKey(User.id), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    user: Mapped[User] = relationship(lazy="joined")
