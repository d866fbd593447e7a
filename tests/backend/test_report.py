import shutil

import polars as pl
import pytest

from yieldminer.reports.page import render
from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.views.charts import axis, chart
from yieldminer_workers.views.parts import Grid, Heading, Stats, Text

HOSTILE = "</script><img src=x onerror=alert(1)><b>{{7*7}}"


def test_text_stays_text_in_every_part():
    parts = [Heading(HOSTILE), Text(HOSTILE), Stats([(HOSTILE, HOSTILE)]), Grid({HOSTILE: "text"}, [[HOSTILE]])]
    page = render(HOSTILE, [*parts, chart(HOSTILE, [{"x": [HOSTILE]}], axis(HOSTILE), axis())])
    assert "<img src=x" not in page
    assert page.count("&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&lt;b&gt;{{7*7}}") == 9


@pytest.mark.e2e
def test_the_report_draws_offline_and_prints(command, tmp_path):
    from playwright.sync_api import sync_playwright

    line = simulate(Plan(parameters=100, products=3, defect_codes=True))
    frame = line.table.rename({line.causes[0].parameters[0]: HOSTILE})
    frame.with_columns(pl.col("^.*_tool$") + HOSTILE).write_parquet(tmp_path / "line.parquet")
    line.catalogue.write_csv(tmp_path / "catalogue.csv")
    options = ["--target", "grade", "--catalogue", tmp_path / "catalogue.csv", "--report", tmp_path / "report.html"]
    assert command("analyze", tmp_path / "line.parquet", *options)[0] == 0
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True), []
        for event in ("pageerror", "dialog", "request"):
            page.on(event, lambda what: events.append(getattr(what, "url", str(what))))
        page.on("console", lambda message: message.type == "error" and events.append(message.text))
        page.goto(url := (tmp_path / "report.html").as_uri())
        page.wait_for_function("() => [...document.querySelectorAll('.plot')].every(p => p.querySelector('.trace'))")
        assert events == [url]
        assert "causes of scrap are established" in page.locator("p").first.inner_text()
        assert page.locator(".plot").count() > 10
        assert page.locator("img").count() == 0
        assert any(HOSTILE in title for title in page.locator(".xtitle").all_text_contents())
        page.set_viewport_size({"width": 700, "height": 800})
        page.emulate_media(media="print")
        overflow = "plot => plot.querySelector('svg').clientWidth - plot.clientWidth"
        assert max(plot.evaluate(overflow) for plot in page.locator(".plot").all()) <= 1
        assert page.pdf(format="A4").count(b"/Type /Page\n") > 3
