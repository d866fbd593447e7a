"""A line on which a hot oven, or tool 1.10 at low pressure, makes scrap."""

import numpy as np
import polars as pl


def production(seed=0, lots=60, size=30, hotter=0.0, blind=False):
    """`blind`: scrap has another cause, which no column shows."""
    rng, count = np.random.default_rng(seed), lots * size
    lot = np.repeat(np.arange(lots), size)
    oven = 180 + hotter + 1.5 * rng.normal(size=lots)[lot] + 4 * rng.normal(size=count)
    pressure, tool = rng.normal(5, 1, count), rng.choice(["1.10", "007", "B"], count)
    is_bad = rng.random(count) < (0.1 if blind else np.where((oven > 187) | (tool == "1.10") & (pressure < 4), 0.97, 0))
    return pl.DataFrame(
        {
            "unit_id": [f"U{seed}-{number}" for number in range(count)],
            "lot": [f"L{seed}-{number}" for number in lot],
            "oven": oven.round(2),
            "pressure": pressure.round(3),
            "tool": tool,
            "humidity": rng.normal(40, 3, count).round(2),
            "grade": np.where(is_bad, "SCRAP", "OK"),
        }
    )
