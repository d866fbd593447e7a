"""Settles each column's type from all of its values."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from yieldminer_algorithms.errors import listing
from yieldminer_workers.tables.reading.cells import GAPS, unit_in_name
from yieldminer_workers.tables.reading.numbers import Marks, Numbers, read_numbers
from yieldminer_workers.tables.reading.options import DateOrder, ReadOptions
from yieldminer_workers.tables.reading.times import (
    Readings,
    is_dated_name,
    read_clock,
    read_times,
    span,
    times_from_numbers,
)
from yieldminer_workers.tables.roles import words
from yieldminer_workers.tables.shaping import names as log_names
from yieldminer_workers.tables.shaping.keys import number_as_text
from yieldminer_workers.tables.table import Column, ColumnType, Table

_ID_NAME = re.compile(
    r"(?:^| )(?:id|uid|serial|sn|barcode|dmc|code|seriennummer)$|(?:serial|lot|batch|part|order) ?(?:id|no|nr|number)$"
)
_ID_END = re.compile(r"(?i)(?:id|serial|sn|code|dmc|no|nr|number|nummer)\W*$")
_DATE_HINT = re.compile(r"(?i)dat|time|zeit|day|at$|日期|时间")
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_NUMBER = Column("number")
_PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


def is_id_name(name: str) -> bool:
    return bool(_ID_END.search(name) and _ID_NAME.search(words(name)))


@dataclass
class Memory:
    """What earlier batches settled, so that later ones agree with them."""

    look_ahead: Callable[[str], DateOrder | None] = lambda name: None
    """Finds a column's date order in rows that are yet to come."""
    orders: dict[str, DateOrder] = field(default_factory=dict)
    spellings: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    texts: dict[str, ColumnType] = field(default_factory=dict)


class Typer:
    """Turns one batch of raw columns into a table."""

    def __init__(self, options: ReadOptions, marks: Marks, memory: Memory) -> None:
        self.options, self.marks, self.memory = options, marks, memory
        self.series: dict[str, pl.Series] = {}
        self.columns: dict[str, Column] = {}
        self.remarks: dict[str, list[str]] = defaultdict(list)
        """Notes with {} for the columns that each concerns."""
        self.strays: list[str] = []
        self.dates: dict[str, tuple[pl.Series, Readings]] = {}
        self.clocks: list[str] = []
        self.log_values: list[str] = []
        self.log_names: list[str] = []

    def table(self, frame: pl.DataFrame, units: Mapping[str, str], forced: Mapping[str, ColumnType]) -> Table:
        if 3 <= frame.width <= 40:
            self.log_values = log_names.named(log_names.VALUE, frame.columns)
            self.log_names = log_names.named(log_names.PARAMETER, frame.columns)
        for series in frame.get_columns():
            name = series.name
            self.series[name], column = self._column(series, forced.get(name))
            unit = column.type == "number" and (column.unit or units.get(name) or unit_in_name(name))
            self.columns[name] = replace(column, unit=unit) if unit else column
        self._settle_dates()
        self._join_clocks()
        notes = [note.replace("{}", listing(f"'{name}'" for name in names)) for note, names in self.remarks.items()]
        if self.strays:
            notes.append(f"Odd cells are read as missing in {listing(self.strays, 20)}.")
        return Table(pl.DataFrame(list(self.series.values())), self.columns, tuple(notes))

    def _column(self, series: pl.Series, forced: ColumnType | None) -> tuple[pl.Series, Column]:
        dtype = series.dtype
        # Thousands of columns take this way: a sum with a fraction shows that all are finite and not all whole.
        plain = not (forced or self.options.missing or _DATE_HINT.search(series.name))
        if plain and isinstance(dtype, pl.Float64) and series.sum() % 1 > 0:
            return series, _NUMBER
        if dtype.is_numeric():
            return self._native_numbers(series, forced)
        if dtype == pl.Datetime and forced in (None, "time"):
            return series, Column("time")
        raw = series.cast(pl.String)
        series, levels = self._cleaned(raw)
        if forced in ("category", "identifier"):
            return self._text(series, forced, levels)
        if not series.count():
            kind = forced or self.memory.texts.get(series.name, "number")
            return series.cast({"number": pl.Float64, "time": pl.Datetime("us")}.get(kind, pl.String)), Column(kind)
        if forced is None and series.name in self.memory.texts:
            return self._text(series, self.memory.texts[series.name], levels)
        found = self._times(series, forced) or self._numbers(series, raw, forced)
        return found or self._text(series, None, levels)

    def _cleaned(self, text: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The text and its different values, without padding, the wrappers that Excel needs, and words for a gap."""
        levels = text.unique().drop_nulls()
        clean = levels.str.strip_chars(_PADDING)
        if (clean.str.starts_with("'") | clean.str.starts_with("=")).any():
            clean = clean.str.replace(r"""^="(.*)"$|^'([^']*)'$|^'([-+\d.,]+)$""", "${1}${2}${3}")
        gaps = {*GAPS, "", *self.options.missing} - ({"-", "--"} if "+" in clean else set())
        clean = clean.set(clean.is_in(list(gaps)), None)
        if not (changed := clean.ne_missing(levels)).any():
            return text, levels
        return text.replace(levels.filter(changed), clean.filter(changed)), clean.drop_nulls().unique()

    def _native_numbers(self, series: pl.Series, forced: ColumnType | None) -> tuple[pl.Series, Column]:
        name = series.name
        if self.options.missing:
            gaps = read_numbers(pl.Series(self.options.missing), self.marks).values.drop_nulls()
            series = series.set(series.cast(pl.Float64).is_in(gaps.implode()).fill_null(False), None)
        if series.dtype.is_float():
            series = self._finite(series)
        if forced in ("category", "identifier") or (not forced and series.dtype.is_integer() and is_id_name(name)):
            return self._text(number_as_text(series), forced, number_as_text(series.unique().drop_nulls()))
        if forced == "time" or (not forced and _DATE_HINT.search(name) and is_dated_name(name)):
            if found := times_from_numbers(series):
                self.remarks[f"Read as times, from {found[1]}: {{}}; --type says otherwise."].append(name)
                return found[0], Column("time")
            if forced:
                return series, replace(_NUMBER, problem=f"'{name}' holds numbers that are not dates. Correct --type.")
        return series, _NUMBER

    def _finite(self, series: pl.Series) -> pl.Series:
        """Without NaN and infinities, and as integers if all are whole: 38 and 38.0 are one number."""
        total = series.sum()
        if total - total != 0:
            if infinite := series.is_infinite().sum():
                self.strays.append(f"'{series.name}' ({infinite:,} infinite)")
            series = series.set(~series.is_finite().fill_null(True), None)
            total = series.sum()
        if total % 1 == 0 and series.count():
            values = series.drop_nulls().to_numpy()
            if (values == values.round()).all() and abs(values).max() < 2**53:
                return series.cast(pl.Int64)
        return series

    def _times(self, text: pl.Series, forced: ColumnType | None) -> tuple[pl.Series, Column] | None:
        name = text.name
        if (seconds := read_clock(text)) is not None and seconds.count() >= 0.8 * text.count():
            self.clocks.append(name)
            self._note_strays(text, seconds)
            return seconds, Column("number", unit="s")
        if forced == "number":
            return None
        readings = read_times(text, self.options.date_order, forced == "time")
        times = next(iter(readings.values()), None)
        if times is None or not times.count():
            return None
        # Dates that do not fit the order still show that this is a column of dates.
        unread = text.filter(times.is_null()).drop_nulls()
        misfits = unread.filter(unread.str.contains(r"^\d\d?[-/.]\d\d?[-/.]\d\d"))
        if not forced and times.count() + len(misfits) < max(len(unread) - len(misfits), unread.n_unique() * 4):
            return None
        if len(misfits) and (len(misfits) > text.count() / 20 or _are_dates(misfits)):
            problem = (
                f"'{name}' holds dates such as {misfits[0]} that do not fit the order of day and month "
                f"{'in --date-order' if self.options.date_order else 'of its others'}. Write them all one way."
            )
            return text, Column("category", problem=problem)
        if text.drop_nulls().head(100).str.contains(r":\d\d(?:\.\d+)? ?[-+]\d\d(?::?\d\d)?$").any():
            self.remarks["Times with an offset are converted to UTC: {}."].append(name)
        self._note_strays(text, times)
        self.dates[name] = text, readings
        return times, Column("time")

    def _numbers(self, text: pl.Series, raw: pl.Series, forced: ColumnType | None) -> tuple[pl.Series, Column] | None:
        name = text.name
        sample = text.drop_nulls().gather_every(max(1, text.count() // 200))
        if not forced and not sample.str.contains(r"^[-+−–(.,$€£¥ ]*\d").any():
            return None
        numbers = read_numbers(text, self.marks)
        values = numbers.values
        if self.log_names and name in self.log_values and values.count() < text.count() and not numbers.problem:
            # In a log, words are the values of parameters such as the tool.
            return values.cast(pl.String).fill_null(text), Column("category")
        if not forced and not _are_quantities(text, numbers):
            return None
        if forced and not values.count():
            problem = f"'{name}' holds text such as '{sample[0][:30]}', which is no {forced}. Correct --type."
            return text, Column("category", problem=problem)
        if numbers.problem:
            return text, Column("category", problem=numbers.problem)
        if numbers.remark:
            self.remarks[numbers.remark].append(name)
        self._note_strays(raw, values)
        series, column = self._native_numbers(values, forced)
        return series, replace(column, unit=numbers.unit)

    def _note_strays(self, text: pl.Series, values: pl.Series) -> None:
        if values.null_count() > text.null_count():
            odd = text.filter(values.is_null()).drop_nulls().str.strip_chars()
            if len(odd := odd.filter(~odd.is_in(["", *self.options.missing]))):
                cells = listing(odd.unique(maintain_order=True).str.head(20), 5)
                self.strays.append(f"'{text.name}' ({len(odd):,}: {cells})")

    def _text(self, text: pl.Series, kind: ColumnType | None, levels: pl.Series) -> tuple[pl.Series, Column]:
        name = text.name
        if kind is None:
            many = len(levels) > max(20, text.count() / (3 if is_id_name(name) else 2))
            coded = is_id_name(name) or levels.str.contains(r"\d").all()
            kind = "identifier" if many or (coded and 1 < len(levels) == text.count()) else "category"
        if name not in self.log_values:
            self.memory.texts[name] = kind
        # T1 and t1 may be a temperature and a time.
        if kind == "category" and name not in self.log_names and len(levels) <= 100_000:
            text = self._one_spelling(text, levels)
        return text, Column(kind)

    def _one_spelling(self, text: pl.Series, levels: pl.Series) -> pl.Series:
        """Values that differ only in case or spaces become the most frequent of them."""
        known = self.memory.spellings[text.name]
        keys = levels.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_suffix(".")
        folded = dict(zip(levels.to_list(), keys.to_list(), strict=True))
        if len(set(folded.values())) < len(folded):
            counts = dict(text.drop_nulls().alias("level").value_counts().iter_rows())
            folded = dict(sorted(folded.items(), key=lambda item: (-counts[item[0]], item[0])))
        changes = {level: known[key] for level, key in folded.items() if known.setdefault(key, level) != level}
        if not changes:
            return text
        self.remarks[
            "Values that differ only in case or spaces are one in {}; --type COL=identifier keeps them."
        ].append(text.name)
        return text.replace(changes)

    def _settle_dates(self) -> None:
        """Where a column's own dates fit several orders, the file's other dates or its stopwatch may tell."""
        orders, elapsed = self.memory.orders, [self.series[name] for name in self.clocks]
        certain: dict[str, DateOrder] = {}
        for name, (_, readings) in self.dates.items():
            timed = [order for order, times in readings.items() if any(_keeps_pace(times, s) for s in elapsed)]
            if len(fitting := list(readings) if len(readings) == 1 else timed) == 1 and fitting[0]:
                certain[name] = fitting[0]
        shared = set(certain.values())
        for name, (text, readings) in self.dates.items():
            if None in readings:
                continue
            order = orders.get(name) or certain.get(name) or (min(shared) if len(shared) == 1 else None)
            order = order or self.memory.look_ahead(name)
            if order and order in readings:
                self.series[name], orders[name] = readings[order], order
                if not self.options.date_order:
                    note = f"Dates are read {_ORDER_WORDS[order]} in {{}}; --date-order says otherwise."
                    self.remarks[note].append(name)
                continue
            choices = [order for order in readings if order]
            problem = (
                f"'{name}' holds dates such as {text.drop_nulls()[0]}, which may be "
                f"{' or '.join(_ORDER_WORDS[order] for order in choices)}. "
                f"Say which with {' or '.join(f'--date-order {order}' for order in choices)}."
                if len(choices) > 1
                else f"'{name}' changes its order of day and month part of the way through. Write all dates one way."
            )
            self.series[name], self.columns[name] = text, Column("category", problem=problem)

    def _join_clocks(self) -> None:
        """A date and the time of day beside it are one moment. Both columns get it, so either name will do."""
        names = list(self.series) if self.clocks else []
        for clock in self.clocks:
            seconds, place = self.series[clock], names.index(clock)
            beside = [name for name in names[max(0, place - 1) : place + 2] if name != clock]
            if re.fullmatch(r"time|uhrzeit|zeit|time of day|时间", words(clock)):
                beside += names
            dated = (name for name in beside if self.columns[name].type == "time")
            date = next((name for name in dated if (self.series[name].dt.time().cast(pl.Int64) == 0).all()), None)
            lasting = re.search(r"cycle|duration|elapsed|dauer|takt|wait|run ?time|down ?time", words(clock))
            if date is None or lasting or not (seconds <= 86_400).all():
                self.remarks["Hours, minutes and seconds are read as seconds in {}."].append(clock)
                continue
            moment = self.series[date] + (seconds.fill_null(0) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
            self.series[date], self.series[clock] = moment, moment.alias(clock)
            self.columns[clock] = self.columns[date]
            self.remarks["A date and a time of day are joined in {}; --type COL=category keeps them apart."] += (
                date,
                clock,
            )


def _are_dates(text: pl.Series) -> bool:
    return any(times.count() for times in read_times(text, None, True).values())


def _keeps_pace(times: pl.Series, seconds: pl.Series) -> bool:
    """Whether a stopwatch column runs for just as long as the times do."""
    length = float((seconds - seconds.min()).max() or 0)  # type: ignore[arg-type]
    return seconds.drop_nulls().is_sorted() and length > 0 and abs(span(times) - length) < 0.05 * length


def _are_quantities(text: pl.Series, numbers: Numbers) -> bool:
    """Whether a column is numbers with some stray text, rather than codes of which some look like numbers."""
    read = numbers.values.is_not_null()
    known, written, strays = numbers.values.drop_nulls(), text.filter(read), text.filter(~read).drop_nulls()
    if not len(known):
        return False
    if numbers.unit or written.head(1000).str.contains(r"[.,]").any() or (known % 1 != 0).sum() > len(known) / 10:
        return strays.n_unique() <= max(3, len(known) / 5) and len(strays) <= 20 * known.n_unique() + len(known) / 4
    # 00417, 12E345, and more digits than a float holds.
    if is_id_name(text.name) or written.str.contains(r"^(?:0\d+|\d+[eE]\d+|\d{16,})$").any():
        return False
    codes = strays.filter(strays.str.contains(r"^[\w-]*\d[\w-]*$"))
    if len(codes) > max(1, len(known) / 50):
        return False
    return len(strays) <= max(len(known) / 10, len(known) > 2) or (known.n_unique() > 20 and strays.n_unique() <= 3)
