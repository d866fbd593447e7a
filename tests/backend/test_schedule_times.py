from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yieldminer.schedules.times import time_after
from yieldminer_algorithms.errors import InputError

# Forward and back: at 02:00, at midnight, and by half an hour.
CHANGES = {
    "Europe/Berlin": ("2024-03-31", "2024-10-27"),
    "America/New_York": ("2024-03-10", "2024-11-03"),
    "America/Santiago": ("2024-09-08", "2024-04-07"),
    "Australia/Lord_Howe": ("2024-10-06", "2024-04-07"),
}
STEP = timedelta(minutes=15)


def quarters_around(day):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=2)
    return [start + step * STEP for step in range(5 * 96)]


def check(cron, zone, moments, expected):
    for after in moments[: 3 * 96]:
        assert time_after(cron, zone, after) == next(time for time in expected if time > after), after


@pytest.mark.parametrize(("zone", "day"), [(zone, day) for zone, days in CHANGES.items() for day in days])
class TestAcrossAChangeOfClocks:
    @pytest.mark.parametrize(("hour", "minute"), [(0, 0), (0, 30), (1, 30), (2, 0), (2, 15), (3, 0), (6, 0), (23, 30)])
    def test_a_time_of_day_fires_once_a_day_when_the_clock_first_reaches_it(self, zone, day, hour, minute):
        moments = quarters_around(day)
        walls = {time: time.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for time in moments}
        wanted = {wall.replace(hour=hour, minute=minute) for wall in walls.values()}
        reached = [next((time for time in moments if walls[time] >= wall), moments[-1]) for wall in sorted(wanted)]
        check(f"{minute} {hour} * * *", zone, moments, reached)

    def test_an_interval_keeps_its_pace(self, zone, day):
        moments = quarters_around(day)
        assert all(time_after("*/15 * * * *", zone, time) == following for time, following in pairwise(moments))


def test_a_day_that_never_comes_is_refused():
    with pytest.raises(InputError, match="never comes"):
        time_after("0 0 */20 * 1#2", "UTC", datetime(2024, 1, 1, tzinfo=UTC))


@given(st.lists(st.just("*") | st.text("0123*,-/#LW²", min_size=1, max_size=4), min_size=5, max_size=5))
def test_any_expression_gives_a_later_time_or_is_refused(fields):
    after = datetime(2024, 10, 27, 1, 15, tzinfo=UTC)
    with suppress(InputError):
        assert time_after(" ".join(fields), "Europe/Berlin", after) > after
