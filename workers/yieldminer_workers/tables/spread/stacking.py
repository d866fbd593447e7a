"""Puts tables that lie in block files under one another."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from yieldminer_workers.tables.spread.files import Part
from yieldminer_workers.tables.spread.frame import Kind, Spread, check_held


def stacked_spreads(
    tables: Sequence[Spread | pl.DataFrame], stack: Callable[[list[pl.DataFrame]], pl.DataFrame]
) -> Spread | pl.DataFrame:
    """A column stays in its files unless a table holds it in memory, or its levels differ. Those go through `stack`."""
    if len(frames := [table for table in tables if isinstance(table, pl.DataFrame)]) == len(tables):
        return stack(frames)
    columns = list(dict.fromkeys(name for table in tables for name in table.columns))
    held = {name for table in tables for name in (table.held if isinstance(table, Spread) else table.columns)}
    spreads = [table for table in tables if isinstance(table, Spread)]
    found: dict[str, set[Kind | None]] = {}
    for spread in spreads:
        for name in spread.far:
            found.setdefault(name, set()).add(spread.kinds.get(name))
    held |= {name for name, kinds in found.items() if len(kinds) > 1 and kinds != {"whole", None}}
    starts = np.cumsum([0, *(table.height for table in tables)])
    check_held(len(held) * int(starts[-1]))
    frames = []
    parts: dict[tuple[tuple[str, int], ...], Part] = {}
    for table, start in zip(tables, starts, strict=False):
        if isinstance(table, pl.DataFrame):
            frames.append(table)
            continue
        near = table.only(name for name in table.columns if name in held).collect()
        # A frame with no column has no rows either.
        frames.append(near if near.width or not held else pl.Series(min(held)).clear(table.height).to_frame())
        for part in table.only(name for name in table.columns if name not in held).parts:
            alike = parts.get(key := tuple(part.places.items())) or Part((), part.places, np.full(starts[-1], -1))
            used = np.flatnonzero(part.rows >= 0)
            alike.rows[start + used] = part.rows[used] + sum(file.rows for file in alike.files)
            parts[key] = Part(alike.files + part.files, part.places, alike.rows)
    near = stack(frames) if held else pl.DataFrame()
    if len(held) == len(columns):
        return near
    # `stack` may have merged columns, as the reader does with a date and a time of day.
    kept = near.to_dict()
    columns = [name for name in columns if name in kept or name not in held]
    agreed = {name: kind for name, (kind, *others) in found.items() if kind and not others and name not in held}
    return Spread(spreads[0].shelf, columns, list(parts.values()), agreed, kept)
