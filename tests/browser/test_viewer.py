"""A viewer's walk through the whole app."""

import pytest
from playwright.sync_api import expect

from tests.backend.api.support import Real, finished, new_config, ok, upload
from tests.backend.api.test_knowledge import made
from tests.backend.api.test_workflows import filtering
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.library import node_types

CONTROLS = "button, [role=button], [role=switch], input[type=file], textarea"
# A new control fails the test until someone has judged that it only shows something.
ONLY_SHOWS = {
    *("Next", "Previous", "Show more", "Reload", "Chart", "Affected lots", "More", "Download", "Download a report"),
    *("Export", "Export to Excel", "Versions", "Inputs", "Close the panel", "Show all", "Zoom in", "Zoom out"),
    *(f"{kind}{name}" for name in made(1).columns for kind in ("", "number: chart ", "category: chart ")),
    *(node_types()[node.type].title for node in load("root-cause").nodes),
}


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A server of its own, since some controls are named after what is stored."""
    with Real(new_config(tmp_path_factory.mktemp("viewed"), database_url=None)) as server:
        yield server


def stocked(expert):
    """Stores one of everything, and gives the addresses that the menu does not."""
    dataset = upload(expert, made(1, risk=0.6), "line.csv", line="kilns")
    submission = {
        "template": "root-cause",
        "inputs": {"dataset": dataset, "target": "grade"},
    }
    run = finished(expert, ok(expert.post("/api/runs", json=submission))["id"])["id"]
    submission["inputs"]["dataset"] = {"newest": "line.csv", "line": "kilns"}
    timing = {"name": "Yearly", "cron": "0 6 1 1 *", "timezone": "UTC"}
    ok(expert.post("/api/schedules", json={**timing, "submission": submission}))
    workflow = ok(expert.post("/api/workflows", json={"draft": filtering("temp > 1")}))["id"]
    finding = ok(expert.get("/api/findings"))["items"][0]["id"]
    ok(expert.post(f"/api/findings/{finding}/reviews", json={"verdict": "confirmed"}))
    ok(expert.post(f"/api/findings/{finding}/actions", json={"text": "New damper", "date": "9"}))
    return [
        *(f"/investigate/{dataset}", f"/investigations/{run}", f"/findings/{finding}", f"/data/{dataset}"),
        *(f"/workflows/{workflow}?step=some", "/workflows/new", f"/runs/{run}", "/schedules", "/admin/users"),
    ]


def controls(page):
    """The names of those that can be used, once the screen has loaded."""
    main = page.get_by_role("main")
    expect(main.get_by_role("heading", level=1)).to_be_attached()
    expect(page.get_by_role("status", name="Loading")).to_have_count(0)
    names = main.locator(CONTROLS).evaluate_all(
        """all => all.filter(each => !each.disabled && each.role !== "tab" && each.ariaHidden !== "true")
            .map(each => each.ariaLabel || each.textContent.trim() || each.outerHTML)"""
    )
    for opener in main.locator("button[aria-haspopup=menu]").all():
        opener.click()
        expect(menu := page.get_by_role("menu")).to_be_visible()
        names += menu.locator("button").all_text_contents()
        opener.click()
        expect(menu).to_have_count(0)
    return names


def test_no_screen_offers_a_viewer_a_control_that_changes_anything(app, real):
    with real.client("expert") as expert:
        details = stocked(expert)
    page, found = app.open("/", "viewer"), set()
    menu = page.get_by_role("navigation", name="Main")
    expect(menu.get_by_role("link", name="Runs")).to_be_visible()
    listed = menu.get_by_role("link").evaluate_all("links => links.map(link => link.pathname)")
    assert "/admin" not in listed
    for address in dict.fromkeys([*listed, *details]):
        page.goto(address, wait_until="networkidle")
        found |= {(address, name) for name in controls(page)}
        for name in page.get_by_role("tab", selected=False).all_text_contents():
            page.get_by_role("tab", name=name, exact=True).click()
            expect(page.get_by_role("tab", name=name, exact=True, selected=True)).to_be_visible()
            found |= {(address, name) for name in controls(page)}
    unjudged = sorted(f"{address}: {name}" for address, name in found if name not in ONLY_SHOWS)
    assert not unjudged, "\n".join(unjudged)

    # The same search finds what others may do.
    assert "Delete Yearly" in controls(app.open("/schedules", "admin"))
