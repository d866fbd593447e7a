"""Formats, archives, folders, batches and limits."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.reading import ReadOptions, limits, read_batches, read_table

SMALL = b"unit,x\nU1,1.5\nU2,2.5\n"
ROWS = [("U1", 1.5), ("U2", 2.5)]


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet(frame):
    frame.write_parquet(saved := io.BytesIO())
    return saved.getvalue()


def folder(path, **files):
    for name, content in files.items():
        (path / name).write_text(content)
    return str(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(a=data)])
@pytest.mark.parametrize(
    "content",
    [
        SMALL,
        b'{"unit": "U1", "x": 1.5}\n\n{"x": "2.5", "unit": "U2"}',
        b'[\n {"unit": "U1", "x": 1.5},\n {"unit": "U2", "x": 2.5}\n]',
        parquet(pl.read_csv(SMALL)),
        workbook(one=[("unit", "x"), *ROWS]),
    ],
    ids=["csv", "jsonl", "json", "parquet", "xlsx"],
)
def test_the_content_tells_the_format(read, content, pack):
    assert read(pack(content), "upload").frame.rows() == ROWS


@pytest.mark.parametrize(
    "content", [gzip.compress(SMALL * 99), zipped(a=SMALL), parquet(pl.read_csv(SMALL)), workbook(a=ROWS)], ids=len
)
def test_a_file_that_was_cut_off(read, content):
    with pytest.raises(InputError, match="damaged"):
        read(content[:-30])


def test_json_objects_nest_and_faults_have_a_line(read):
    for gap in ("null", "NaN"):
        table = read(f'{{"oven": {{"temp": 1.5}}, "tags": [1]}}\n{{"oven": {{"temp": {gap}}}, "ok": true}}\n')
        assert table.frame.to_dict(as_series=False) == {"oven.temp": [1.5, None], "ok": [None, "true"]}
        assert "tags" in table.notes[0]
    with pytest.raises(InputError, match="Line 2 is not valid JSON"):
        read('{"a": 1}\n{"a": \n')


def test_parquet_types(read):
    frame = pl.DataFrame(
        {
            "made": [datetime(2024, 3, 5, 12, tzinfo=UTC)],
            "day": [date(2024, 3, 5)],
            "wait": [timedelta(minutes=2)],
            "price": [Decimal("1.25")],
            "tool": pl.Series(["A"], dtype=pl.Categorical),
            "code": pl.Series([2**64 - 1], dtype=pl.UInt64),
            "text": ["417"],
        }
    ).with_columns(pl.col("made").dt.convert_time_zone("Asia/Shanghai"))
    expected = (datetime(2024, 3, 5, 12), datetime(2024, 3, 5), 120, 1.25, "A", str(2**64 - 1), 417)
    assert read(parquet(frame)).frame.row(0) == expected


def test_a_sheet_as_people_lay_it_out(read):
    rows = [(None, f"{n:05}", date(2024, 3, 5), time(6, n), 1.234 + n * 1e-12, n * 1e-12) for n in range(1, 9)]
    header = (None, "unit", "date", "time", datetime(2024, 3, 1), "leak")
    sheet = [
        (),
        ("Weekly report",),
        (),
        header,
        (None, None, None, None, "mm", "A"),
        *rows,
        (None, "Total", None, None, 9.9, 0),
    ]
    content = workbook(Cover=[("Line 4",)], Data=sheet)
    table = read(content)
    assert table.frame.columns == ["unit", "date", "time", "2024-03-01", "leak"]
    assert table.frame.rows() == [(r[1], *[datetime.combine(r[2], r[3])] * 2, *r[4:]) for r in rows]
    assert table.columns["leak"].unit == "A"
    assert "'Data'" in table.notes[0]
    assert read(content, header_row=4).frame.equals(table.frame)


def test_sheets_by_name_or_number(read):
    content = workbook(First=[("a", "b"), (1, 2)], Second=[("c", "d"), (3, 4), (5, 6)])
    assert [read(content, sheet=sheet).frame.columns[0] for sheet in ("first", "1", "2", None)] == ["a", "a", "c", "c"]
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        read(content, sheet="Secnd")


def test_numbers_typed_as_text_beside_true_ones(read):
    content = workbook(a=[("typed", "true"), ("1.234,5", 1.234), ("2.500", 2.5), (17, 3.125)])
    assert read(content).frame.rows() == [(1234.5, 1.234), (2500, 2.5), (17, 3.125)]


def test_daily_files_whose_columns_and_habits_change(tmp_path):
    location = folder(
        tmp_path,
        **{
            "day1.csv": "unit,date,x,y\n417,01/03/2024,1.125,1\n418,01/03/2024,0.5,2\n",
            "day2.csv": "Unit;Date;X;z\n00419;02/03/2024;2,5;a\n00420;02/03/2024;3,5;b\n",
            "day3.csv": "",
            "day4.csv": "unit,date,x,y\n",
            "day10.csv": "x,unit,date\nERR,421,13/03/2024\nERR,422,13/03/2024\n",
            "notes.docx": "",
            "~$day1.csv": "lock",
        },
    )
    table = read_table(location)
    assert table.frame.to_dict(as_series=False) == {
        "unit": ["417", "418", "00419", "00420", "421", "422"],
        "date": [datetime(2024, 3, day) for day in (1, 1, 2, 2, 13, 13)],
        "x": [1.125, 0.5, 2.5, 3.5, None, None],
        "y": [1, 2, None, None, None, None],
        "z": [None, None, "a", "b", None, None],
    }
    notes = " ".join(table.notes)
    assert all(said in notes for said in ("notes.docx", "day3.csv is empty", "partly missing: y, z"))
    assert read_table(f"{location}/day[12].csv").frame.height == 4


def test_an_archive_of_files(read):
    content = zipped(**{"b/2.csv": SMALL, "b/1.csv": SMALL, "__MACOSX/._1.csv": b"\0", "README.txt": b"Read me"})
    assert read(content).frame.rows() == ROWS * 2


def test_files_of_different_kinds_or_units_are_not_mixed(tmp_path):
    folder(tmp_path, **{"a.csv": "u,x\n,mm\nA,1.5\n", "b.csv": "u,x\n,cm\nB,2.5\n", "c.csv": "p,q\n1,2\n"})
    assert "in mm in one file and in cm" in read_table(f"{tmp_path}/[ab].csv").columns["x"].problem
    with pytest.raises(InputError, match=r"c\.csv: It has other columns than a\.csv"):
        read_table(str(tmp_path))


def test_a_missing_file_gets_a_suggestion(tmp_path):
    folder(tmp_path, **{"line [4].csv": SMALL.decode()})
    assert read_table(f"{tmp_path}/line [4].csv").frame.rows() == ROWS
    with pytest.raises(InputError, match=r"Did you mean 'line \[4\]\.csv'"):
        read_table(f"{tmp_path}/line4.csv")


def log(records):
    rows = [
        f'{n // 9:05},p{n % 9},{n / 4},{1 + n // 150:02}/03/2024,{"Ok" if n < 2500 else "OK"},"a\nb"'
        for n in range(records)
    ]
    return "\n".join(["unit,parameter,value,date,state,remark", *rows, "Total,,99,,,"])


@pytest.mark.parametrize("save", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_batches_hold_the_rows_of_the_whole_table(read, tmp_path, small_blocks, save):
    whole = read(save(log(3000)))
    batches = list(read_batches(str(tmp_path / "line.csv")))
    assert len(batches) > 5
    assert whole.frame.height == 3000
    assert pl.concat(batch.frame for batch in batches).equals(whole.frame)
    assert batches[0].frame["date"][0] == datetime(2024, 3, 1)


def test_batches_come_before_the_file_is_read_through(tmp_path, small_blocks):
    content = "unit,value\n" + "U1,1.5\n" * 20_000 + "U2,1,5\n" + "U1,1.5\n"
    batches = read_batches(folder(tmp_path, **{"log.csv": content}))
    assert next(batches).frame.height < 2_000
    with pytest.raises(InputError, match="Line 20,002 has 3 cells"):
        list(batches)


@pytest.mark.parametrize(
    ("late", "expected"),
    [("7", 7), ("007", "007"), ("7.5", 7.5), ("n/a", None), ('"7"', 7), ("12E345", "12E345"), ("7" * 20, "7" * 20)],
)
@pytest.mark.parametrize("width", [3, 60])
def test_the_last_block_has_a_say_in_the_type(read, small_blocks, width, late, expected):
    rows = [[f"{n:04}", *[str(n)] * width, "é"] for n in range(900)]
    rows[-2][1] = late
    table = read("\n".join(map(",".join, [[f"c{n}" for n in range(width + 2)], *rows])))
    assert table.frame.shape == (900, width + 2)
    assert table.frame.row(-2)[:3] == ("0898", expected, 898)


def test_an_encoding_that_shows_late(read, small_blocks):
    content = "unit,tool\n" + "U1,Press North\n" * 2000 + "U2,Presse Süd\n"
    assert read(content.encode("cp1252")).frame["tool"][-1] == "Presse Süd"


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_FILE_BYTES", 10, SMALL, "The file holds"),
        ("MAX_FILE_BYTES", 1000, gzip.compress(SMALL * 999), "The file holds"),
        ("FREE_EXPANSION_BYTES", 1000, gzip.compress(b"1,2\n" * 99_999), "expands"),
        ("FREE_EXPANSION_BYTES", 1000, zipped(a=b"1,2\n" * 99_999), "expands"),
        ("MAX_WHOLE_BYTES", 9000, workbook(a=ROWS), "unpacks to"),
        ("MAX_SHEET_CELLS", 3, workbook(a=ROWS), "A sheet spans"),
        ("MAX_COLUMNS", 1, SMALL, "columns"),
        ("MAX_CELLS", 3, SMALL, "cells"),
        ("MAX_CELLS", 3, parquet(pl.read_csv(SMALL)), "cells"),
        ("MAX_LINE_BYTES", 5, SMALL, "line"),
        ("MAX_FILES", 1, zipped(a=SMALL, b=SMALL), "files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, value, content, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"{message}.*limit"):
        read(content)


def test_a_table_too_large_is_refused_from_its_start_but_streams(tmp_path, monkeypatch, small_blocks):
    monkeypatch.setattr(limits, "MAX_CELLS", 50_000)
    location = folder(tmp_path, **{"log.csv": "unit,value\n" + "U1,1.5\n" * 100_000})
    assert sum(batch.frame.height for batch in read_batches(location)) == 100_000
    # Reading on would meet this fault before the limit.
    folder(tmp_path, **{"log.csv": "unit,value\n" + "U1,1.5\n" * 20_000 + "U1,1,5\n" + "U1,1.5\n" * 80_000})
    with pytest.raises(InputError, match="cells; the limit"):
        read_table(location, ReadOptions())
