"""The query parameters that choose tasks."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from typing import Any

from starlette.datastructures import QueryParams

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.core.text import fold, searchable
from dibs.formats import dates
from dibs.model.columns import find_column
from dibs.model.fields import PRIORITY
from dibs.web.api.task_json import Task
from dibs.web.snapshots import Snapshot

Test = Callable[[Task], bool]

_TEXT, _FLAG, _COUNT = {"type": "string"}, {"type": "boolean"}, {"type": "integer", "minimum": 0}
_WHEN = "inclusive: a day, a time, `today`, or a distance such as `-7d` or `+4w`"
_PARAMETERS: dict[str, tuple[dict[str, Any], str]] = {
    "project project_id": (_TEXT, "Only this project."),
    "bucket buckets": (_TEXT, "Only these columns, between commas."),
    "exclude_bucket exclude_buckets": (_TEXT, "None of these columns."),
    "tag tags": (_TEXT, "Tags, between commas."),
    "tag_mode": ({"enum": ["any", "all"]}, "Whether one of the tags is enough, as by default."),
    "priority priorities": (_TEXT, "Some of low, medium, high, urgent and none."),
    "search": (_TEXT, "Words that must all be in the title, text, tags or comments."),
    "has_due_date": (_FLAG, "Only tasks with a due date, or only those without."),
    "planned_date": (_TEXT, "Planned to start within this day, week or month; or `none`."),
    **{
        f"{key}_{side}": (_TEXT, f"{key.title()} {side} this, {_WHEN}.")
        for key in ("due", "created", "updated")
        for side in ("before", "after")
    },
    "include_archived": (_FLAG, "Also the tasks of archived projects."),
    "limit": (_COUNT, "At most this many tasks."),
    "offset": (_COUNT, "Leave out this many first."),
}
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def _spellings(names: str) -> list[str]:
    camel = (re.sub("_(.)", lambda match: match[1].upper(), name) for name in names.split())
    return list(dict.fromkeys([*names.split(), *camel]))


_CANONICAL = {name: names.split()[0] for names in _PARAMETERS for name in _spellings(names)}
OPENAPI = {
    "parameters": [
        {"name": name, "in": "query", "schema": schema, "description": description}
        for names, (schema, description) in _PARAMETERS.items()
        for name in _spellings(names)
    ]
}


class Filters:
    def __init__(self, query: QueryParams) -> None:
        self._given: dict[str, list[str]] = {}
        for name, value in query.multi_items():
            if name in _CANONICAL and value:
                self._given.setdefault(_CANONICAL[name], []).append(value)
        self.project = self._one("project")
        self.include_archived = bool(self._flag("include_archived"))
        offset, limit = self._count("offset") or 0, self._count("limit")
        self.page = slice(offset, None if limit is None else offset + limit)
        self._tests = [*self._value_tests(), *self._date_tests()]
        narrowed = self._tests or self._list("bucket") or self._list("exclude_bucket")
        self.takes_all = not narrowed and self.page == slice(0, None)

    def select(self, snapshot: Snapshot, tasks: list[Task]) -> list[Task]:
        def columns(key: str) -> set[str]:
            found = ((find_column(snapshot.columns, name), name) for name in self._list(key))
            return {fold(column.name if column else name) for column, name in found}

        if wanted := columns("bucket"):
            tasks = [task for task in tasks if fold(task["bucket"]) in wanted]
        if unwanted := columns("exclude_bucket"):
            tasks = [task for task in tasks if fold(task["bucket"]) not in unwanted]
        for test in self._tests:
            tasks = list(filter(test, tasks))
        return tasks

    def _value_tests(self) -> Iterator[Test]:
        mode = (self._one("tag_mode") or "any").lower()
        if mode not in ("any", "all"):
            raise _refused("tag_mode", mode, "any or all")
        if tags := {searchable(tag).lstrip("#") for tag in self._list("tag")}:
            needed = len(tags) if mode == "all" else 1
            yield lambda task: len(tags.intersection(map(searchable, task["tags"]))) >= needed
        if priorities := {name.lower() for name in self._list("priority")}:
            for name in priorities - {*PRIORITY.type.choices, "none"}:
                raise _refused(
                    "priority", name, f"some of {', '.join(PRIORITY.type.choices)} and none"
                )
            yield lambda task: (task["priority"] or "none") in priorities
        if words := searchable(self._one("search") or "").split():
            yield lambda task: all(map(_text_of(task).__contains__, words))
        if (dated := self._flag("has_due_date")) is not None:
            yield lambda task: bool(task["due_date"]) == dated

    def _date_tests(self) -> Iterator[Test]:
        if planned := self._one("planned_date"):
            yield _planned_test(planned)
        for name, key in (
            ("due", "due_date"),
            ("created", "created_at"),
            ("updated", "updated_at"),
        ):
            for side in ("before", "after"):
                if text := self._one(f"{name}_{side}"):
                    yield _bound_test(key, _when(f"{name}_{side}", text), side == "before")

    def _one(self, name: str) -> str | None:
        return self._given[name][-1] if name in self._given else None

    def _list(self, name: str) -> list[str]:
        parts = (part.strip() for value in self._given.get(name, ()) for part in value.split(","))
        return list(filter(None, parts))

    def _flag(self, name: str) -> bool | None:
        text = self._one(name)
        if text and text.lower() not in ("true", "1", "yes", "false", "0", "no"):
            raise _refused(name, text, "true or false")
        return text.lower() in ("true", "1", "yes") if text else None

    def _count(self, name: str) -> int | None:
        text = self._one(name)
        if text and not re.fullmatch("[0-9]{1,100}", text):
            raise _refused(name, text, "a whole number, 0 or more")
        return int(text) if text else None


def _refused(name: str, text: str, expected: str) -> InvalidInputError:
    return InvalidInputError(f"{name} can't be {text!r:.80}", f"give {expected}")


def _text_of(task: Task) -> str:
    comments = (comment["body"] for comment in task["comments"])
    return searchable("\n".join([task["title"], task["body"], *task["tags"], *comments]))


def _when(name: str, text: str) -> date | datetime:
    # A `+` that wasn't percent-encoded arrives as a space.
    word = text.strip().lower()
    word = {"today": "0d", "tomorrow": "1d", "yesterday": "-1d"}.get(word, word)
    try:
        if distance := re.fullmatch("([-+]?[0-9]{1,9})([dwmy])", word):
            return clock.today() + timedelta(days=int(distance[1]) * _DAYS_IN[distance[2]])
        if len(word) <= len("2026-12-24"):
            return date.fromisoformat(word)
        return dates.moment(re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", word.upper()))
    except (ValueError, OverflowError):
        raise _refused(name, text, "a day such as 2026-12-24, or -7d, or +4w") from None


def _bound_test(key: str, bound: date | datetime, is_upper: bool) -> Test:
    def test(task: Task) -> bool:
        if not task[key]:
            return False
        moment = dates.moment(task[key])
        if isinstance(bound, datetime) and key != "due_date":
            return moment <= bound if is_upper else moment >= bound
        day = bound.date() if isinstance(bound, datetime) else bound
        return moment.date() <= day if is_upper else moment.date() >= day

    return test


def _planned_test(text: str) -> Test:
    try:
        period = None if text.lower() == "none" else dates.period(text, clock.today())
    except ValueError:
        raise _refused("planned_date", text, "a day, 2026-W52, 2026-12 or none") from None

    def test(task: Task) -> bool:
        planned = task["planned_date"]
        if not planned or not period:
            return bool(planned == period)
        is_month = len(planned) == len("2026-12")
        start = date.fromisoformat(f"{planned}-01" if is_month else planned)
        year, week, _ = start.isocalendar()
        return period in (start.isoformat(), start.isoformat()[:7], f"{year:04}-W{week:02}")

    return test
