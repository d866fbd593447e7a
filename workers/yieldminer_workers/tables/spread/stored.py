"""A spread table as the store keeps it: a frame of what it holds in memory, and a manifest of its block files."""

import hashlib
from dataclasses import dataclass

import polars as pl

from yieldminer_workers.tables.spread.files import BlockFile, Part, Shelf
from yieldminer_workers.tables.spread.frame import Kind, Spread


@dataclass(frozen=True)
class Manifest:
    files: list[tuple[BlockFile, ...]]
    places: list[dict[str, int]]
    kinds: dict[str, Kind]

    @classmethod
    def of(cls, table: Spread) -> tuple["Manifest", pl.DataFrame]:
        """The frame starts with each part's rows. They are named after the manifest, so its digest tells the data."""
        manifest = cls([part.files for part in table.parts], [part.places for part in table.parts], table.kinds)
        digest = hashlib.sha256(repr(manifest).encode()).hexdigest()
        rows = {f"{digest} {number}": part.rows for number, part in enumerate(table.parts)}
        return manifest, pl.DataFrame(rows | table.held)

    def opened(self, shelf: Shelf, frame: pl.DataFrame, columns: list[str]) -> Spread:
        series, count = frame.get_columns(), len(self.files)
        parts = list(map(Part, self.files, self.places, (rows.to_numpy() for rows in series[:count])))
        return Spread(shelf, columns, parts, self.kinds, {held.name: held for held in series[count:]})
