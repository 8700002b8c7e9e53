"""Schedules with the meaning that cron gives them."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Cron:
    def __init__(self, expression: str, timezone: str) -> None:
        self.expression = _NICKNAMES.get(expression.strip().lower(), expression)
        self.zone = ZoneInfo(timezone)
        fix = 'Write minute, hour, day, month and weekday, such as "0 3 * * *", or "@daily"'
        if len(self.expression.split()) != 5:
            raise ValueError(f"'{expression}' does not have five fields. {fix}")
        try:
            self.next_after(datetime.now(UTC))
        except (CronSimError, StopIteration) as error:
            raise ValueError(f"'{expression}' never fires ({str(error).lower()}). {fix}") from None

    def next_after(self, moment: datetime) -> datetime:
        times = (time.astimezone(UTC) for time in CronSim(self.expression, moment.astimezone(self.zone)))
        # Started inside the hour that repeats in autumn, cronsim first yields a time in the past.
        return next(time for time in times if time > moment)
