"""Days, weeks, months and times, as tasks hold them. Each reader raises ValueError on junk."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dibs.core.text import fold

_DATELESS_KEYWORDS = ("thisyear", "nextyear", "someday", "sometime")
_KEYWORDS = {"today", "tomorrow", "thisweek", "nextweek", "thismonth", "nextmonth"}
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# A month and a year have the lengths that Jotter's filters give them.
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}
_LOCAL_TIME = r"([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2})(?::[0-9]{2}(?:\.[0-9]++)?)?"


def day(text: str) -> str:
    """`2026-10-14`, with any time cut off."""
    if text[4:5] != "-" or text[7:8] != "-" or text[10:11] not in ("", "T", "t", " "):
        raise ValueError(text)
    date.fromisoformat(text[:10])
    return text[:10]


@lru_cache(maxsize=4096)
def is_day(text: str) -> bool:
    """Whether `text` is a day and nothing more."""
    try:
        return day(text) == text
    except ValueError:
        return False


def weekday(word: str) -> int | None:
    """0 for `monday` or `mon`, and so on."""
    return next((n for n, name in enumerate(_WEEKDAYS) if word in (name, name[:3])), None)


def day_word(text: str, today: date) -> date | None:
    """The day that `tomorrow`, `fri` or `-2w` means, or None. On a Friday, `friday` is today."""
    word = text.strip().lower()
    if (wanted := weekday(word)) is not None:
        days = (wanted - today.weekday()) % 7
    elif distance := re.fullmatch("([-+]?[0-9]{1,9})([dwmy])", word):
        days = int(distance[1]) * _DAYS_IN[distance[2]]
    elif word in _DAYS_AWAY:
        days = _DAYS_AWAY[word]
    else:
        return None
    try:
        return today + timedelta(days=days)
    except OverflowError:
        return None


def is_keyword(text: str) -> bool:
    """Whether `text` is one of the words that older files have in place of a planned date."""
    return not text[:1].isdigit() and (fold(text) in _KEYWORDS or fold(text) in _DATELESS_KEYWORDS)


def period(text: str, today: date) -> str | None:
    """A day, `2026-W42` or `2026-10`. None for a keyword that stands for no date."""
    if is_keyword(text):
        return _resolve(fold(text), today)
    match = len(text) < 10 and re.fullmatch("([0-9]{4})-([Ww]?)([0-9]{2})", text)
    if not match:
        return day(text)
    if match[2]:
        date.fromisocalendar(int(match[1]), int(match[3]), 1)
    else:
        date(int(match[1]), int(match[3]), 1)
    return text.upper()


def span(text: str) -> tuple[date, date]:
    """The first and the last day of a day, a week or a month, as `period` gives it."""
    if len(text) == len("2026-12"):
        first = date.fromisoformat(f"{text}-01")
        return first, _last_of_month(first)
    first = date.fromisoformat(text)
    # The calendar ends on a Friday, in the middle of its last week.
    days_left = min(6, (date.max - first).days) if "W" in text else 0
    return first, first + timedelta(days=days_left)


def is_later(text: str, today: date) -> bool:
    """Whether a day, a week or a month has yet to start."""
    return span(text)[0] > today


def _last_of_month(first: date) -> date:
    if first.month == 12:
        return first.replace(day=31)
    return first.replace(month=first.month + 1) - timedelta(days=1)


def start_of(text: str) -> date:
    """A time as a datetime, and a day, a week or a month as its first day."""
    return moment(text) if len(text) > len("2026-12-24") else span(text)[0]


def _resolve(keyword: str, today: date) -> str | None:
    ahead = int(keyword == "tomorrow" or keyword.startswith("next"))
    if keyword in _DATELESS_KEYWORDS:
        return None
    if keyword.endswith("week"):
        year, week, _ = (today + timedelta(weeks=ahead)).isocalendar()
        return f"{year}-W{week:02}"
    if keyword.endswith("month"):
        return (today.replace(day=1) + timedelta(days=31 * ahead)).isoformat()[:7]
    return (today + timedelta(days=ahead)).isoformat()


def reminder(text: str) -> str:
    """A local day and time, to the minute."""
    match = re.fullmatch(_LOCAL_TIME, text)
    if not match:
        raise ValueError(text)
    return datetime.fromisoformat(f"{match[1]}T{match[2]}").isoformat(timespec="minutes")


def moment(text: str) -> datetime:
    """An ISO time. One without an offset counts as UTC."""
    parsed = datetime.fromisoformat(text)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
