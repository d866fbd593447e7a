"""The Cluster screen, in Chromium, over real workers."""

import pytest
from playwright.sync_api import expect

from tests.backend.api.support import ok
from tests.browser.support import HOSTILE, App, chromium, serious_violations
from tests.cluster.support import running_cluster


@pytest.mark.cluster
def test_workers_come_and_go_and_a_blocked_step_says_why(tmp_path):
    with running_cluster(tmp_path) as cluster, chromium() as browser:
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
