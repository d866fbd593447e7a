"""A line with findings, for the screens that show them."""

from playwright.sync_api import expect

from tests.backend.api.test_knowledge import Line, made
from tests.browser.support import HOSTILE, serious_violations


def table(seed=1, **settings):
    """Its largest cause is the column HOSTILE, from about 205; the others are etch_tool and haze."""
    return made(seed, risk=0.6, **settings).rename({"ovenTemp": HOSTILE})


def investigated(app):
    line = Line(app.real.client("expert"))
    line.run(table())
    return line


def assert_accessible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
        assert serious_violations(page) == []


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()
