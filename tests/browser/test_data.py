import io
import re
from datetime import datetime, timedelta
from uuid import uuid4

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from tests.backend.api.support import ok, upload
from tests.browser.support import HOSTILE, assert_accessible, choose

UNITS = np.arange(1_008)
LINE = pl.DataFrame(
    {
        "time": [datetime(2024, 3, 4) + timedelta(minutes=20 * int(n)) for n in UNITS],
        "lot": [f"L{n // 12:02}" for n in UNITS],
        "tool": np.where(UNITS % 2, HOSTILE, "T1"),
        HOSTILE: np.random.default_rng(0).normal(3 * (UNITS % 2)).round(2),
        "flow": np.random.default_rng(1).normal(3 * (UNITS >= 504)).round(2),
        "grade": np.where(UNITS % np.where(UNITS < 504, 12, 4) == 1, "scrap", "good"),
    }
)


@pytest.fixture(scope="module")
def dataset(real):
    return f"/data/{upload(real.client('analyst'), LINE, line=uuid4().hex)}"


def opened(app, frame):
    frame.write_parquet(content := io.BytesIO())
    reply = app.real.client("analyst").post("/api/datasets", files={"file": (uuid4().hex, content.getvalue())})
    page = app.open(f"/data/{ok(reply)['id']}", "viewer")
    return page, page.get_by_role("table", name="Rows")


def scroll_to_the_end(page):
    page.get_by_role("region", name="Rows").evaluate("grid => grid.scrollTo(grid.scrollWidth, grid.scrollHeight)")


def test_ten_thousand_columns_are_paged(app):
    page, grid = opened(app, pl.DataFrame(np.arange(400_000).reshape(40, 10_000), [f"p{n}" for n in range(10_000)]))
    expect(grid.get_by_role("cell", name="10001", exact=True)).to_be_visible()
    with page.expect_response(re.compile("column_offset=9975")) as fetched:
        scroll_to_the_end(page)
    assert len(fetched.value.json()["columns"]["items"]) == 25
    expect(grid.get_by_role("cell", name="399999")).to_be_in_viewport()
    expect(grid.get_by_role("rowheader", name="40")).to_be_in_viewport()
    assert grid.get_by_role("cell").count() < 300
    page.wait_for_url(re.compile(r"column=99\d\d"))
    page.reload()
    expect(grid.get_by_role("cell", name="399997")).to_be_in_viewport()
    page.get_by_role("searchbox", name="Find a column").fill("p777")
    expect(grid.get_by_role("columnheader").nth(1)).to_have_text(re.compile(r"^p777\D"))


def test_any_of_a_million_rows_is_within_reach(app):
    page, grid = opened(app, pl.select(n=pl.int_range(1, 1_000_001)))
    page.get_by_label("Go to row").fill("654,321")
    page.keyboard.press("Enter")
    expect(grid.get_by_role("cell").first).to_have_text("654321")
    scroll_to_the_end(page)
    expect(grid.get_by_role("cell", name="1000000")).to_be_in_viewport()


def test_the_cube_drills_down_and_back_up(app, dataset):
    page = app.open(f"{dataset}?tab=cube", "viewer")
    rows = page.get_by_role("table", name="Cube").get_by_role("row")
    expect(rows).to_contain_text(["Yield", "83.3%", "2024-W10 ▲ 91.7%", "2024-W11 ▼ 75.0%"])
    page.get_by_role("button", name="Drill into 2024-W11").click()
    expect(rows.nth(2)).to_contain_text("L4275.0%")
    choose(page, "Columns", "tool")
    expect(rows.first.get_by_role("columnheader")).to_have_text(["lot", HOSTILE, "T1", "All"])
    expect(rows.nth(1)).to_have_text(re.compile(r"50.0%.*100.0%75.0%"))
    expect(page.locator("svg text", has_text=HOSTILE)).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Roll up").click()
    expect(rows).to_have_count(4)
    page.go_back()
    expect(page.get_by_role("navigation", name="Drilled into")).to_contain_text("week: 2024-W11")


def test_groups_are_compared_with_no_formula(app, dataset):
    page = app.open(f"{dataset}?tab=compare", "viewer")
    leader = page.get_by_role("cell").first
    choose(page, "Column", "tool")
    choose(page, "Group A", "T1")
    page.keyboard.press("Escape")
    expect(leader).to_have_text(HOSTILE)
    expect(page.locator("svg text", has_text=HOSTILE)).to_be_attached()
    assert_accessible(page)

    page.get_by_text("By time").click()
    page.get_by_label("Before and from").fill("2024-03-11")
    expect(page.get_by_text("A: time before 2024-03-11", exact=True)).to_be_visible()
    expect(leader).to_have_text("flow")

    other = upload(app.real.client("analyst"), LINE.with_columns(pl.col(HOSTILE) + 9), name := f"{uuid4().hex}.csv")
    page.get_by_text("With another dataset").click()
    choose(page, "Group B", name)
    expect(page.get_by_text(f"B: {name}", exact=True)).to_be_visible()
    expect(leader).to_have_text(HOSTILE)
    assert f"other={other}" in page.url


def test_the_profile_leads_to_a_columns_charts(app, dataset):
    page = app.open(dataset, "viewer")
    expect(page.get_by_role("columnheader", name=HOSTILE)).to_be_visible()
    assert_accessible(page)
    page.get_by_role("tab", name="Profile").click()
    page.get_by_label("Type", exact=True).select_option("number")
    expect(page.get_by_role("table", name="Columns").get_by_role("button")).to_have_text([HOSTILE, "flow"])
    page.get_by_role("button", name=HOSTILE).click()
    expect(page.get_by_role("dialog").locator("svg text", has_text=HOSTILE)).to_have_count(2)
    assert_accessible(page)


def test_a_second_upload_is_a_version_that_only_its_owner_deletes(app):
    upload(app.real.client("analyst"), LINE, name := f"{uuid4().hex}.csv")
    page = app.open(f"/data?search={name}", "analyst")
    expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()
    assert_accessible(page)
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": b"a,b\n1,2\n"})
    page.get_by_role("tab", name="Versions").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {name} (version 2)").click()
    assert download.value.path().read_bytes() == b"a,b\n1,2\n"
    page.get_by_role("button", name=f"Delete {name}").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    page.get_by_role("searchbox", name="Find a dataset").fill(name)
    expect(page.get_by_role("table", name="Datasets").get_by_role("row")).to_have_count(2)
