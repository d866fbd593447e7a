"""A data frame that leaves its numbers in block files. Choosing rows or columns, or joining, writes no file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
import polars as pl

from yieldminer_algorithms.arrays import Flags, Floats, Ints
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.spread import jobs
from yieldminer_workers.tables.spread.files import BlockFile, Part, Shelf, grouped

T = TypeVar("T")

Kind = Literal["whole"] | tuple[str, ...]
"""Integers; or a category's levels, whose numbers the files hold."""

MAX_GATHERED = 100_000_000
"""Cells that one machine takes: for a step that cannot work on blocks, or in the columns that are held."""
TASK_CELLS = 32_000_000
"""The most that one task holds."""

_FLOAT = pl.Float64()


@dataclass(frozen=True, eq=False)
class Spread:
    """The methods that share a name with a Polars frame's do the same."""

    shelf: Shelf
    columns: list[str]
    parts: list[Part]
    """One or more. Parts that share a column share no row."""
    kinds: dict[str, Kind]
    """Of the parts' columns that are not floats."""
    held: dict[str, pl.Series]
    """The other columns, in memory: ids, text, times, and what steps have added."""

    @property
    def height(self) -> int:
        return len(self.parts[0].rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def dtypes(self) -> list[pl.DataType]:
        known: dict[str, pl.DataType] = {n: pl.Int64() if k == "whole" else pl.String() for n, k in self.kinds.items()}
        known |= {name: series.dtype for name, series in self.held.items()}
        return [known.get(name, _FLOAT) for name in self.columns]

    @cached_property
    def far(self) -> list[str]:
        return [name for name in self.columns if name not in self.held]

    def __getitem__(self, name: str) -> pl.Series:
        return self.held[name] if name in self.held else self._series([name])[0]

    def numbers(self, names: Sequence[str]) -> Floats:
        """Names by rows, with NaN for a gap and for a held column."""
        if len(self.parts) == 1 and (view := self.parts[0].view(self.shelf, names)) is not None:
            return view
        values = np.full((len(names), self.height), np.nan)
        for part in self.parts:
            part.read(self.shelf, names, values)
        return values

    def collect(self) -> pl.DataFrame:
        if self.height * self.width > MAX_GATHERED:
            raise InputError(
                f"This needs the table on one machine, which takes {MAX_GATHERED // 10**6} million cells; it has "
                f"{self.height:,} rows by {self.width:,} columns. Put a 'choose_columns' or 'filter' step before it."
            )
        series = self.held | dict(zip(self.far, self._series(self.far), strict=True))
        return pl.DataFrame([series[name] for name in self.columns])

    def _series(self, names: Sequence[str]) -> list[pl.Series]:
        made = (pl.Series(name, row, nan_to_null=True) for name, row in zip(names, self.numbers(names), strict=True))
        return [_decoded(series, self.kinds.get(series.name)) for series in made]

    def renamed(self, names: Mapping[str, str]) -> "Spread":
        """Only these columns, in this order, each under its new name."""
        parts = [replace(p, places={new: p.places[n] for n, new in names.items() if n in p.places}) for p in self.parts]
        return Spread(
            self.shelf,
            list(names.values()),
            [part for part in parts if part.places] or parts[:1],
            {new: self.kinds[name] for name, new in names.items() if name in self.kinds},
            {new: self.held[name].alias(new) for name, new in names.items() if name in self.held},
        )

    def only(self, names: Iterable[str]) -> "Spread":
        return self.renamed({name: name for name in names})

    def take(self, rows: Ints) -> "Spread":
        """The rows at these places; -1 gives an empty row."""
        places = pl.Series(rows).replace(-1, None)
        parts = [replace(part, rows=np.where(rows < 0, -1, part.rows[rows])) for part in self.parts]
        return replace(self, parts=parts, held={name: series.gather(places) for name, series in self.held.items()})

    def filter(self, kept: pl.Series | Flags) -> "Spread":
        return self.take(pl.Series(kept).arg_true().cast(pl.Int64).to_numpy())

    def beside(self, other: "Spread | pl.DataFrame") -> "Spread":
        """With the other's columns after its own, or in place of those of the same name."""
        names = dict.fromkeys(other.columns)
        ours, columns = self.only(n for n in self.columns if n not in names), list(dict.fromkeys(self.columns) | names)
        if isinstance(other, pl.DataFrame):
            return replace(ours, columns=columns, held=ours.held | other.to_dict())
        return Spread(self.shelf, columns, ours.parts + other.parts, ours.kinds | other.kinds, ours.held | other.held)

    def blocks(self) -> list[tuple[Ints, "Spread"]]:
        """The table cut for tasks, each of which reads one file if it can."""
        labels, files = np.full(self.height, -1), 0
        for part in self.parts:
            labels = np.where((labels < 0) & (part.rows >= 0), part.file_numbers() + files, labels)
            files += len(part.files)
        most = max(1, TASK_CELLS // max(self.width, 1))
        cuts = [rows for _, group in grouped(labels) for rows in np.array_split(group, -(-len(group) // most))]
        return [(rows, self.take(rows)) for rows in cuts]

    def each_column(self, work: Callable[[pl.Series], T], names: Iterable[str]) -> dict[str, T]:
        """Each task gets some columns with all of their rows, so `work` need not know of blocks."""
        found = {name: self.held.get(name) for name in names}
        far = [name for name, series in found.items() if series is None]
        step = max(1, min(TASK_CELLS // max(self.height, 1), -(-len(far) // len(self.parts[0].files))))
        source, groups = self.only(far), [far[start : start + step] for start in range(0, len(far), step)]
        results = jobs.each(lambda group: [work(series) for series in source._series(group)], groups)
        done = dict(zip(far, (result for group in results for result in group), strict=True))
        return {name: done[name] if series is None else work(series) for name, series in found.items()}

    def computed(self, compute: Callable[[pl.DataFrame], pl.DataFrame]) -> "Spread":
        """The columns of numbers that `compute` makes, each row from the same row of this table."""

        def write(block: Spread) -> tuple[BlockFile, list[str]]:
            made = compute(block.collect())
            return BlockFile.of(block.shelf, np.array([series.to_numpy() for series in made])), made.columns

        rows, blocks = zip(*self.blocks(), strict=True)
        files, names = zip(*jobs.each(write, blocks), strict=True)
        part = Part(files, {name: place for place, name in enumerate(names[0])}, np.argsort(np.concatenate(rows)))
        return Spread(self.shelf, names[0], [part], {}, {})


def _decoded(series: pl.Series, kind: Kind | None) -> pl.Series:
    if kind is None:
        return series
    whole = series.cast(pl.Int64)
    return whole if kind == "whole" else pl.Series(series.name, kind, pl.String).gather(whole)


def check_held(cells: int) -> None:
    if cells > MAX_GATHERED:
        raise InputError(
            f"Columns of text and times stay on one machine, which takes {MAX_GATHERED // 10**6} million cells; these "
            f"have {cells:,}. Use a shorter period or fewer such columns. Read a long log with a 'read_units' step."
        )
