"""The app in Chromium: the script before its first screen, and its longest stalls on a wide table and a large graph."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.backend.api.support import Real, upload
from tests.browser.building import opened
from tests.browser.support import App, chromium
from yieldminer.server.config import Config

COLUMNS, NODES = 10_000, 200
WATCH = """() => {
    window.longest = 0;
    const note = (list) => list.getEntries().forEach(({duration}) => (longest = Math.max(longest, duration)));
    new PerformanceObserver(note).observe({type: "longtask"});
}"""
STALL = "setTimeout(() => { for (const end = performance.now() + 600; performance.now() < end; ); })"


@dataclass(frozen=True)
class Budget:
    work: str
    measured: float
    most: float
    unit: str

    @property
    def holds(self):
        return self.measured < self.most

    def __str__(self):
        missed = "" if self.holds else " MISSED"
        return f"{self.work}: {self.measured:,.0f} {self.unit}, against {self.most:,.0f}{missed}"


def longest_stall(page, work, act):
    """Chromium reports no task of under 50 ms, so 0 means that all were shorter."""
    page.wait_for_load_state("networkidle")
    page.evaluate(WATCH)
    act()
    page.wait_for_timeout(1_500)
    longest = page.evaluate("longest")
    # A deaf observer would pass any page.
    page.evaluate(STALL)
    page.wait_for_function("() => longest >= 590")
    return Budget(f"Longest stall {work}", longest, 200, "ms")


def first_screen(app):
    page = app.open("/")
    expect(page.get_by_text("Drop a file of production data")).to_be_visible()
    page.wait_for_load_state("networkidle")
    sizes = "performance.getEntriesByType('resource').filter(e => e.name.endsWith('.js')).map(e => e.encodedBodySize)"
    return Budget("Compressed script for the first screen", sum(page.evaluate(sizes)) / 1_000, 300, "kB")


def wide_table(app):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(500, COLUMNS)).round(3))
    page = app.open(f"/data/{upload(app.real.client('analyst'), frame)}")
    page.get_by_role("cell").first.hover()

    def scroll():
        # Slowly, then in leaps over the whole width.
        for step in [120] * 100 + [20_000] * 100:
            page.mouse.wheel(step, 20)
            page.wait_for_timeout(30)
        expect(page.get_by_role("columnheader", name=frame.columns[-1])).to_be_in_viewport()

    return longest_stall(page, f"while scrolling {COLUMNS:,} columns", scroll)


def large_graph(app):
    nodes = [{"id": "n0", "type": "read_table", "settings": {"source": {"input": "dataset"}}}]
    nodes += [{"id": f"n{n}", "type": "derive", "settings": {"name": f"x{n}", "formula": "1"}} for n in range(1, NODES)]
    edges = [{"from": f"n{max(n - 20, 0)}", "to": f"n{n}"} for n in range(1, NODES)]
    draft = {"version": 1, "name": "Large", "inputs": {"dataset": {"type": "source"}}, "nodes": nodes, "edges": edges}
    page = opened(app, draft).page
    expect(page.locator(".react-flow__node")).to_have_count(NODES)

    def drag():
        for number in (0, 20, 150):
            (node := page.locator(f'.react-flow__node[data-id="steps:n{number}"]')).hover()
            before = node.bounding_box()
            page.mouse.down()
            page.mouse.move(before["x"] - 30, before["y"] - 60, steps=60)
            page.mouse.up()
            page.wait_for_timeout(1_500)
            assert node.bounding_box() != before

    return longest_stall(page, f"while dragging in a graph of {NODES} nodes", drag)


def run():
    with TemporaryDirectory() as folder, Real(Config(home=Path(folder, "home"))) as real, chromium() as browser:
        for measure in (first_screen, wide_table, large_graph):
            yield measure(app := App(browser, real))
            app.close()
