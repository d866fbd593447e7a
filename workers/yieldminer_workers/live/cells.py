"""From the cells of new units to the numbers that a model reads, whichever way they were written."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Floats
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.reading.cells import GAPS
from yieldminer_workers.tables.reading.numbers import Marks, read_numbers

Reading = float | int | bool | str | None

UNSEEN = -1.0
"""The code of a category's value that training did not have."""
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,30})?")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def _as_number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


class Levels:
    """Finds a category's value however it is spelt: a spreadsheet makes 7 of 007, and a reader 1.1 of 1.10."""

    def __init__(self, levels: Sequence[str]) -> None:
        self._exact = {level: code for code, level in enumerate(levels)}
        self._alike: dict[object, float] = {}
        for code, level in enumerate(levels):
            for key in {_folded(level), _as_number(level)} - {None}:
                # Of two values that it may stand for, neither is guessed.
                self._alike[key] = UNSEEN if key in self._alike else code

    def code(self, reading: Reading) -> float:
        if reading is None:
            return math.nan
        text = str(reading).strip()
        if text in self._exact:
            return self._exact[text]
        if not text or text in GAPS:
            return math.nan
        return self._alike.get(_folded(text), self._alike.get(_as_number(text), UNSEEN))


def value_of(name: str, levels: Levels | None, reading: Reading) -> float:
    if levels is not None:
        return levels.code(reading)
    if type(reading) is float:
        return reading if math.isfinite(reading) else math.nan
    if type(reading) is int and abs(reading) < 2**63:
        return reading
    if type(reading) is str and _PLAIN.fullmatch(reading) and reading not in GAPS:
        return float(reading)
    return math.nan if reading is None else float(values_of(pl.Series(name, [str(reading)]), None)[0])


def values_of(series: pl.Series, levels: Levels | None) -> Floats:
    if series.dtype.is_temporal():
        wanted = "number" if levels is None else "category"
        raise InputError(f"'{series.name}' was read as dates. Set its type to {wanted}, or use 'Read new units'.")
    if levels is not None:
        distinct = series.unique().drop_nulls()
        codes = pl.Series([levels.code(reading) for reading in distinct], dtype=pl.Float64)
        places = series.cast(pl.String).cast(pl.Enum(distinct.cast(pl.String))).to_physical()
        return codes.gather(places).to_numpy() if len(codes) else np.full(len(series), np.nan)
    if not series.dtype.is_numeric():
        text = series.cast(pl.String).str.strip_chars()
        text = text.set(text.is_in([*GAPS, ""]).fill_null(False), None)
        numbers = read_numbers(text, Marks())
        if len(words := text.filter(numbers.values.is_null()).drop_nulls()):
            raise InputError(f"'{series.name}' must be a number, not '{words[0][:40]}'. Leave it empty for a gap.")
        if numbers.problem:
            raise InputError(numbers.problem)
        series = numbers.values
    values = series.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def matched(wanted: Sequence[str], given: Collection[str]) -> list[str | None]:
    """For each wanted name the given one: itself, or the only one that differs in case or outer spaces."""
    if all(name in given for name in wanted):
        return list(wanted)
    alike: dict[str, list[str]] = {}
    # Where T1 and t1 are two parameters, one never stands in for the other.
    for name in set(given) - set(wanted):
        alike.setdefault(name.strip().casefold(), []).append(name)
    found = ([name] if name in given else alike.get(name.strip().casefold(), []) for name in wanted)
    return [names[0] if len(names) == 1 else None for names in found]
