import pytest
from playwright.sync_api import expect

from tests.backend.api.support import investigate, upload
from tests.browser.support import serious_violations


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
