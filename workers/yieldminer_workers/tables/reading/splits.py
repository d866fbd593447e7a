"""Files cut into stretches that can be read apart, each by the ordinary reader."""

import io
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import Literal

import numpy as np
import polars as pl

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.files import HdfsError, HdfsPath, Place
from yieldminer_workers.tables import reading
from yieldminer_workers.tables.reading import limits
from yieldminer_workers.tables.reading.assemble import Headers
from yieldminer_workers.tables.reading.delimited import read_stretch
from yieldminer_workers.tables.reading.options import ReadOptions
from yieldminer_workers.tables.reading.piece import Piece
from yieldminer_workers.tables.reading.records import piece_of
from yieldminer_workers.tables.reading.sources import Source
from yieldminer_workers.tables.reading.text import read_blocks

_HEAD_BYTES = 2**20


class Uncut(Exception):
    """A stretch is faulty, or makes no sense alone. Reading its file whole settles which, and where."""

    def __init__(self, file: Place) -> None:
        self.file = file
        super().__init__(file)


@dataclass(frozen=True)
class Split:
    file: Place
    kind: Literal["whole", "text", "parquet"] = "whole"
    start: int = 0
    """A byte of text, whose line is the first; or a row group."""
    stop: int | None = None
    """None at the end of the file."""


class Splits:
    def __init__(self, location: str, options: ReadOptions, size: int) -> None:
        """`size` is in bytes: of text, or of numbers in memory."""
        self.options, self._size, self._notes, self._headers = options, size, list[str](), Headers()
        self._tried = False
        self.items = [split for file in reading.files_at(location, self._notes) for split in _splits(file, size)]

    def uncut(self, file: Place) -> None:
        """Have the file read whole. Each try costs a pass, so after a second such file all are."""
        whole = (Split(s.file) if self._tried or s.file == file else s for s in self.items)
        self.items, self._tried = list(dict.fromkeys(whole)), True

    def in_turn(self) -> Iterator[Piece]:
        """All of the data, here. The names that it meets set the spelling for the splits that are read apart."""
        for split in self.items:
            yield from self._pieces(split, self._headers)

    def pieces(self, split: Split) -> Iterator[Piece]:
        if not split.file.exists():
            raise InputError(
                f"Spark's workers do not find {split.file.name}. Keep the data where all of them reach it."
            )
        return self._pieces(split, deepcopy(self._headers))

    def _pieces(self, split: Split, headers: Headers) -> Iterator[Piece]:
        notes, name = self._notes.copy(), split.file.name
        if split.kind == "whole":
            several = self.items[0].file != self.items[-1].file
            found = reading.pieces_in(split.file, self.options, notes, headers, whole=False, several=several)
            yield from (piece for piece, _ in found)
            # An empty file has a note, and no piece to carry it.
            yield Piece(pl.DataFrame(), notes)
            return
        try:
            with split.file.open("rb") as stream:
                parquet = split.kind == "parquet"
                for piece in (
                    _row_groups(stream, split, self._size) if parquet else [_lines(stream, split, self.options)]
                ):
                    yield headers.matched(replace(piece, notes=[*notes, *piece.notes]), name)
        except HdfsError:
            raise
        except (ValueError, LookupError, OSError, pl.exceptions.PolarsError, InputError) as error:
            raise Uncut(split.file) from error


def _splits(file: Place, size: int) -> list[Split]:
    # Parquet is packed, so even a small file may hold much.
    if (total := file.stat().st_size) < size / 16:
        return [Split(file)]
    if _head(file, 4) == b"PAR1":
        return _parquet_splits(file, size)
    if total <= size or not reading.is_plain_delimited(_head(file, _HEAD_BYTES)):
        return [Split(file)]
    count = -(-total // size)
    starts = [total * part // count for part in range(count)]
    return [Split(file, "text", start, stop) for start, stop in zip_longest(starts, starts[1:])]


def _head(file: Place, size: int) -> bytes:
    """A stream from HDFS would read far ahead, in each of thousands of files."""
    if isinstance(file, HdfsPath):
        return file.read_bytes(length=size)
    with file.open("rb") as stream:
        return stream.read(size)


def _parquet_splits(file: Place, size: int) -> list[Split]:
    import pyarrow.parquet as pq

    try:
        with file.open("rb") as stream:
            described = pq.read_metadata(stream)
    except (ValueError, OSError):
        return [Split(file)]
    rows = [described.row_group(group).num_rows for group in range(described.num_row_groups)]
    starts = np.unique(np.cumsum([0, *rows[:-1]]) * 8 * described.num_columns // size, return_index=True)[1]
    return (
        [Split(file, "parquet", *ends) for ends in pairwise([*starts.tolist(), len(rows)])]
        if sum(rows)
        else [Split(file)]
    )


def _row_groups(stream: io.BufferedReader, split: Split, size: int) -> Iterator[Piece]:
    import pyarrow.parquet as pq

    file, groups = pq.ParquetFile(stream), range(split.start, split.stop or 0)
    limits.check_columns(width := file.metadata.num_columns)
    rows = sum(file.metadata.row_group(group).num_rows for group in groups)
    step = -(-rows // max(1, round(rows * width * 8 / size)))
    for batch in file.iter_batches(max(step, 1), groups, use_threads=False):
        yield piece_of(pl.DataFrame(batch))


def _lines(stream: io.BufferedReader, split: Split, options: ReadOptions) -> Piece:
    def line_start(byte: int) -> int:
        return byte and stream.seek(byte - 1) + len(stream.readline(limits.MAX_LINE_BYTES))

    blocks = read_blocks(Source(split.file.name, stream, lambda: 1.0, 0), options.encoding, notes := list[str]())
    first, start = next(blocks), line_start(split.start)
    stop = split.file.stat().st_size if split.stop is None else line_start(split.stop)
    stream.seek(start)
    # An encoding can be guessed only once for a whole file, so anything but UTF-8 needs naming.
    if not (block := stream.read(stop - start)).isascii():
        block = block.decode(options.encoding or "utf-8").removeprefix("\ufeff").encode()
    piece = read_stretch(first, block, options, is_first=not split.start, is_last=split.stop is None)
    if piece is None:
        raise Uncut(split.file)
    return replace(piece, notes=[*notes, *piece.notes])
