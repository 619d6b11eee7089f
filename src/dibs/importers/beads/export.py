"""Reading `issues.jsonl`, which has a JSON object on each line."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dibs.core.errors import FileError, NotFoundError
from dibs.core.paths import is_inside, relative
from dibs.core.problems import Problem
from dibs.core.text import BOM, typed_line
from dibs.importers.keys import storable
from dibs.model.columns import CLOSED, usual_column

#: One line's object, whose known keys hold what they should.
Record = dict[str, Any]

#: The keys with Markdown, and the heading that each gets in a ticket.
SECTIONS = {
    "description": "",
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "notes": "Notes",
    "close_reason": "Closing reason",
}
#: beads has only the first, but other programs write these files too.
COMMENT_TEXTS = ("text", "body", "content")
_TEXTS = ("id", "title", "status", "issue_type", "assignee", "created_by", *SECTIONS)
_FILES = (".beads/issues.jsonl", "issues.jsonl", ".beads/beads.jsonl", "beads.jsonl")
_NEVER = datetime.max.replace(tzinfo=UTC)


class Issue(NamedTuple):
    """What ties an issue to the others. Its line is kept as bytes, which take the least room."""

    id: str
    title: str
    status: str
    created: datetime | None
    updated: datetime | None
    #: Each as (type, the id that it depends on).
    dependencies: list[tuple[str, str]]
    #: Why beads keeps it from `bd ready`, other than for its dependencies; or empty.
    hold: str
    line: int
    data: bytes

    @property
    def is_closed(self) -> bool:
        """A team may add statuses of its own, such as `completed` or `cancelled`."""
        return usual_column(self.status).stage == CLOSED


class Export:
    """A file's issues in order of creation, and what was wrong with its other lines."""

    def __init__(self, start: str, given: str) -> None:
        file = _find_file(start, given)
        self.path = relative(file, start) if is_inside(file, start) else file
        self.problems: list[Problem] = []
        self._others: Counter[str] = Counter()
        newest: dict[str, Issue] = {}
        for issue in self._read(file):
            if earlier := newest.get(issue.id):
                issue = self._newer(earlier, issue)
            newest[issue.id] = issue
        self.deleted = {old for old, issue in newest.items() if issue.status == "tombstone"}
        alive = (issue for issue in newest.values() if issue.id not in self.deleted)
        self.issues = sorted(alive, key=lambda issue: (issue.created or _NEVER, issue.line))
        self.problems += self._left_out()

    def _read(self, file: str) -> Iterator[Issue]:
        for number, data in enumerate(self._lines(file), 1):
            try:
                record = parse_line(data) if data.removeprefix(BOM.encode()).strip() else None
                if record is None:
                    continue
                if other := _other_kind(record):
                    self._others[other] += 1
                else:
                    yield _issue(_checked(record), number, data)
            except ValueError as error:
                hint = "mend that line, or export the issues again, and then run this again"
                problem = Problem("unreadable", "error", self.path, number, str(error), hint)
                self.problems.append(problem)

    def _lines(self, file: str) -> Iterator[bytes]:
        # Not `files.read`, whose limit is for one record.
        try:
            with open(file, "rb") as lines:
                yield from lines
        except OSError as error:
            cause = f"can't be read: {error.strerror}"
            raise FileError(self.path, cause, "check its permissions, then try again") from None

    def _newer(self, first: Issue, second: Issue) -> Issue:
        """A merge by lines can leave two versions of one issue."""
        is_older = first.updated and second.updated and second.updated < first.updated
        kept, other = (first, second) if is_older else (second, first)
        if kept.data.strip() != other.data.strip():
            message = f"is left out, since line {kept.line} has a later version of {kept.id}"
            hint = "compare the two lines, and copy into the ticket what it lacks"
            self.problems.append(
                Problem("duplicate-id", "warning", self.path, other.line, message, hint)
            )
        return kept

    def _left_out(self) -> Iterator[Problem]:
        if count := len(self.deleted):
            message = f"{count:,} tombstone{'s' * (count > 1)} left out"
            hint = "nothing is needed: a tombstone is an issue that was deleted in beads"
            yield Problem("left-out", "warning", self.path, None, message, hint)
        for kind, count in self._others.items():
            message = f"{count:,} line{'s' * (count > 1)} of the type {kind!r:.40} left out"
            hint = "only issues become tickets, so keep the export if you need these"
            yield Problem("left-out", "warning", self.path, None, message, hint)


def parse_line(data: bytes) -> Record:
    try:
        record = json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("is not UTF-8 text") from None
    except (ValueError, RecursionError):
        is_marker = data.startswith((b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"))
        cause = "is a conflict marker" if is_marker else "is cut off, or is not JSON"
        raise ValueError(cause) from None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object")
    return record


def one_line(value: object) -> str:
    """Any JSON value as a field holds it."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    elif not isinstance(value, str | None):
        value = json.dumps(value, ensure_ascii=False)
    return typed_line(storable(value), "value")


def moment(value: object) -> datetime | None:
    """In UTC. Go writes a time that was never set as the year 1."""
    try:
        read = datetime.fromisoformat(value if isinstance(value, str) else "")
        read = read.astimezone(UTC) if read.tzinfo else read.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return read if read.year >= 1000 else None


def _other_kind(record: Record) -> str | None:
    """Newer exports also have memories, and may start with a line about the format."""
    kind = record.get("_type") or ("_schema" if "_schema" in record and "id" not in record else "")
    return str(kind) if kind not in ("", "issue") else None


def _checked(record: Record) -> Record:
    _require_texts(record, _TEXTS, "its")
    if len((record.get("id") or "").split()) != 1 or "," in record["id"]:
        raise ValueError("is not an issue: it has no id")
    if record.get("status") != "tombstone" and not one_line(record.get("title")):
        raise ValueError("is not an issue: it has no title")
    for key, kind in (("labels", str), ("comments", dict), ("dependencies", dict)):
        items = record.get(key) or []
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise ValueError(f"its {key} are not a list of {'texts' if kind is str else 'objects'}")
    for comment in record.get("comments") or ():
        _require_texts(comment, ("author", *COMMENT_TEXTS), "a comment's")
    for dependency in record.get("dependencies") or ():
        _require_texts(dependency, ("depends_on_id", "type"), "a dependency's")
        if not one_line(dependency.get("depends_on_id")):
            raise ValueError("a dependency has no depends_on_id")
    return record


def _require_texts(record: Record, keys: tuple[str, ...], whose: str) -> None:
    for key in keys:
        if not isinstance(record.get(key), str | None):
            raise ValueError(f"{whose} {key} is not text")


def _issue(record: Record, line: int, data: bytes) -> Issue:
    dependencies = [
        # beads_rust has written `parent_child` too.
        (one_line(each.get("type")).replace("_", "-") or "blocks", one_line(each["depends_on_id"]))
        for each in record.get("dependencies") or ()
    ]
    status = one_line(record.get("status")).lower() or "open"
    return Issue(
        one_line(record["id"]),
        one_line(record.get("title")),
        status,
        moment(record.get("created_at")),
        moment(record.get("updated_at")),
        list(dict.fromkeys(dependencies)),
        _hold(record, status),
        line,
        data,
    )


def _hold(record: Record, status: str) -> str:
    if usual_column(status).stage == CLOSED or status in ("in_progress", "hooked"):
        return ""
    if status != "open":
        return status
    flags = {"pinned": "pinned", "ephemeral": "ephemeral", "is_template": "a template"}
    if reason := next((word for key, word in flags.items() if record.get(key)), None):
        return reason
    is_work = record.get("issue_type") not in ("gate", "molecule", "message", "merge-request")
    return "" if is_work else f"a {record['issue_type']}"


def _find_file(start: str, given: str) -> str:
    path = os.path.realpath(os.path.join(start, os.path.expanduser(given)))
    for file in (path, *(os.path.join(path, name) for name in _FILES)):
        if os.path.isfile(file):
            return file
    raise NotFoundError(
        f"{given} is not a beads export, nor a folder with .beads/issues.jsonl",
        "write one with: bd export -o issues.jsonl; then: dibs import beads issues.jsonl",
    )
