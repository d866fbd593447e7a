"""The times that a cron expression stands for in a time zone."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from yieldminer_algorithms.errors import InputError, nearest

_zones = cache(available_timezones)


def time_after(cron: str, zone: str, after: datetime) -> datetime:
    """The first time that is later than `after`, in UTC."""
    if zone not in _zones():
        raise InputError(f"There is no time zone '{zone}'. {nearest(zone, sorted(_zones()))}")
    if len(cron.split()) != 5:
        raise InputError("A cron expression has five fields: minute, hour, day, month and weekday, as in '0 6 * * *'.")
    try:
        times = (time.astimezone(UTC) for time in CronSim(cron, after.astimezone(ZoneInfo(zone))))
        # Asked during an hour that the clocks repeat, cronsim may answer with that hour's first pass.
        return next(time for time in times if time > after)
    except CronSimError as error:
        raise InputError(f"'{cron}' is not a cron expression: {str(error).lower()}.") from None
    except StopIteration:
        raise InputError(f"The cron expression '{cron}' names a day that never comes.") from None
