"""Steps that add another table's columns. Each notes the rows that it matched, lost and multiplied."""

from pydantic import Field

from yieldminer_workers.tables.shaping import join, join_parts, join_time
from yieldminer_workers.tables.table import Schema, Table, find_column
from yieldminer_workers.workflow.node import ColumnName, Settings, node


class JoinSettings(Settings):
    unmatched: join.Unmatched = "keep"
    """What happens to a row that has no match."""
    multiply: bool = False
    """Lets a row with several matches become several rows. Otherwise that is refused."""


class KeyJoinSettings(JoinSettings):
    on: list[ColumnName] = Field(min_length=1)
    """The columns that hold the key."""
    other_on: list[ColumnName] = []
    """The other table's key columns, if their names differ."""
    prefix: str = ""
    """Goes before the other table's names. Without one, a name that both tables use gets 'other'."""


def _keyed(table: Schema, other: Schema, settings: KeyJoinSettings) -> Schema:
    keys = [find_column(name, other) for name in settings.other_on or settings.on]
    return join.joined_schema(table, other, keys, settings.prefix)


@node("Join by key", "Join", schema=_keyed)
def join_by_key(table: Table, other: Table, settings: KeyJoinSettings) -> Table:
    """Adds the columns of the other table's row with the same id. A missing id matches nothing."""
    keys = settings.on, settings.other_on or settings.on
    return join.join(table, other, *keys, **settings.model_dump(exclude={"on", "other_on"}))


class PartsJoinSettings(JoinSettings):
    on: list[ColumnName] = Field(min_length=1)
    """The columns that each name a part, such as front_id and rear_id. With a position, the parent's own id."""
    parts_on: ColumnName
    """The column of the parts that holds those ids."""
    position: ColumnName | None = None
    """If each part names its parent: the column that says where it sits, such as front or rear."""


@node("Join parts", "Join", name="join_parts")
def join_parent_and_parts(table: Table, parts: Table, settings: PartsJoinSettings) -> Table:
    """Adds the columns of each part of an assembly, or of a unit's material batch, under the part's name."""
    return join_parts.join_parts(table, parts, **settings.model_dump())


class TimeJoinSettings(JoinSettings):
    time: ColumnName
    """When a unit was in process."""
    tolerance: float = Field(ge=0, allow_inf_nan=False)
    """How far from that time a reading may be: in minutes, or in the columns' own unit if they hold numbers."""
    other_time: ColumnName | None = None
    """When a reading was taken, if that column's name differs."""
    until: ColumnName | None = None
    """When the unit left. A unit then gets the mean of the readings in between, if there are any."""
    direction: join_time.Direction = "backward"
    """Where to look for a reading. Backward never uses one taken after the unit's time."""
    on: list[ColumnName] = []
    """Columns that must match too, such as the room."""
    other_on: list[ColumnName] = []
    """Those columns in the other table, if their names differ."""
    prefix: str = ""
    """Goes before the other table's names."""


def _timed(table: Schema, other: Schema, settings: TimeJoinSettings) -> Schema:
    keys = [*(settings.other_on or settings.on), settings.other_time or settings.time]
    return join.joined_schema(table, other, [find_column(name, other) for name in keys], settings.prefix)


@node("Join by time", "Join", schema=_timed)
def join_by_time(table: Table, other: Table, settings: TimeJoinSettings) -> Table:
    """Adds readings that have a time but no unit, such as a workshop's humidity, to the units then in process."""
    other_time = settings.other_time or settings.time
    timing = join_time.Timing(settings.time, other_time, settings.tolerance, settings.direction, settings.until)
    rest = settings.model_dump(include={"unmatched", "multiply", "prefix"})
    return join_time.join_by_time(table, other, timing, settings.on, settings.other_on or settings.on, **rest)
