"""What happened to one card in one commit."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from dibs.core.problems import Problem
from dibs.model.card import Card, FullCard, as_texts
from dibs.model.columns import ACTIVE, CLOSED
from dibs.model.fields import FIELDS, POSITION, RESOLUTION, STATUS, UPDATED, field_named
from dibs.workspace.team.release_notes import release_notes

EventName = Literal["filed", "started", "closed", "reopened", "commented", "changed", "deleted"]

# A move changes these along with the column, and any write to a note changes the last.
_WITH_A_MOVE = ("resolution", "duplicate of", "duplicate_of", "completed", "completeddate")
_NEVER_NEWS = (STATUS, POSITION, UPDATED)


@dataclass(frozen=True)
class Event:
    """`id` and `title` are those that the card had last."""

    event: EventName
    id: str
    title: str
    author: str
    time: str
    commit: str
    branch: str | None
    #: In a few words: what was changed, a comment's first line, or why it was closed.
    detail: str = field(compare=False)
    #: The card's last version.
    card: Card = field(compare=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        keys = ("event", "id", "title", "author", "time", "commit", "branch")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class Log:
    """Events, newest first, and what could not be read."""

    events: tuple[Event, ...]
    problems: tuple[Problem, ...] = ()

    def release_notes(self) -> str:
        """What was closed as completed and has stayed so, by kind, as Markdown."""
        return release_notes(each.card for each in reversed(self.events) if _resolves(each))

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, index: int) -> Event:
        return self.events[index]


def _resolves(event: Event) -> bool:
    """A won't-fix that is done after all need not be reopened first."""
    is_corrected = event.event == "changed" and RESOLUTION.name in event.detail.split(", ")
    return event.event == "closed" or is_corrected


class Deed(NamedTuple):
    event: EventName
    #: What a squashed or rebased copy of it has too. Only `changed` has several.
    marks: frozenset[Hashable]
    detail: str = ""
    #: A comment says who wrote it, whoever commits it.
    author: str = ""


def deeds(before: FullCard | None, after: FullCard | None) -> Iterator[Deed]:
    """In the order in which they most likely happened."""
    if not after:
        yield _once("deleted")
        return
    if not before:
        yield _once("filed")
    was, now = before and before.stage, after.stage
    if was == CLOSED != now:
        yield _once("reopened")
    if now == ACTIVE != was:
        yield _once("started")
    if before and (differences := _differences(before, after)):
        names = dict.fromkeys(name for name, *_ in sorted(differences))
        yield Deed("changed", frozenset(differences), ", ".join(names))
    # A redaction changes a comment's text, and a merge its number.
    known = [(c.author, c.date) for c in before.comments] if before else []
    for comment in after.comments if known != [(c.author, c.date) for c in after.comments] else ():
        is_kept = before and any(c.body == comment.body for c in before.comments)
        signature = comment.author, comment.date
        if signature in known and (is_kept or not _has_more(after, known, signature)):
            known.remove(signature)
        else:
            marks = frozenset([(*signature, comment.body)])
            yield Deed("commented", marks, comment.body.strip().partition("\n")[0], comment.author)
    if now == CLOSED != was:
        yield _once("closed", "" if after.resolution == "completed" else after.resolution or "")


def _has_more(card: FullCard, known: list[tuple[str, str]], signature: tuple[str, str]) -> bool:
    return sum((c.author, c.date) == signature for c in card.comments) > known.count(signature)


def _once(event: EventName, detail: str = "") -> Deed:
    return Deed(event, frozenset([event]), detail)


def _differences(before: FullCard, after: FullCard) -> set[tuple[str, str, bool]]:
    """(what, a value or line of it, whether that came or went)."""
    old, new = _facts(before), _facts(after)
    found = {(*fact, fact in new) for fact in old ^ new}
    stages = before.stage, after.stage
    if stages[0] != stages[1] and (CLOSED in stages or stages[1] == ACTIVE):
        found = {each for each in found if each[0] not in _WITH_A_MOVE}
    elif before.column != after.column:
        found.add((f"moved to {after.column}", "", True))
    if not found and before.body != after.body:
        found.add(("description", after.body, True))
    if len(before.comments) >= len(after.comments):
        gone = {c.body for c in before.comments} - {c.body for c in after.comments}
        found |= {("a comment", body, False) for body in gone}
    return found


def _facts(card: FullCard) -> set[tuple[str, str]]:
    facts = {("id", card.id), ("title", card.title), ("project", card.project)}
    facts |= {("description", line) for line in card.body.split("\n") if line.strip()}
    for each in FIELDS:
        if each not in _NEVER_NEWS:
            facts |= {(each.label.lower(), text) for text in card.values(each.name)}
    for key, value in card.extra.items():
        if (declared := field_named(str(key))) not in _NEVER_NEWS:
            name = declared.label if declared else str(key)
            facts |= {(name.lower(), text) for text in as_texts(value)}
    return facts
