"""The query parameters that choose tasks, in Jotter's spellings and ours, read into a Query."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from starlette.datastructures import QueryParams

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.core.text import split_commas
from dibs.formats import dates
from dibs.model.columns import STAGES, Stage
from dibs.model.fields import CREATED, DUE, FIELDS, PLANNED, PRIORITY, RESOLUTION, TAGS, UPDATED
from dibs.model.query import Condition, Query, Range, parse_query
from dibs.workspace.planning.filters import narrowed
from dibs.workspace.stores import Stores

_TEXT, _FLAG, _COUNT = {"type": "string"}, {"type": "boolean"}, {"type": "integer", "minimum": 0}
_WHEN = "inclusive: a day, a time, `today`, `friday`, or a distance such as `-7d` or `+4w`"
_RANGES = {"due": DUE.name, "created": CREATED.name, "updated": UPDATED.name}
_PARAMETERS: dict[str, tuple[dict[str, Any], str]] = {
    "project project_id": (_TEXT, "Only this project."),
    "status": (_TEXT, "Only these columns, between commas. One that no project has is refused."),
    "bucket buckets": (_TEXT, "Only these columns, between commas."),
    "exclude_bucket exclude_buckets": (_TEXT, "None of these columns."),
    "stage": (_TEXT, "Some of open, active and closed."),
    "kind": (_TEXT, "Any of these kinds."),
    "tag tags": (_TEXT, "Tags, between commas."),
    "tag_mode": ({"enum": ["any", "all"]}, "Whether one of the tags is enough, as by default."),
    "priority priorities": (_TEXT, f"Some of {PRIORITY.type.expected}."),
    "parent": (_TEXT, "Only the children of this task; or `none`."),
    "assignee assignees": (_TEXT, "Any of these owners; or `me`, or `none`."),
    "resolution": (_TEXT, "Some of completed, wont-fix and duplicate."),
    "where": (_TEXT, "KEY=VALUE, for any key. Give a key again for either value."),
    "search": (_TEXT, "Words that must all be in the title, text, tags or comments."),
    "has_due_date": (_FLAG, "Only tasks with a due date, or only those without."),
    "planned_date": (_TEXT, "Planned to start within this day, week or month; or `none`."),
    **{
        f"{key}_{side}": (_TEXT, f"{key.title()} {side} this, {_WHEN}.")
        for key in _RANGES
        for side in ("before", "after")
    },
    "closed_since": (_TEXT, "Closed on this day or later."),
    "include_archived": (_FLAG, "Also the tasks of archived projects."),
    "all_branches": (_FLAG, "As they would be with every line of work merged in."),
    "sort": (_TEXT, "Keys to sort by, between commas. `-KEY` reverses."),
    "limit": (_COUNT, "At most this many tasks."),
    "offset": (_COUNT, "Leave out this many first."),
}
_TAKEN = " ".join(_PARAMETERS).split()
_OTHER_FIELDS = [field.name for field in FIELDS if field.name not in _TAKEN]
_PARAMETERS |= {name: (_TEXT, f"The same as `where={name}=VALUE`.") for name in _OTHER_FIELDS}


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
    def __init__(self, parameters: QueryParams) -> None:
        self._given: dict[str, list[str]] = {}
        for name, value in parameters.multi_items():
            if name in _CANONICAL and value:
                self._given.setdefault(_CANONICAL[name], []).append(value)
        self.projects = list(dict.fromkeys(self._all("project")))
        self.include_archived = bool(self._flag("include_archived"))
        self.all_branches = bool(self._flag("all_branches"))
        self.takes_all = self._given.keys() <= {"project", "include_archived"}
        #: For each project by itself, since a title may stand for another column in each.
        self.buckets = Query(where=list(self._bucket_conditions()))
        self._periods = list(map(_period, self._all("planned_date")))
        self.query = self._query()

    def query_in(self, stores: Stores, project: str | None) -> Query:
        """`query`, with the filters that take the boards to understand."""
        parent, assignees = self._one("parent"), self._all("assignee")
        return narrowed(self.query, stores, project, parent, assignees)

    def _bucket_conditions(self) -> Iterator[Condition]:
        for name, negated in (("bucket", False), ("exclude_bucket", True)):
            if columns := self._list(name):
                yield Condition("column", columns, negated)

    def _query(self) -> Query:
        mode = (self._one("tag_mode") or "any").lower()
        if mode not in ("any", "all"):
            raise _refused("tag_mode", mode, "any or all")
        tags = self._list("tag")
        query = parse_query(
            self._all("search"),
            status=self._list("status"),
            kind=self._list("kind"),
            tags=tags if mode == "all" else (),
            where=self._where(),
            priority=self._list("priority"),
            sort=self._list("sort"),
            limit=self._count("limit"),
            closed_since=self._one("closed_since"),
        )
        any_tag = [Condition(TAGS.name, tags)] if tags and mode == "any" else []
        is_undated = self._flag("has_due_date") is False
        undated = [Condition(DUE.name, [""], unusable_is_none=True)] if is_undated else []
        return query._replace(
            stages=list(map(_stage, self._list("stage"))),
            where=[*query.where, *any_tag, *undated],
            ranges=list(self._ranges()),
            offset=self._count("offset") or 0,
        )

    def _where(self) -> dict[str, list[str]]:
        where = {name: self._all(name) for name in _OTHER_FIELDS if name in self._given}
        if resolutions := self._list("resolution"):
            where[RESOLUTION.name] = resolutions
        if None in self._periods:
            where[PLANNED.name] = [""]
        for pair in self._all("where"):
            key, equals, value = pair.partition("=")
            if not (key.strip() and equals):
                raise _refused("where", pair, "KEY=VALUE")
            where.setdefault(key.strip(), []).append(value)
        return where

    def _ranges(self) -> Iterator[Range]:
        if self._flag("has_due_date"):
            yield Range(DUE.name)
        for period in filter(None, self._periods):
            yield Range(PLANNED.name, *dates.span(period))
        for name, key in _RANGES.items():
            for text in self._all(f"{name}_after"):
                yield Range(key, first=_when(f"{name}_after", text))
            for text in self._all(f"{name}_before"):
                yield Range(key, last=_when(f"{name}_before", text))

    def _all(self, name: str) -> list[str]:
        return self._given.get(name, [])

    def _one(self, name: str) -> str | None:
        return self._given[name][-1] if name in self._given else None

    def _list(self, name: str) -> list[str]:
        return split_commas(",".join(self._all(name)))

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


def _stage(text: str) -> Stage:
    for stage in STAGES:
        if stage == text.lower():
            return stage
    raise _refused("stage", text, f"some of {', '.join(STAGES)}")


def _when(name: str, text: str) -> date:
    # A `+` that wasn't percent-encoded arrives as a space.
    word = re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", text.strip().upper())
    try:
        is_time = len(word) > len("2026-12-24")
        day = dates.day_word(word, clock.today())
        return day or (dates.moment(word) if is_time else date.fromisoformat(word))
    except ValueError:
        raise _refused(name, text, "a day such as 2026-12-24, friday, -7d or +4w") from None


def _period(text: str) -> str | None:
    try:
        spelt = PLANNED.spelt_out(text)
        return None if spelt.lower() == "none" else dates.period(spelt, clock.today())
    except ValueError:
        raise _refused("planned_date", text, "a day, 2026-W52, 2026-12 or none") from None
