"""No edit is lost, whatever happens between the browser and the server."""

import re

from playwright.sync_api import expect

from tests.backend.api.support import ok, upload
from tests.backend.api.test_workflows import FRAME, filtering
from tests.browser.building import Bench, opened
from tests.browser.support import serious_violations
from tests.browser.test_signing_in import invited, set_password, sign_in

SAVES = re.compile(r"/api/workflows/\d+$")


def rename(bench, name):
    bench.page.get_by_label("Name of the workflow").fill(name)


def test_an_expired_sign_in_loses_no_draft(app):
    page = invited(app, "builder of drafts", role="analyst")
    set_password(page)
    page.get_by_role("link", name="Workflows").click()
    page.get_by_role("link", name="New workflow").click()
    bench = Bench(page)
    bench.add("Read table")
    bench.stored()
    page.context.clear_cookies()
    rename(bench, "Typed while signed out")
    expect(page.get_by_role("dialog", name="Sign in again")).to_be_visible()
    sign_in(page)
    stored = bench.stored()
    assert (stored["name"], len(stored["draft"]["nodes"])) == ("Typed while signed out", 1)


def test_edits_outlive_a_lost_connection_and_a_closed_tab(app):
    bench = opened(app, filtering("temp > 1"))
    page, context = bench.page, bench.page.context
    bench.stored()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route(SAVES, lose_the_answer, times=1)
    rename(bench, "The answer was lost")
    assert bench.stored()["name"] == "The answer was lost"
    page.route(SAVES, lambda route: route.abort())
    rename(bench, "The tab was closed")
    expect(page.get_by_role("status", name="Saving")).to_have_text("Kept in this browser")
    address = page.url
    page.close()
    (page := context.new_page()).goto(address)
    expect(page.get_by_label("Name of the workflow")).to_have_value("The tab was closed")
    assert Bench(page).stored()["name"] == "The tab was closed"


def test_a_change_from_elsewhere_is_never_overwritten_unasked(app):
    bench = opened(app, filtering("temp > 1"))
    page, admin = bench.page, app.real.client("admin")

    def changed_elsewhere(name):
        route = f"/api/workflows/{(stored := bench.stored())['id']}"
        ok(admin.put(route, json={"revision": stored["revision"], "draft": stored["draft"] | {"name": name}}))
        return route

    changed_elsewhere("Theirs")
    rename(bench, "Not wanted")
    expect(page.get_by_text("changed elsewhere")).to_be_visible()
    assert serious_violations(page) == []
    bench.press("Load the other draft")
    expect(page.get_by_label("Name of the workflow")).to_have_value("Theirs")
    route = changed_elsewhere("Theirs again")
    rename(bench, "Wanted")
    bench.press("Save mine as a new workflow")
    page.wait_for_url(lambda url: not url.endswith(route.removeprefix("/api")))
    assert (bench.stored()["name"], ok(admin.get(route))["name"]) == ("Wanted", "Theirs again")


def test_a_workflow_is_scheduled_restored_exported_and_imported(app):
    admin = app.real.client("admin")
    inputs = {"dataset": upload(admin, FRAME, "daily.csv", line="scheduled")}
    bench = opened(app, filtering("temp > 1") | {"name": "Daily"}, inputs, scheme="dark")
    page = bench.page
    bench.more("Schedule")
    bench.choose("When", "Monday to Friday", page)
    page.get_by_role("textbox", name="At", exact=True).fill("07:30")
    assert serious_violations(page) == []
    bench.press("Save")
    expect(page.get_by_text("The next run is on")).to_be_visible()
    address = page.url
    page.goto("/schedules")
    bench.press("Change Daily")
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value("daily.csv")
    bench.choose("Time zone", "Asia/Shanghai", page)
    bench.press("Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.goto(address)
    schedule = ok(admin.get("/api/schedules"))["items"][0]
    ok(admin.delete(f"/api/schedules/{schedule['id']}"))
    assert (schedule["cron"], schedule["timezone"]) == ("30 7 * * MON-FRI", "Asia/Shanghai")
    newest = {"dataset": {"newest": "daily.csv", "line": "scheduled"}}
    assert schedule["submission"] == {"workflow": bench.stored()["id"], "inputs": newest}

    rename(bench, "Spoiled")
    bench.more("Versions")
    bench.press("Restore")
    expect(page.get_by_label("Name of the workflow")).to_have_value("Daily")
    with page.expect_download() as download:
        bench.more("Export")
    first = bench.stored()
    page.goto("/workflows")
    page.locator("[type=file]").set_input_files(download.value.path())
    second = bench.stored()
    assert (second["draft"], second["inputs"]) == (first["draft"], {})
    assert second["id"] != first["id"]
