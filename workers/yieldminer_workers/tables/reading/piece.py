"""What every format hands on: rows with their column names, before any type is settled."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from yieldminer_algorithms.errors import listing
from yieldminer_workers.tables.reading import limits
from yieldminer_workers.tables.reading.numbers import Marks


@dataclass(frozen=True)
class Piece:
    frame: pl.DataFrame
    """A column is text as it was written, unless it is known to hold numbers or times."""
    notes: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)


def column_names(cells: Iterable[str], notes: list[str]) -> list[str]:
    """Names on one line, none empty and no two alike."""
    given = [" ".join(cell.replace("\ufeff", "").split()) for cell in cells]
    limits.check_columns(len(given))
    taken, uses, names, renamed = set(given), Counter[str](), [], []
    if len(taken) == len(given) and not any(name[:1] in "*^" for name in given):
        return given
    for place, cell in enumerate(given, 1):
        # Polars takes such a name as a pattern that selects columns.
        name = f"'{cell}'" if cell == "*" or (cell[:1], cell[-1:]) == ("^", "$") else cell
        stem = name = name or f"column_{place}"
        while uses[name] or (name != cell and name in taken):
            uses[stem] += 1
            name = f"{stem}_{max(uses[stem], 2)}"
        if cell and name != cell:
            renamed.append(name)
        uses[name] += 1
        names.append(name)
    if renamed:
        notes.append(f"Columns whose name was taken are called {listing(renamed)}.")
    return names


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+", name))
