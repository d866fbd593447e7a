"""Copies every row from one of the application's databases to an empty one, of the same kind or the other."""

from sqlalchemy import JSON, Connection, Table, null, select, text

from yieldminer.server.database import Database, all_tables

_BATCH_ROWS = 500


def copy_rows(source: Database, target: Connection) -> None:
    """As they were at one moment, which on SQLite any transaction gives."""
    with source.engine.connect() as reader:
        if reader.dialect.name == "postgresql":
            reader.execution_options(isolation_level="REPEATABLE READ")
        for table in all_tables().sorted_tables:
            _copy_table(table, reader, target)
            if table.autoincrement_column is not None and (last := _last_id(table, reader)):
                _set_last_id(table, target, last)


def _copy_table(table: Table, reader: Connection, target: Connection) -> None:
    # SQL's NULL and JSON's null are both read as None.
    documents = [column for column in table.columns if isinstance(column.type, JSON) and column.nullable]
    query = select(table, *(column.is_(None) for column in documents)).order_by(*table.primary_key)
    names = table.columns.keys()
    for batch in reader.execute(query, execution_options={"yield_per": _BATCH_ROWS}).partitions(_BATCH_ROWS):
        rows = [
            dict(zip(names, row, strict=False))
            | {column.key: null() for column, absent in zip(documents, row[len(names) :], strict=True) if absent}
            for row in batch
        ]
        target.execute(table.insert(), rows)


def _last_id(table: Table, connection: Connection) -> int | None:
    """May be above the largest id, and is carried over so that a deleted row's id never names a new one."""
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    last: int | None = connection.scalar(text(query), {"name": table.name})
    return last


def _set_last_id(table: Table, connection: Connection, last: int) -> None:
    if connection.dialect.name == "sqlite":
        statements = [
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ]
    else:
        statements = ["SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"]
    for statement in statements:
        connection.execute(text(statement), {"name": table.name, "last": last})
