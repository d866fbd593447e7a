import polars as pl
from playwright.sync_api import expect

from tests.backend.api.support import ok
from tests.browser.findings import investigated, table
from tests.browser.support import HOSTILE, assert_accessible, choose


def opened(page):
    return page.get_by_role("region", name="Evidence").get_by_role("heading", level=2)


def test_findings_are_reviewed_by_keyboard_and_the_next_run_knows(app):
    line = investigated(app)
    first, second, third = line.findings()
    page = app.open(f"/review?line={line.name}", "expert")
    expect(opened(page)).to_have_text(first["text"])
    chart = page.get_by_role("figure").filter(has=page.locator(".xtitle", has_text=HOSTILE))
    for part in (chart, page.get_by_role("button", name="Consequence"), page.get_by_label("Comment")):
        expect(part).to_be_in_viewport(ratio=1)
    assert_accessible(page)

    page.keyboard.type("cSeen on 3 pyrometers, ruk")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(opened(page)).to_have_text(second["text"])
    page.keyboard.press("k")
    expect(page.get_by_label("Comment")).to_have_value("Seen on 3 pyrometers, ruk")
    assert len(line.findings(status="unreviewed")) == 3
    page.keyboard.press("3")
    expect(opened(page)).to_have_text(second["text"])
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Rejected")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("1")
    for finding in (second, third):
        expect(opened(page)).to_have_text(finding["text"])
        page.keyboard.press("4" if finding["parameters"] == ["haze"] else "2")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    page.goto(f"/knowledge?run={line.run(table(2))['id']}")
    expect(page.get_by_role("row").filter(has_text=HOSTILE)).to_contain_text("Confirmed")
    expect(page.get_by_role("row").filter(has_text="etch_tool")).to_contain_text("Already known")
    expect(page.get_by_role("row").filter(has_text="haze")).to_have_count(0)
    line.review(first, "known")
    page.goto(f"/review?line={line.name}")
    expect(page.get_by_role("note")).to_contain_text("The reviewers disagree")
    expect(page.get_by_role("list", name="Reviews").get_by_text("Seen on 3 pyrometers")).to_be_visible()
    expect(page.get_by_role("list", name="History").get_by_role("listitem").filter(has_text="Found")).to_have_count(2)


def test_a_refined_rule_gets_new_numbers_and_one_of_its_columns_can_be_left_out(app):
    line, frame = investigated(app), table()
    heat = line.on(HOSTILE)
    page = app.open(f"/review?finding={heat['id']}", "expert")
    page.get_by_role("button", name="Refine the rule").click()
    shares = page.get_by_role("row", name="Units affected").get_by_role("cell")
    page.get_by_label(f"Lower limit of {HOSTILE}").fill("")
    page.keyboard.type("203")
    expect(shares.nth(2)).to_have_text(f"{(frame[HOSTILE] >= 203).mean():.1%}")
    choose(page, "Add a condition", "haze")
    expect(page.get_by_role("button", name="Save the rule")).to_be_disabled()
    page.get_by_role("button", name="Drop the condition on haze").click()
    choose(page, "Add a condition", "etch_tool")
    choose(page, "Levels of etch_tool", "T3")
    page.keyboard.press("Escape")
    share = frame.filter(pl.col(HOSTILE) >= 203, etch_tool="T3").height / frame.height
    expect(shares.nth(2)).to_have_text(f"{share:.1%}")
    expect(shares.nth(1)).to_have_text(f"{heat['share']:.1%}")
    assert_accessible(page)
    page.get_by_label("Reason").fill("Only on that tool")
    page.get_by_role("button", name="Save the rule").click()
    expect(opened(page)).to_have_text(f"{HOSTILE} ≥ 203 and etch_tool is T3")
    expect(page.get_by_role("list", name="History")).to_contain_text("Only on that tool")

    page.get_by_role("button", name="Consequence").click()
    page.get_by_role("checkbox", name="etch_tool").check()
    page.get_by_role("button", name="Leave out").click()
    expect(page.get_by_role("button", name="Change my verdict")).to_be_visible()
    (review,) = (shown := ok(line.client.get(f"/api/findings/{heat['id']}")))["reviews"]
    assert review["columns"] == shown["left_out"] == ["etch_tool"]


def test_a_viewer_reads_the_evidence_and_changes_nothing(app):
    line = investigated(app)
    first, second, _ = line.findings()
    ok(line.client.post(f"/api/findings/{first['id']}/actions", json={"text": "New damper", "date": "9"}))
    page, writes = app.open(f"/review?line={line.name}", "viewer"), []
    page.on("request", lambda request: request.method != "GET" and writes.append(request.url))
    expect(opened(page)).to_have_text(first["text"])
    expect(page.get_by_role("region", name="Verdict").get_by_role("button")).to_have_count(0)
    page.keyboard.type("1234rj")
    expect(opened(page)).to_have_text(second["text"])
    page.goto(f"/findings/{first['id']}")
    expect(page.get_by_text("New damper")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Chart"])
    page.goto("/admin/users")
    expect(page.get_by_text("This screen is for admins")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
    assert writes == []
