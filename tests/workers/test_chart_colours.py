"""The app's dark theme swaps only the colours that it knows."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
COLOUR = re.compile(r'"(#[0-9a-f]{6}|rgba?\([^)]*\))"')


def test_every_very_light_or_dark_colour_has_a_twin_for_the_dark_theme():
    known = COLOUR.findall((ROOT / "frontend/src/shared/view/colours.ts").read_text("utf-8"))
    views = (ROOT / "workers/yieldminer_workers/views").glob("*.py")
    used = {colour for view in views for colour in COLOUR.findall(view.read_text("utf-8"))}
    assert len(used) > 10
    for colour in used - {*known, "rgba(0,0,0,0)"}:
        channels = bytes.fromhex(colour[1:]) if colour[0] == "#" else map(int, re.findall(r"\d+", colour)[:3])
        assert 90 < sum(channels) / 3 < 180, colour
