"""RFC 5545 rules as TaskNotes writes them: `DTSTART:20270301;FREQ=WEEKLY;BYDAY=MO`.

A task is finished by the day, so only a rule's days matter. Its times are the user's own, even
with a `Z`, which TaskNotes adds without converting. Each ValueError ends the sentence "the rule…".
"""

import re
from collections.abc import Container, Mapping
from datetime import MAXYEAR, date, datetime, time
from typing import NamedTuple

from dateutil.rrule import rrulestr

_TIME = "([0-9]{8})(?:T([0-9]{6})Z?)?"
_START = re.compile(f"DTSTART(?:;(?:TZID|VALUE)=[^:;]++)*+[:=]{_TIME}", re.IGNORECASE)
_SECONDS_IN = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
_SECONDS_IN_DAY = 86400
_FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", *_SECONDS_IN)
_TIMES_OF_DAY = ("BYHOUR", "BYMINUTE", "BYSECOND")
_WEEKDAY = "(?:MO|TU|WE|TH|FR|SA|SU)"
_ITEMS = {
    "INTERVAL": "0*+[1-9][0-9]{0,8}",
    "COUNT": "0*+[1-9][0-9]{0,8}",
    "UNTIL": _TIME,
    "WKST": _WEEKDAY,
    "FREQ": "|".join(_FREQUENCIES),
    "BYDAY": f"(?:[-+]?(?:[1-9]|[1-4][0-9]|5[0-3]))?{_WEEKDAY}",
}
#: The lowest and highest number in each list. Only those that start at 0 may hold it.
_RANGES = {
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 60),
}
_LONGEST = 500
_MOST_POSITIONS = 12
# dateutil walks from a rule's start, and ends a vain search only in the year 9999. So the start
# must be near, and the walk is made in a late century whose calendar is the same as ours.
_MOST_YEARS_BEHIND = 200
_FEWEST_YEARS_AHEAD = 100
_CALENDAR_CYCLE = 400


class Recurrence(NamedTuple):
    """`text` is as the note has it, and `parts` are all but its start."""

    text: str
    start: datetime | None
    parts: Mapping[str, str]

    def starting(self, start: date, at: time | None = None) -> "Recurrence":
        """The same rule from another day. The rest of its text stays, its time of day too."""
        day = start.isoformat().replace("-", "")
        if found := _START.search(self.text):
            return parse(self.text[: found.start(1)] + day + self.text[found.end(1) :])
        clock = f"T{at:%H%M%S}Z" if at else ""
        return parse(f"DTSTART:{day}{clock};{re.sub('(?i)^RRULE:', '', self.text)}")

    def first_day(self, earliest: date, passed_over: Container[date] = ()) -> date | None:
        """Its first day from `earliest` on, or None if it has run out."""
        start = self.start or datetime.combine(earliest, time())
        if earliest.year - start.year > _MOST_YEARS_BEHIND:
            raise ValueError(f"starts more than {_MOST_YEARS_BEHIND} years back")
        room = MAXYEAR - _FEWEST_YEARS_AHEAD - max(earliest.year, start.year)
        shift = max(room, 0) // _CALENDAR_CYCLE * _CALENDAR_CYCLE
        parts = _by_the_day(self.parts)
        until = _moment(parts.pop("UNTIL"), time.max) if "UNTIL" in parts else datetime.max
        line = ";".join(f"{name}={value}" for name, value in parts.items())
        try:
            for late in rrulestr(line, dtstart=start.replace(year=start.year + shift)):
                moment = late.replace(year=late.year - shift)
                if moment > until:
                    return None
                if moment.date() >= earliest and moment.date() not in passed_over:
                    return moment.date()
        except (ValueError, IndexError):  # as for the 40th Monday of a month
            raise ValueError("names no day that can come") from None
        if self.parts.keys() & {"COUNT", "UNTIL"}:
            return None
        raise ValueError("names no day that can come")


def parse(text: str) -> Recurrence:
    if len(text) > _LONGEST:
        raise ValueError(f"is longer than {_LONGEST} characters")
    found = _START.search(text)
    start = _moment("T".join(filter(None, found.groups())), time()) if found else None
    parts: dict[str, str] = {}
    for part in filter(None, re.split(r"[;\s]|RRULE:", _START.sub(";", text, count=1).upper())):
        name, _, value = part.partition("=")
        if name in parts or not _is_usable(name, value):
            raise ValueError(f"can't have {part!r:.40}")
        parts[name] = value
    if "FREQ" not in parts:
        raise ValueError("has no FREQ")
    if "UNTIL" in parts:
        _moment(parts["UNTIL"], time())
    if parts.get("BYSETPOS", "").count(",") >= _MOST_POSITIONS:
        raise ValueError(f"has more than {_MOST_POSITIONS} places in BYSETPOS")
    _by_the_day(parts)
    return Recurrence(text.strip(), start, parts)


def _is_usable(name: str, value: str) -> bool:
    items = value.split(",") if name.startswith("BY") else [value]
    if name not in _RANGES:
        return name in _ITEMS and all(re.fullmatch(_ITEMS[name], item) for item in items)
    lowest, highest = _RANGES[name]
    if not all(re.fullmatch("[-+]?[0-9]{1,3}", item) for item in items):
        return False
    return all(lowest <= n <= highest and (n or not lowest) for n in map(int, items))


def _moment(text: str, usual_time: time) -> datetime:
    day, _, clock = text.removesuffix("Z").partition("T")
    try:
        return datetime.combine(
            date.fromisoformat(day), time.fromisoformat(clock) if clock else usual_time
        )
    except ValueError:
        raise ValueError(f"has {text}, which is not a time") from None


def _by_the_day(parts: Mapping[str, str]) -> dict[str, str]:
    """A rule that has the same days, and comes once on each."""
    daily = {name: value for name, value in parts.items() if name not in _TIMES_OF_DAY}
    unclear = ValueError("counts times within a day, and tasks repeat by the day")
    within_day = parts["FREQ"] in _SECONDS_IN
    if within_day:
        interval = int(parts.get("INTERVAL", 1))
        days, seconds = divmod(_SECONDS_IN[parts["FREQ"]] * interval, _SECONDS_IN_DAY)
        if (days and seconds) or (interval > 1 and len(daily) < len(parts)):
            raise unclear
        daily |= {"FREQ": "DAILY", "INTERVAL": str(days or 1)}
    several_a_day = within_day or any("," in parts.get(name, "") for name in _TIMES_OF_DAY)
    if several_a_day and "COUNT" in parts:
        raise unclear
    if "BYSETPOS" in parts and (several_a_day or daily["FREQ"] == "DAILY"):
        raise unclear
    return daily
