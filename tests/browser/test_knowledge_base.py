import polars as pl
from playwright.sync_api import expect

from tests.backend.api.support import upload
from tests.browser.findings import investigated, table
from tests.browser.support import HOSTILE, assert_accessible, choose


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def test_findings_are_searched_folded_counted_and_exported(app):
    line = investigated(app)
    heat, tool, haze = map(line.on, (HOSTILE, "etch_tool", "haze"))
    line.review(haze, "rejected")
    line.review(heat, "confirmed", comment="Seen on the pyrometer")
    page = app.open("/knowledge", "viewer")
    page.get_by_role("combobox", name="Line").fill(line.name)
    page.get_by_role("option", name=line.name, exact=True).click()
    listed = page.get_by_role("table").get_by_role("link")
    expect(listed).to_have_text([tool["text"], heat["text"]])
    page.get_by_role("button", name="1 rejected finding").click()
    expect(listed).to_have_text([tool["text"], heat["text"], haze["text"]])
    assert_accessible(page)
    choose(page, "Equipment", "etch_tool T3")
    expect(listed).to_have_text([tool["text"]])
    page.go_back()
    page.get_by_role("searchbox").press_sequentially("pyrometer")
    expect(listed).to_have_text([heat["text"]])
    assert pl.read_excel(downloaded(page, "Export to Excel"))["Finding"].to_list() == [heat["text"]]
    report = downloaded(page, "Download a report")
    assert (b"Seen on the pyrometer" in report, b"etch_tool" in report) == (True, False)

    page.get_by_role("tab", name="Summary").click()
    page.get_by_text("Top parameters").scroll_into_view_if_needed()
    expect(page.get_by_role("img", name="Top parameters")).to_contain_text(HOSTILE)
    assert_accessible(page)
    page.get_by_role("link", name=HOSTILE).click()
    expect(listed).to_have_text([heat["text"]])


def test_an_action_is_recorded_and_checked_on_newer_data(app):
    line = investigated(app)
    upload(line.client, table(2, units=4000, fixed_from=2000), "after the damper.csv", line=line.name)
    page = app.open(f"/findings/{line.on(HOSTILE)['id']}", "expert")
    page.get_by_role("button", name="Record an action").click()
    page.get_by_label("What was done").fill(HOSTILE)
    page.get_by_label("In effect from").fill("soon")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'soon' is not")
    page.get_by_label("In effect from").fill("2000")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Check on newer data").click()
    choose(page, "Data", "after the damper.csv")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.get_by_role("dialog", name="Before and after")).to_contain_text("It improved")
    page.keyboard.press("Escape")
    expect(page.get_by_text("It worked")).to_be_visible()
    assert_accessible(page)
    page.goto(f"/knowledge?tab=actions&line={line.name}")
    expect(page.get_by_role("row").filter(has_text=HOSTILE)).to_contain_text("It worked")
    assert_accessible(page)
