"""Ids as they are compared: as text, whatever their type, and with stand-ins for a missing id as null."""

from collections.abc import Sequence

import polars as pl

from yieldminer_workers.tables.data import Data

_NO_ID = (
    r"(?i)^(?:[-?_.*#/\s]*|n/a|#n/a|na|nan|null|none|nil|tbd|dummy|missing|unknown|unrecorded|undefined|unassigned"
    r"|no[ _-]?(?:read|id|serial|scan|code|data)|\D*not[ _-]?(?:used|read|recorded|scanned|available|set))$"
)
_FILLER = r"^(?:0+|9+|-1|-9+)$"


def number_as_text(series: pl.Series) -> pl.Series:
    """Any column as text, in which 417.0 is '417'."""
    if series.dtype.is_float():
        whole = series.cast(pl.Int64, strict=False)
        return whole.cast(pl.String).zip_with(whole == series, series.fill_nan(None).cast(pl.String))
    return (series.cast(pl.Datetime("us")) if series.dtype in (pl.Date, pl.Datetime) else series).cast(pl.String)


def as_text(series: pl.Series) -> pl.Series:
    """417, 417.0 and ' 417' all give '417'. Blanks and words such as `unknown` give null."""
    text = number_as_text(series).str.strip_chars()
    return text if series.dtype.is_numeric() else _without(text, text.str.contains(_NO_ID))


def ids_of(series: pl.Series) -> pl.Series:
    """`as_text`, with null also for a value that is unlike the other ids and far more frequent than they are."""
    text = as_text(series)
    counts = text.drop_nulls().alias("id").value_counts()
    if counts.height < 20:
        return text
    wordy = ~counts["id"].str.contains(r"\d")
    odd = counts["id"].str.contains(_FILLER) | (wordy & (wordy.sum() <= counts.height / 10))
    fillers = counts.filter(odd & (counts["count"] > 4 * counts.select(pl.median("count")).item()))["id"]
    return _without(text, text.is_in(fillers.to_list()))


def key_of(data: Data, names: Sequence[str]) -> pl.Series:
    """One text per row for a key of one or more columns; null where any part is."""
    return _combined([ids_of(data[name]) for name in names])


def matching_keys(left: Sequence[pl.Series], right: Sequence[pl.Series]) -> tuple[pl.Series, pl.Series, bool]:
    """Both sides' keys in one spelling, and whether case or leading zeros had to be ignored to get there."""
    pairs = [_aligned(ids_of(ours), ids_of(theirs)) for ours, theirs in zip(left, right, strict=True)]
    lefts, rights, loosened = zip(*pairs, strict=True)
    return _combined(lefts), _combined(rights), any(loosened)


def shared(left: pl.Series, right: pl.Series) -> int:
    """How many different keys both sides have."""
    return int(left.drop_nulls().unique().is_in(right.drop_nulls().implode()).sum())


def repeats(key: pl.Series) -> int:
    """How many rows have the key of an earlier row."""
    known = key.drop_nulls()
    return len(known) - known.n_unique()


def _aligned(left: pl.Series, right: pl.Series) -> tuple[pl.Series, pl.Series, bool]:
    """A spreadsheet turns 00417 into 417. That is undone only if it makes no two ids of one table the same."""
    exact = shared(left, right)
    if exact == left.drop_nulls().n_unique():
        return left, right, False
    ours, theirs = (side.str.to_lowercase().str.replace(r"^0*(\d+?)(?:\.0+)?$", "${1}") for side in (left, right))
    distinct = ours.n_unique() == left.n_unique() and theirs.n_unique() == right.n_unique()
    if distinct and shared(ours, theirs) > exact:
        return ours, theirs, True
    return left, right, False


def _combined(parts: Sequence[pl.Series]) -> pl.Series:
    return pl.select(key=pl.concat_str([pl.lit(part) for part in parts], separator="\x1f")).to_series()


def spoken(key: str) -> str:
    """A key for a message."""
    return "'" + key.replace("\x1f", ", ") + "'"


def _without(text: pl.Series, unwanted: pl.Series) -> pl.Series:
    return text.set(unwanted.fill_null(False), None)
