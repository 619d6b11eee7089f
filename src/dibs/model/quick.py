"""Quick add: a title with its tags, priority and days typed into it."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.formats import dates
from dibs.model.fields import PRIORITY

# What is in quotes or backticks is one word, and so stays in the title.
_WORD = re.compile(r'"[^"]*+"(?!\S)|`[^`]*+`(?!\S)|\S++')
_PRIORITIES = {f"p{n}": word for n, word in enumerate(PRIORITY.type.choices, 1)}
# These mean a day after `!`, but in a title they are more likely meant as words.
_ALSO_WORDS = re.compile("sat|sun|wed|yesterday|-?[0-9]++[dwmy]")
_WRITTEN_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_WRITTEN_WEEK = re.compile("[0-9]{4}-w[0-9]{2}")


@dataclass(frozen=True)
class QuickAdd:
    """What a line was understood as. The title is empty if nothing else is left."""

    title: str
    tags: tuple[str, ...] = ()
    priority: str | None = None
    planned_date: str | None = None
    due_date: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "tags": list(self.tags)}


def understand(line: str, today: date) -> QuickAdd:
    """Of two priorities or two days of one kind, the last counts and the other stays as text."""
    words = _WORD.findall(line)
    title: list[str] = []
    tags: list[str] = []
    priority = planned = due = None
    while words:
        word = words.pop()
        lower, before = word.lower(), words[-1].lower() if words else ""
        if _is_tag(word):
            tags.append(word[1:])
        elif not priority and lower in _PRIORITIES:
            priority = _PRIORITIES[lower]
        elif not due and word.startswith("!") and (due := _day(lower[1:], today)):
            continue
        elif before in ("!this", "!next") and dates.weekday(lower) is not None:
            first = words.pop()
            if due:
                title += [word, first]
            due = due or _two_word_plan(before[1:], lower, today)
        elif not planned and (planned := _two_word_plan(before, lower, today)):
            words.pop()
        elif not planned and before != "last" and (planned := _plan(lower, today)):
            if before == "on":
                words.pop()
        else:
            title.append(word)
    in_order = tuple(dict.fromkeys(reversed(tags)))
    return QuickAdd(" ".join(reversed(title)), in_order, priority, planned, due)


def _is_tag(word: str) -> bool:
    """As in Obsidian, a number such as `#12` is no tag."""
    name = word[1:]
    has_punctuation = re.search(r"[!-,.:-@\[-^`{-~]", name)
    return word.startswith("#") and bool(name) and not name.isdigit() and not has_punctuation


def _day(word: str, today: date) -> str | None:
    if _WRITTEN_DAY.fullmatch(word):
        return _written(word, today)
    day = dates.day_word(word, today)
    return day.isoformat() if day else None


def _plan(word: str, today: date) -> str | None:
    if _WRITTEN_WEEK.fullmatch(word):
        return _written(word, today)
    return None if _ALSO_WORDS.fullmatch(word) else _day(word, today)


def _two_word_plan(first: str, second: str, today: date) -> str | None:
    """`this week`, `next month`, `this friday`, or `next friday`, which is next week's."""
    if first not in ("this", "next"):
        return None
    if second in ("week", "month"):
        return dates.period(first + second, today)
    if dates.weekday(second) is None:
        return None
    next_monday = today + timedelta(days=7 - today.weekday())
    return _day(second, next_monday if first == "next" else today)


def _written(word: str, today: date) -> str | None:
    try:
        return dates.period(word, today)
    except ValueError:
        hint = f'correct it or, to keep it in the title, put it in quotes: "{word}"'
        raise InvalidInputError(f"the calendar has no {word}", hint) from None
