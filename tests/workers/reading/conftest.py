import pytest

from yieldminer_workers.tables import reading
from yieldminer_workers.tables.reading import ReadOptions, read_table, text


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, name="line.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(str(path), ReadOptions(**options))

    return read


@pytest.fixture
def column(read):
    """Reads cells as the middle column of a tab-separated file: its values, its description and the notes."""

    def column(cells, name="x", **options):
        rows = [f"U{row}\t{cell}\tgood" for row, cell in enumerate(cells)]
        table = read("\n".join([f"unit\t{name}\tgrade", *rows]), **options)
        return table.frame[name].to_list(), table.columns[name], " ".join(table.notes)

    return column


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of a few kilobytes take the ways of a large one."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 4096)
    monkeypatch.setattr(text, "_BLOCK_LINES", 0)
    monkeypatch.setattr(reading, "BATCH_ROWS", 200)
    monkeypatch.setattr(reading, "BATCH_CELLS", 200)
