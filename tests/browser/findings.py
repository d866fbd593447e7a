"""A line with findings, for the screens that show them."""

from tests.backend.api.test_knowledge import Line, made
from tests.browser.support import HOSTILE


def table(seed=1, **settings):
    """Its largest cause is the column HOSTILE, from about 205; the others are etch_tool and haze."""
    return made(seed, risk=0.6, **settings).rename({"ovenTemp": HOSTILE})


def investigated(app):
    line = Line(app.real.client("expert"))
    line.run(table())
    return line
