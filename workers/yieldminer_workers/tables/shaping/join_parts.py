"""Joins parts to what they went into: a front and a rear panel to an assembly, or a material batch to units."""

from collections.abc import Sequence
from dataclasses import replace

from yieldminer_algorithms.errors import InputError, listing
from yieldminer_workers.tables.roles import words
from yieldminer_workers.tables.shaping.columns import only
from yieldminer_workers.tables.shaping.join import Unmatched, join
from yieldminer_workers.tables.shaping.keys import as_text
from yieldminer_workers.tables.table import Table

MAX_POSITIONS = 100

_ID_WORDS = {"id", "no", "nr", "number", "serial", "sn"}


def join_parts(
    table: Table,
    parts: Table,
    on: Sequence[str],
    parts_on: str,
    position: str | None,
    *,
    unmatched: Unmatched = "keep",
    multiply: bool = False,
) -> Table:
    """Either each column of `on` names one part, or each part names its parent and its `position` in it."""
    if position is None:
        joins = [(name, _part_name(name), parts) for name in map(table.need, on)]
    elif len(on) == 1:
        joins = [(on[0], place, side) for place, side in _by_position(parts, parts.need(position)).items()]
    else:
        raise InputError("With a position, 'on' is the one column that holds the parent's own id.")
    for name, prefix, side in joins:
        table = join(
            table, _as_history(side), [name], [parts_on], unmatched=unmatched, multiply=multiply, prefix=prefix
        )
    return table


def _part_name(column: str) -> str:
    return " ".join(word for word in words(column).split() if word not in _ID_WORDS) or column


def _by_position(parts: Table, position: str) -> dict[str, Table]:
    places = as_text(parts.data[position])
    if places.null_count() or places.is_empty():
        raise InputError(f"'{position}' must give every part's position. Filter out the parts that have none.")
    if len(known := places.unique().sort().to_list()) > MAX_POSITIONS:
        raise InputError(
            f"'{position}' has {len(known):,} positions ({listing(known, 3)}); the limit is {MAX_POSITIONS}. "
            "Aggregate the parts by their parent instead."
        )
    rest = only(parts, [name for name in parts.columns if name != position])
    return {place: rest.changed(rest.data.filter(places == place)) for place in known}


def _as_history(parts: Table) -> Table:
    """A part's own grade, lot and time are facts about it, and not those of the whole."""
    plain = {name: replace(c, role="parameter") for name, c in parts.columns.items() if c.role != "ignored"}
    return replace(parts.changed(None, plain), bad=())
