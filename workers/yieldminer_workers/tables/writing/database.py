"""Writes rows to a database table, in one transaction."""

from contextlib import suppress
from typing import Any, Literal

import polars as pl
import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from yieldminer_algorithms.errors import InputError, listing

Mode = Literal["append", "create", "replace"]

_CELLS_PER_INSERT = 200_000


def write_rows(frame: pl.DataFrame, address: str, name: str, mode: Mode, schema: str | None = None) -> None:
    url = _parsed(address)
    columns = [sql.Column(s.name, _sql_type(s.dtype), key=f"c{place}") for place, s in enumerate(frame)]
    table = sql.Table(name, sql.MetaData(), *columns, schema=schema)
    try:
        engine = sql.create_engine(url, poolclass=sql.NullPool)
        _fill(engine, table, frame, mode)
    except ImportError as error:
        raise InputError(f"The driver for this database is not installed: pip install {error.name}.") from None
    except (SQLAlchemyError, OverflowError) as error:
        reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        for secret in filter(None, [url.password, *(v for values in url.normalized_query.values() for v in values)]):
            reason = reason.replace(secret, "***")
        # Not chained: the driver's own error may quote the address.
        raise InputError(f"Nothing was written to the table '{name}': {reason.rstrip('.')}.") from None


def _parsed(address: str) -> sql.URL:
    with suppress(SQLAlchemyError, ValueError):
        if "@" not in ((url := sql.make_url(address)).host or ""):
            return url
    raise InputError("The destination is not a database URL such as sqlite:///plant.db. Write @ in a password as %40.")


def _fill(engine: sql.Engine, table: sql.Table, frame: pl.DataFrame, mode: Mode) -> None:
    inspector = sql.inspect(engine)
    if existed := inspector.has_table(table.name, table.schema):
        if mode == "create":
            raise InputError(f"The table '{table.name}' exists already. Set mode to append or replace, or rename it.")
        present = {column["name"].casefold() for column in inspector.get_columns(table.name, table.schema)}
        if absent := [name for name in frame.columns if name.casefold() not in present]:
            raise InputError(f"The table '{table.name}' has no column for {listing(absent)}. Write to a new table.")
    else:
        table.create(engine)
    keys = table.columns.keys()
    try:
        with engine.begin() as connection:
            # Rows are deleted, and the table kept: not every database can undo dropping one.
            if mode == "replace":
                connection.execute(table.delete())
            for part in frame.iter_slices(max(1, _CELLS_PER_INSERT // len(keys))):
                connection.execute(table.insert(), [dict(zip(keys, row, strict=True)) for row in part.iter_rows()])
    except BaseException:
        if not existed:
            table.drop(engine)
        raise


def _sql_type(dtype: pl.DataType) -> sql.types.TypeEngine[Any]:
    if dtype.is_numeric():
        return sql.BigInteger() if dtype.is_integer() else sql.Double()
    return sql.DateTime() if dtype == pl.Datetime else sql.Boolean() if dtype == pl.Boolean else sql.Text()
