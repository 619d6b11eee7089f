"""A repeat rule as a person types it: `weekly`, `every 2 months from due`, `every mon, thu`."""

import re
from typing import NamedTuple

from dibs.formats import dates

_ADVERBS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_UNITS = {word: unit for unit in _ADVERBS.values() for word in (unit, f"{unit}s", unit[0])}
_FREQUENCIES = {unit: adverb.upper() for adverb, unit in _ADVERBS.items()}
_DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


class TypedRule(NamedTuple):
    every: int
    unit: str
    #: `due` or `completion`, if it says.
    start: str | None = None
    #: As RFC 5545 has them. Jotter's kind of rule has no way to name weekdays.
    weekdays: tuple[str, ...] = ()

    def as_rfc_5545(self) -> str:
        interval = f";INTERVAL={self.every}" if self.every > 1 else ""
        weekdays = f";BYDAY={','.join(self.weekdays)}" if self.weekdays else ""
        return f"FREQ={_FREQUENCIES[self.unit]}{interval}{weekdays}"


def read(text: str) -> TypedRule:
    """Raises ValueError on any other words."""
    words = re.findall("[0-9]++|[^\\s,0-9]++", text.lower())
    start = None
    if words[-2:] in (["from", "due"], ["from", "completion"]):
        start, words = words[-1], words[:-2]
    words = words[1:] if words[:1] == ["every"] else words
    if words in (["weekday"], ["weekdays"]):
        return TypedRule(1, "week", start, _DAY_CODES[:5])
    days = [dates.weekday(word.removesuffix("s")) for word in words if word != "and"]
    if days and None not in days:
        return TypedRule(1, "week", start, tuple(c for n, c in enumerate(_DAY_CODES) if n in days))
    match words:
        case [word] if word in _ADVERBS or word in _UNITS:
            return TypedRule(1, _ADVERBS.get(word) or _UNITS[word], start)
        case [number, unit] if re.fullmatch("[1-9][0-9]{0,3}", number) and unit in _UNITS:
            return TypedRule(int(number), _UNITS[unit], start)
    raise ValueError(text)
