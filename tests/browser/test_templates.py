"""The templates that watch the line, started from the list of workflows."""

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.backend.api.support import finished, upload
from tests.browser.building import Bench
from tests.browser.support import HOSTILE

# What is chosen in the dialog besides the dataset, and a part of the lead sentence.
TEMPLATES = {
    "Catch rare defects": ({"Outcome": "grade"}, "A model of %{x}"),
    "Compare classifiers": ({"Outcome": "grade"}, "best of 9 classifiers"),
    "Unusual units": ({"Outcome": "grade"}, "later units are unlike the earlier good ones"),
    "Control chart": ({"Parameter": HOSTILE}, f"{HOSTILE} shifted up"),
    "Unstable parameters": ({}, f"The least stable is {HOSTILE}"),
}


def test_each_template_shows_its_verdict_and_draws_a_chart(app, real):
    row, (first, second) = np.arange(240), np.random.default_rng(0).normal(size=(2, 240))
    bad = np.isin(row % 48, [1, 3, 4])
    columns = {"%{x}": first + 2.5 * bad, HOSTILE: second + 2 * (row >= 100), "grade": np.where(bad, "fail", "pass")}
    bench = Bench(page := app.open("/workflows", "analyst", "dark"))
    with real.client("admin") as admin:
        upload(admin, pl.DataFrame(columns), "watched.csv", line="watched")
        for template, (choices, lead) in TEMPLATES.items():
            bench.press(f"Run {template}")
            for label, option in {"Dataset": "watched.csv", **choices}.items():
                bench.choose(label, option, page.get_by_role("dialog"))
            bench.press("Run")
            page.wait_for_url("**/runs/*")
            assert finished(admin, page.url.rpartition("/")[2])["state"] == "succeeded", template
            expect(page.get_by_text(lead).first).to_be_visible()
            (figure := page.get_by_role("figure").first).scroll_into_view_if_needed()
            expect(figure.locator(".trace").first).to_be_attached()
            page.go_back()
