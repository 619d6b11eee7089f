"""The types of value that fields hold. Each reader takes what a file has, or raises ValueError."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from dibs.core import clock
from dibs.formats import dates
from dibs.formats.yaml.scalars import Raw


class ValueType(NamedTuple):
    #: By which an interface chooses a control or a schema.
    name: str
    read: Callable[[Raw], Any]
    #: What a usable value looks like, for warnings and refusals.
    expected: str
    #: The words allowed, in the order that they sort.
    choices: tuple[str, ...] = ()
    #: Turns what a person may type, such as `tomorrow`, into what a file holds.
    spell_out: Callable[[str], str] = str


def line(raw: Raw) -> str:
    """Text on one line."""
    if not isinstance(raw, str):
        raise ValueError(raw)
    return " ".join(raw.split()) if "\n" in raw or "\r" in raw else raw.strip()


def number(raw: Raw) -> float:
    value = float(line(raw))
    if not math.isfinite(value):
        raise ValueError(raw)
    return value


def time(raw: Raw) -> str:
    text = line(raw)
    datetime.fromisoformat(text)
    return text


def _repeat(raw: Raw) -> dict[str, Any]:
    if not isinstance(raw, dict):
        raise ValueError(raw)
    every = int(line(raw.get("every")))
    unit = line(raw.get("unit")).lower().removesuffix("s")
    start = line(raw.get("from") or "completion").lower()
    if every < 1 or unit not in ("day", "week", "month", "year"):
        raise ValueError(raw)
    if start not in ("completion", "due"):
        raise ValueError(raw)
    return {"every": every, "unit": unit, "from": start}


def _recurrence(raw: Raw) -> str | None:
    """A note may use this key for something else, so it is parsed only when the task is closed."""
    text = line(raw) if isinstance(raw, str) else ""
    return None if text.lower() in ("", "none", "false", "no", "never") else text


def _spell_out_day(text: str) -> str:
    day = dates.day_word(text, clock.today())
    return day.isoformat() if day else text


def _spell_out_period(text: str) -> str:
    """A file that said `next week` would always say so."""
    resolved = dates.is_keyword(text) and dates.period(text, clock.today())
    return resolved or _spell_out_day(text)


def choice(*words: str) -> ValueType:
    """One of these words in any case, or `none` for no value."""

    def read(raw: Raw) -> str | None:
        word = line(raw).lower()
        if word not in words and word != "none":
            raise ValueError(raw)
        return None if word == "none" else word

    def spell_out(text: str) -> str:
        return "" if text.strip().lower() == "none" else text

    return ValueType("choice", read, f"{', '.join(words)} or none", words, spell_out)


TEXT = ValueType("text", line, "text")
NUMBER = ValueType("number", number, "a number")
DAY = ValueType(
    "day", lambda raw: dates.day(line(raw)), "a day such as 2026-12-24", spell_out=_spell_out_day
)
PERIOD = ValueType(
    "period",
    lambda raw: dates.period(line(raw), clock.today()),
    "a day, a week such as 2026-W52, or a month such as 2026-12",
    spell_out=_spell_out_period,
)
TIME = ValueType("time", time, "a time such as 2026-12-24T09:00:00Z")
LOCAL_TIME = ValueType(
    "local time", lambda raw: dates.reminder(line(raw)), "local times such as 2026-12-24T09:00"
)
REPEAT_RULE = ValueType("repeat rule", _repeat, "a rule such as {every: 2, unit: week, from: due}")
RECURRENCE_RULE = ValueType("text", _recurrence, "an RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO")
