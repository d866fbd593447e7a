import pytest
from playwright.sync_api import expect

from tests.backend.api.support import investigate, ok, upload
from tests.browser.support import HOSTILE, App, serious_violations
from tests.cluster.support import running_cluster


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_one_machine_is_a_cluster_of_one(app, scheme):
    client = app.real.client("analyst")
    investigate(client, upload(client, line="cluster"))
    page = app.open("/cluster", "viewer", scheme)
    row = page.get_by_role("table", name="Workers").get_by_role("row", name="server")
    expect(row).to_contain_text("of 2")
    expect(row.get_by_role("cell").nth(5)).not_to_have_text("0")
    expect(page.get_by_role("img", name="CPU")).to_contain_text("% of the machine")
    assert serious_violations(page) == []


def test_workers_come_and_go_and_a_blocked_step_says_why(browser, tmp_path):
    with running_cluster(tmp_path) as cluster:
        page = (app := App(browser, cluster.server)).open("/cluster", "viewer")
        expect(page.get_by_text("No worker has joined")).to_be_visible()
        worker = cluster.join(HOSTILE, "<b>spark</b>")
        workflow = {"version": 1, "name": "test", "nodes": [{"id": HOSTILE, "type": "wait_on_r"}]}
        ok(cluster.admin.post("/api/runs", json={"workflow": workflow}))
        expect(page.get_by_text("Waiting for a worker with the tag 'r'. This holds up 1 step")).to_be_visible()
        row = page.get_by_role("row", name=HOSTILE)
        expect(row).to_contain_text("<b>spark</b>")
        (chart := page.get_by_role("img", name="Completed steps per worker")).scroll_into_view_if_needed()
        expect(chart).to_contain_text("<img src=x")
        assert serious_violations(page) == []
        worker.process.terminate()
        expect(row).to_contain_text("Left")
        app.close()
    assert app.faults == []
