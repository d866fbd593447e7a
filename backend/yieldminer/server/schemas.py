"""Bases for what requests and replies hold, and paging."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

T = TypeVar("T")

MAX_ID = 2**31 - 1
Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Page(Reply, Generic[T]):
    items: list[T]
    next_offset: int | None
    """None on the last page. There is no total, since counting would take longer as the list grows."""


@dataclass(frozen=True)
class Window:
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0

    def of(self, session: Session, query: Select[Any], shown: Callable[[Any], T]) -> Page[T]:
        return self.across(session, [query], shown)

    def across(self, session: Session, queries: Iterable[Select[Any]], shown: Callable[[Any], T]) -> Page[T]:
        """A page of several lists that follow one another."""
        rows, to_skip = list[Any](), self.offset
        for query in queries:
            rows += session.scalars(query.limit(self.limit + 1 - len(rows)).offset(to_skip)).all()
            if len(rows) > self.limit:
                break
            if to_skip:
                to_skip -= session.scalar(select(func.count()).select_from(query.limit(to_skip).subquery())) or 0
        more = self.offset + self.limit if len(rows) > self.limit else None
        return Page(items=[shown(row) for row in rows[: self.limit]], next_offset=more)


Paging = Annotated[Window, Depends()]
