"""Any table, written in any dialect or format, reads back as itself."""

import csv
import io
from datetime import datetime

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from yieldminer_algorithms.errors import InputError

_WORDS = ["good", "scrap", "Oven A", "a,b", "a;b", 'say "hi"', "Süd", "烤箱", "two\nlines", "None"]
_CELLS = {
    "reading": st.floats(-1e9, 1e9).map(lambda value: round(value, 4)),
    "trace": st.floats(1e-30, 1e-6),
    "count": st.integers(-(10**9), 10**9),
    "batch": st.integers(0, 9999).map("{:05}".format),
    "state": st.sampled_from(_WORDS),
    "made": st.datetimes(datetime(2001, 1, 1), datetime(2040, 1, 1)).map(lambda time: time.replace(microsecond=0)),
}


@st.composite
def tables(draw):
    height = draw(st.integers(3, 25))
    columns = {"unit": [f"U{row}" for row in range(height)]}
    for place, kind in enumerate(draw(st.lists(st.sampled_from(list(_CELLS)), min_size=1, max_size=6))):
        cells = draw(st.lists(st.none() | _CELLS[kind], min_size=height - 1, max_size=height - 1))
        cells.insert(draw(st.integers(0, height - 1)), draw(_CELLS[kind]))
        columns[f"{kind} {'abcdef'[place]}"] = cells
    return pl.DataFrame(columns)


@settings(max_examples=150)
@given(
    frame=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    grouped=st.booleans(),
    dates=st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%Y %H:%M:%S"]),
    gap=st.sampled_from(["", "NA", "#N/A"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from([[], [["Weekly report"], []]]),
)
def test_text_reads_back_or_says_what_is_ambiguous(
    read, frame, separator, decimal, grouped, dates, gap, ending, quoting, encoding, title
):
    def spelled(value):
        if isinstance(value, float):
            text = f"{value:,}" if grouped else repr(value)
            return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text
        return gap if value is None else value.strftime(dates) if isinstance(value, datetime) else value

    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([*title, frame.columns, *(map(spelled, row) for row in frame.iter_rows())])
    content = text.getvalue().encode(encoding)
    table = read(content)
    assert table.frame.columns == frame.columns
    for name, column in table.columns.items():
        assert "--" in column.problem if column.problem else table.frame[name].to_list() == frame[name].to_list()
    settled = read(content, decimal=decimal, date_order="mdy" if dates.startswith("%m") else "dmy")
    assert settled.frame.rows() == frame.rows()


@given(frame=tables(), form=st.sampled_from(["parquet", "ndjson", "json", "excel"]))
def test_other_formats_read_back(read, frame, form):
    if form == "excel":  # It keeps 16 digits.
        frame = frame.with_columns(pl.col(pl.Float64).map_elements(lambda value: float(f"{value:.15g}"), pl.Float64))
    getattr(frame, f"write_{form}")(saved := io.BytesIO())
    assert read(saved.getvalue()).frame.to_dicts() == frame.to_dicts()


@settings(max_examples=200)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from([*',,;;\t"\n\n\n\r ab#-.:/%{[0012', "NA", "1/2/24"])).map("".join)
)
def test_any_content_gives_a_table_or_one_line(read, content):
    try:
        table = read(content)
    except InputError as error:
        table, message = None, str(error)
    if table:
        assert table.frame.height
        assert list(table.columns) == table.frame.columns
    else:  # Only what starts like an archive can be a damaged one.
        assert "damaged" not in message or isinstance(content, bytes)
