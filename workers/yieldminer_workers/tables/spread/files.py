"""Block files, and which of their rows and columns a table uses.

A block file is an Arrow file with one column: a matrix of columns by rows, as `Block.values` holds it. So nothing is
decoded, a column is one stretch of bytes, and the system's file cache serves all of a machine's tasks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from yieldminer_algorithms.arrays import Floats, Ints

_SKIPPED_BYTES = 2**20
"""Columns that lie closer together are read in one go."""


class Shelf(Protocol):
    """What block files need of the artifact store."""

    def save_arrow(self, content: memoryview) -> str: ...

    def arrow_bytes(self, digest: str, start: int, stop: int) -> memoryview: ...


@dataclass(frozen=True, slots=True)
class BlockFile:
    digest: str
    rows: int
    offset: int
    """Where the matrix starts."""

    @classmethod
    def of(cls, shelf: Shelf, values: Floats) -> "BlockFile":
        import pyarrow as pa

        # From its buffer, as PyArrow would import pandas to look at an array.
        column = pa.Array.from_buffers(pa.float64(), values.size, [None, pa.py_buffer(np.ascontiguousarray(values))])
        batch, sink = pa.RecordBatch.from_arrays([column], ["values"]), pa.BufferOutputStream()
        with pa.ipc.new_file(sink, batch.schema) as writer:
            writer.write(batch)
            offset = sink.tell() - values.nbytes
        return cls(shelf.save_arrow(memoryview(sink.getvalue())), values.shape[1], offset)

    def columns(self, shelf: Shelf, first: int, last: int) -> Floats:
        start, stop = (self.offset + 8 * self.rows * place for place in (first, last + 1))
        return np.frombuffer(shelf.arrow_bytes(self.digest, start, stop)).reshape(-1, self.rows)


@dataclass(frozen=True, eq=False)
class Part:
    """Block files that have the same columns, one under the other."""

    files: tuple[BlockFile, ...]
    places: dict[str, int]
    rows: Ints
    """For each row of the table, its row in the files; -1 if it has none."""

    @classmethod
    def whole(cls, files: Sequence[BlockFile], places: dict[str, int]) -> "Part":
        return cls(tuple(files), places, np.arange(sum(file.rows for file in files)))

    def file_numbers(self) -> Ints:
        """-1 for a row that has none."""
        return np.searchsorted(self._starts(), self.rows, side="right") - 1

    def view(self, shelf: Shelf, names: Sequence[str]) -> Floats | None:
        """The columns without a copy, if they lie side by side in one file and all of its rows are used."""
        places = _as_slice(np.array([self.places.get(name, -2) for name in names]))
        if isinstance(places, slice) and places.start >= 0:
            for file, ours, theirs in self._by_file():
                if len(ours) == len(self.rows) == file.rows and isinstance(_as_slice(theirs), slice):
                    return file.columns(shelf, places.start, places.stop - 1)
        return None

    def read(self, shelf: Shelf, names: Sequence[str], out: Floats) -> None:
        """Fill in the cells of `out`, names by rows, that this part holds."""
        wanted = sorted((self.places[name], row) for row, name in enumerate(names) if name in self.places)
        places = np.array(wanted, dtype=np.int64).reshape(-1, 2)
        for file, ours, theirs in self._by_file() if wanted else ():
            into, taken = _as_slice(ours), _as_slice(theirs)
            for near in np.split(
                places, np.flatnonzero((np.diff(places[:, 0]) - 1) * file.rows * 8 > _SKIPPED_BYTES) + 1
            ):
                values = file.columns(shelf, first := int(near[0, 0]), int(near[-1, 0]))
                for place, row in near.tolist():
                    out[row, into] = values[place - first][taken]

    def _starts(self) -> Ints:
        return np.cumsum([0, *(file.rows for file in self.files)])

    def _by_file(self) -> Iterator[tuple[BlockFile, Ints, Ints]]:
        """Each file that is used, with the table's rows and its own that belong together."""
        starts = self._starts()
        for number, ours in grouped(self.file_numbers()):
            if number >= 0:
                yield self.files[number], ours, self.rows[ours] - starts[number]


def grouped(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Each label with its places, both ascending."""
    order = np.argsort(labels, kind="stable")
    for places in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else ():
        yield int(labels[places[0]]), places


def _as_slice(places: Ints) -> Ints | slice:
    return slice(int(places[0]), int(places[-1]) + 1) if len(places) and (np.diff(places) == 1).all() else places
