"""Jotter's repeat rule, `{every, unit, from}`, and the days that it leads to."""

from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "year": 12}


class Interval(NamedTuple):
    every: int
    unit: str
    #: Whether it counts from the due day, and not from the day that the task was finished.
    from_due: bool = False

    def after(self, day: date, times: int = 1) -> date:
        """Raises ValueError past the year 9999. A shorter month gives its last day."""
        units = self.every * times
        try:
            if self.unit in _DAYS_IN:
                return day + timedelta(days=units * _DAYS_IN[self.unit])
            return day + relativedelta(months=units * _MONTHS_IN[self.unit])
        except (OverflowError, ValueError):
            raise ValueError("leads past the year 9999") from None

    def next_day(self, due: date | None, today: date) -> date:
        """When a task that is finished today comes back."""
        if due is None or not self.from_due:
            return self.after(today)
        if self.unit in _DAYS_IN:
            units_late = (today - due).days // _DAYS_IN[self.unit]
        else:
            months_late = (today.year - due.year) * 12 + today.month - due.month
            units_late = months_late // _MONTHS_IN[self.unit]
        # Each is counted from the due day, so that February doesn't shorten the months after it.
        times = max(units_late // self.every, 1)
        day = self.after(due, times)
        return day if day >= today else self.after(due, times + 1)
