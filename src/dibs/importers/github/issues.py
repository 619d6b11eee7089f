"""From GitHub's JSON to what a ticket holds."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dibs.core.text import MAX_TITLE_LENGTH, typed_line
from dibs.formats.dates import is_day
from dibs.importers.github.client import unexpected
from dibs.importers.github.escaping import inert_texts, inert_value
from dibs.importers.keys import storable
from dibs.importers.kinds import kind_from
from dibs.importers.links import Links
from dibs.model.board import Patch
from dibs.model.card import Comment
from dibs.model.columns import DONE, TODO
from dibs.model.fields import ASSIGNEES, RESOLUTION
from dibs.model.ties import COMPLETED, resolution_named
from dibs.tickets.patching import typed_body

AUTHOR_PREFIX = "gh:"
#: GitHub's own name for a deleted account.
GHOST = f"{AUTHOR_PREFIX}ghost"


class Issue(NamedTuple):
    number: int
    title: str
    body: str
    author: str
    day: str
    closed: bool
    own_type: str
    labels: list[str]
    comment_count: int
    comments_url: str
    updated_at: str
    page_url: str
    #: The fields that only a first import writes, by their keys in a ticket.
    triage: Mapping[str, str] = {}
    #: Its repository as `OWNER/NAME`, if the answer says.
    repository: str = ""
    parent_url: str = ""
    has_blockers: bool = False
    links: Links = Links()


class Texts(NamedTuple):
    """The parts of a ticket that each import replaces."""

    title: str
    body: str
    comments: tuple[Comment, ...]


def is_pull_request(item: Any) -> bool:
    return isinstance(item, dict) and item.get("pull_request") is not None


def read_issue(item: Any) -> Issue:
    try:
        labels = (tag if isinstance(tag, str) else tag["name"] for tag in item.get("labels") or ())
        issue = Issue(
            int(item["number"]),
            _line(item["title"]) or f"Issue {item['number']}",
            _body(item.get("body")),
            _author(item),
            _line(item["created_at"])[:10],
            item["state"] == "closed",
            _line((item.get("type") or {}).get("name")),
            [_line(label) for label in labels],
            int(item["comments"]),
            _line(item.get("comments_url")),
            _line(item.get("updated_at")),
            _line(item.get("html_url")),
            _triage(item),
            _repository(item.get("repository_url")),
            _line(item.get("parent_issue_url")),
            bool((item.get("issue_dependencies_summary") or {}).get("total_blocked_by")),
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        raise unexpected("an issue lacks one of its parts") from None
    if not is_day(issue.day):
        raise unexpected(f"issue #{issue.number} has no date")
    return issue


def read_links(issue: Issue, blockers: Iterable[Any], own_names: Collection[str]) -> Links:
    """An issue of another repository than `own_names` is named in full: `OWNER/NAME#12`."""

    def name(address: str | None, number: object) -> str:
        repository = _repository(address)
        is_own = not repository or repository.lower() in own_names
        return _value(f"{'' if is_own else repository}#{number}")

    try:
        named = [
            (name(item.get("repository_url"), int(item["number"])), item["state"] == "closed")
            for item in blockers
        ]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise unexpected("a blocking issue lacks one of its parts") from None
    return Links(
        [old for old, closed in named if not closed],
        issue.parent_url and name(issue.parent_url, issue.parent_url.rpartition("/")[2]),
        closed_blockers=[old for old, closed in named if closed],
    )


def read_comments(items: Iterable[Any]) -> list[Comment]:
    try:
        # A comment that is made or deleted meanwhile can put another on two pages.
        once = {item.get("id", -n): item for n, item in enumerate(items, 1)}.values()
        return [
            Comment(n, _author(item), _value(item["created_at"]), None, _body(item.get("body")))
            for n, item in enumerate(once, 1)
        ]
    except (AttributeError, LookupError, TypeError):
        raise unexpected("a comment lacks one of its parts") from None


def texts_of(issue: Issue, comments: Sequence[Comment]) -> Texts:
    title, body, *thread = inert_texts([issue.title, issue.body, *(c.body for c in comments)])
    if len(title) > MAX_TITLE_LENGTH:
        # Cutting it could cut a code span open.
        title = inert_value(issue.title)[: MAX_TITLE_LENGTH - 1] + "…"
    pairs = zip(comments, thread, strict=True)
    return Texts(title, body, tuple(Comment(c.n, c.author, c.date, None, t) for c, t in pairs))


def new_ticket(issue: Issue, texts: Texts, kinds: Sequence[str]) -> Patch:
    kind = kind_from(issue.own_type, issue.labels, kinds)
    fields = {
        "kind": kind,
        "authors": issue.author,
        "date": issue.day,
        "github": f"#{issue.number}",
        "Type": "" if issue.own_type.lower() == kind else inert_value(issue.own_type),
        **issue.triage,
    }
    fields = {key: value for key, value in fields.items() if value}
    tags = [inert_value(label) for label in issue.labels]
    return Patch(texts.title, texts.body, DONE if issue.closed else TODO, tags, (), fields)


def _triage(item: Any) -> dict[str, str]:
    people = item.get("assignees") or filter(None, [item.get("assignee")])
    reason = resolution_named(_line(item.get("state_reason"))) if item["state"] == "closed" else ""
    fields = {
        ASSIGNEES.label: ", ".join(_author({"user": person}) for person in people),
        "Milestone": _value((item.get("milestone") or {}).get("title")),
        RESOLUTION.label: reason if reason != COMPLETED else "",
        "Closed at": _value(item.get("closed_at")) if item["state"] == "closed" else "",
    }
    return {key: value for key, value in fields.items() if value}


def _repository(address: str | None) -> str:
    match = re.search(r"/repos/([^/]++/[^/]++)", _line(address))
    return match[1] if match else ""


def _author(item: Any) -> str:
    login = _value((item.get("user") or {}).get("login"))
    return AUTHOR_PREFIX + login if login else GHOST


def _value(text: str | None) -> str:
    return inert_value(_line(text))


def _line(text: str | None) -> str:
    return typed_line(storable(text), "issue")


def _body(text: str | None) -> str:
    return typed_body(storable(text))
