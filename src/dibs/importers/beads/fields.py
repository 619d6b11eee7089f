"""A beads issue as a ticket's text, fields and comments."""

import re
from collections.abc import Iterator, Sequence

from dibs.core import clock
from dibs.formats.markdown import Fences
from dibs.importers.beads.export import (
    COMMENT_TEXTS,
    SECTIONS,
    Issue,
    Record,
    moment,
    one_line,
    parse_line,
)
from dibs.importers.keys import storable, with_other_keys
from dibs.importers.kinds import kind_from
from dibs.model.board import Patch
from dibs.model.card import Comment
from dibs.model.columns import DONE, IN_PROGRESS, TODO, usual_column
from dibs.model.fields import ASSIGNEES, DUE, PLANNED, PRIORITY, RESOLUTION
from dibs.model.ties import DUPLICATE, WONT_FIX
from dibs.tickets.patching import typed_body
from dibs.tickets.scheme import Scheme

TRACKER = "Beads"

_PRIORITIES = {"0": "urgent", "1": "high", "2": "medium", "3": "low", "4": "low"}
# What has a place of its own in the ticket, and what beads works out from the rest.
_PLACED = {"id", "title", "status", "labels", "comments", "dependencies", *SECTIONS}
_DERIVED = {"_type", "content_hash", "dependency_count", "dependent_count", "comment_count"}
_RESOLUTIONS = {
    WONT_FIX: r"(?i)\s*(won.?t[ _-]?(fix|do)|not[ _-]planned)\b",
    DUPLICATE: r"(?i)\s*duplicate( of\b|[:.]|\s*$)",
}


def new_ticket(
    issue: Issue, day: str, kinds: Sequence[str], scheme: Scheme
) -> tuple[Patch, list[Comment]]:
    """`kinds` and `scheme` are the board's."""
    record = parse_line(issue.data)
    rest = {key: value for key, value in record.items() if key not in _PLACED | _DERIVED}
    labels = [one_line(label) for label in record.get("labels") or ()]
    own_type, priority = one_line(rest.get("issue_type")), one_line(rest.get("priority"))
    kind = kind_from(own_type, labels, kinds)
    named = scheme.column_named(DONE if issue.status == "closed" else issue.status)
    fields = {
        "Kind": kind,
        "authors": one_line(rest.pop("created_by", None)),
        "Date": day,
        PRIORITY.label: _PRIORITIES.get(priority, ""),
        ASSIGNEES.label: one_line(rest.pop("assignee", None)),
        DUE.label: _day(rest.get("due_at")),
        PLANNED.name: _day(rest.get("defer_until")),
        RESOLUTION.label: _resolution(issue, record),
        "Type": "" if own_type.lower() == kind else own_type,
        f"{TRACKER} status": "" if named or issue.status == "open" else issue.status,
        f"{TRACKER} priority": "" if priority in ("0", "1", "2", "3") else priority,
    }
    for key in ("issue_type", "priority"):
        rest.pop(key, None)
    others = {one_line(key): one_line(value) for key, value in rest.items() if value}
    usual = DONE if issue.is_closed else IN_PROGRESS if issue.status == "hooked" else TODO
    column = named.name if named else usual
    body = "\n\n".join(_sections(record))
    patch = Patch(issue.title, body, column, labels, (), with_other_keys(fields, others, TRACKER))
    return patch, [_comment(n, each, day) for n, each in enumerate(record.get("comments") or (), 1)]


def _sections(record: Record) -> Iterator[str]:
    texts = {heading: typed_body(storable(record.get(key))) for key, heading in SECTIONS.items()}
    for heading, text in texts.items():
        if text:
            # Code that is left open would take in the sections after it.
            fence = Fences(text).left_open
            yield (f"## {heading}\n\n" if heading else "") + text + (f"\n{fence}" if fence else "")


def _comment(n: int, record: Record, day: str) -> Comment:
    made = moment(record.get("created_at"))
    given = next(filter(None, map(record.get, COMMENT_TEXTS)), None)
    author, text = one_line(record.get("author")), typed_body(storable(given))
    return Comment(n, author or "unknown", clock.stamp(made) if made else day, None, text)


def _day(value: object) -> str:
    """As it is written, since that is the day where it was set."""
    return str(value)[:10] if moment(value) and str(value)[4] == "-" else ""


def _resolution(issue: Issue, record: Record) -> str:
    if not issue.is_closed:
        return ""
    if usual_column(issue.status).is_cancelled:
        return WONT_FIX
    if any(kind == "duplicates" for kind, _ in issue.dependencies):
        return DUPLICATE
    reason = record.get("close_reason") or ""
    return next((name for name, words in _RESOLUTIONS.items() if re.match(words, reason)), "")
