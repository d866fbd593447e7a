"""Joins readings that belong to a moment and not to a unit, such as a workshop's humidity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.data import gathered, held_width, rows_of
from yieldminer_workers.tables.shaping.join import Unmatched, attach, keys_of, paired
from yieldminer_workers.tables.shaping.keys import number_as_text
from yieldminer_workers.tables.table import Table

Direction = Literal["backward", "nearest", "forward"]


@dataclass(frozen=True)
class Timing:
    time: str
    other_time: str
    tolerance: float
    """Minutes, or the columns' own unit if they hold numbers."""
    direction: Direction = "backward"
    until: str | None = None


def join_by_time(
    table: Table,
    other: Table,
    timing: Timing,
    on: Sequence[str] = (),
    other_on: Sequence[str] = (),
    *,
    unmatched: Unmatched = "keep",
    multiply: bool = False,
    prefix: str = "",
) -> Table:
    """Each row gets the one reading closest to its time or, with `until`, the mean of those in its span."""
    time, other_time = table.need(timing.time), other.need(timing.other_time)
    on, other_on = [table.need(name) for name in on], [other.need(name) for name in other_on]
    kind = table.columns[time].type
    our_keys, their_keys, notes = keys_of(table, other, on, other_on) if on or other_on else ("", "", [])
    ours = _clock(table, time, kind).to_frame("at").with_columns(key=pl.lit(our_keys))
    theirs = _clock(other, other_time, kind).to_frame("at").with_columns(key=pl.lit(their_keys))
    ordered = theirs.with_row_index("row").drop_nulls().sort("key", "at", "row").with_row_index("place")
    closest = _places(ours, ordered, timing.direction, timing.tolerance * (60e6 if kind == "time" else 1))
    without = [*other_on, other_time]
    if timing.until is None:
        # Readings that share a moment are a key that repeats.
        spelled = pl.concat_str("key", pl.lit(number_as_text(other.data[other_time])), separator="\x1f")
        moments = theirs.select(spelled.str.strip_prefix("\x1f")).to_series()
        width = held_width(table.data) + held_width(other.data)
        pairs = paired(moments.gather(ordered["row"].gather(closest)), moments, without, width, multiply=multiply)
    else:
        ends = ours.with_columns(at=_clock(table, table.need(timing.until), kind))
        if len(wrong := (ends["at"] < ours["at"]).arg_true()):
            raise InputError(f"'{timing.until}' is before '{time}' in row {wrong[0] + 1:,}. Correct or filter it.")
        first, last = _places(ours, ordered, "forward"), _places(ends, ordered, "backward")
        spanned = (first <= last).fill_null(False)
        spans = pl.DataFrame({"first": first.zip_with(spanned, closest), "last": last.zip_with(spanned, closest)})
        distinct = spans.drop_nulls().unique(maintain_order=True)
        readings = gathered(rows_of(other.data, ordered["row"]))
        other = other.changed(pl.DataFrame([_over(series, *distinct.get_columns()) for series in readings]))
        pairs = spans.with_row_index("ours").join(
            distinct.with_row_index("theirs"), spans.columns, "left", maintain_order="left"
        )
        notes.append(f"Readings from '{time}' until '{timing.until}' are averaged for {spanned.sum():,} rows.")
    if not pairs["theirs"].count():
        raise InputError(
            f"No row has a reading within the tolerance: '{time}' starts at {table.data[time].min()!s}. "
            "Check that both tables cover the same days on the same clock, or raise the tolerance."
        )
    return attach(table, other, pairs, f"by the time '{time}'", without, prefix, unmatched, notes)


def _clock(table: Table, name: str, kind: str) -> pl.Series:
    if table.columns[name].type != kind or kind not in ("time", "number"):
        raise InputError(f"'{name}' cannot be joined by time: the columns must all hold dates, or all numbers.")
    series = table.data[name]
    return (series.dt.epoch("us") if kind == "time" else series).cast(pl.Float64)


def _places(moments: pl.DataFrame, ordered: pl.DataFrame, direction: Direction, most: float | None = None) -> pl.Series:
    """For each moment, the place in `ordered` of the closest reading with its key."""
    known = moments.with_row_index("ours").drop_nulls().sort("key", "at")
    found = known.join_asof(ordered, on="at", by="key", strategy=direction, tolerance=most, check_sortedness=False)
    return pl.Series(dtype=pl.UInt32).clear(moments.height).scatter(found["ours"], found["place"])


def _over(series: pl.Series, first: pl.Series, last: pl.Series) -> pl.Series:
    """A number's mean over each span of places; of anything else, the first value."""
    if not series.dtype.is_numeric():
        return series.gather(first)
    # Running sums are taken around the mean, or a long history would cost the last digits.
    centre = (values := series.cast(pl.Float64)).mean() or 0.0
    sums, counts = (
        pl.concat([pl.Series([0.0]), part.cast(pl.Float64).fill_null(0).cum_sum()])
        for part in (values - centre, values.is_not_null())
    )
    total, count = (running.gather(last + 1) - running.gather(first) for running in (sums, counts))
    return (total / count + centre).fill_nan(None).alias(series.name)
