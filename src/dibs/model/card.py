"""A card: what a ticket and a task have in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from dibs.core.hashing import short_hash
from dibs.core.problems import Problem
from dibs.core.text import fold

TODO, IN_PROGRESS, DONE = "todo", "in-progress", "done"
CLOSED_COLUMNS = (DONE, "archive")
PRIORITIES = ("low", "medium", "high", "urgent")


@dataclass(frozen=True, slots=True)
class Claim:
    """Which worktree took a ticket, and when."""

    id: str
    worktree: str
    branch: str | None
    time: str

    def to_json(self) -> dict[str, Any]:
        return {"worktree": self.worktree, "branch": self.branch, "time": self.time}


@dataclass(frozen=True, slots=True)
class Comment:
    """`n` counts from 1, and `re` is the `n` of the comment that this one answers."""

    n: int
    author: str
    date: str
    re: int | None
    body: str

    def to_json(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "from": self.author,
            "date": self.date,
            "re": self.re,
            "body": self.body,
        }


@dataclass(frozen=True)
class Card:
    """A ticket or a task, as a list shows it.

    `details` holds the other keys of its kind, such as `authors`; `extra` holds unknown keys.
    """

    id: str
    project: str
    title: str
    status: str | None
    column: str
    kind: str | None
    tags: tuple[str, ...]
    priority: str | None
    due_date: str | None
    blocked_by: tuple[str, ...]
    blocked: bool
    claimed_by: Claim | None
    path: str
    details: Mapping[str, Any]
    extra: Mapping[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "project": self.project,
            "title": self.title,
            "status": self.status,
            "column": self.column,
            "kind": self.kind,
            "tags": list(self.tags),
            "priority": self.priority,
            "due_date": self.due_date,
            "blocked_by": list(self.blocked_by),
            "blocked": self.blocked,
            "claimed_by": self.claimed_by and self.claimed_by.to_json(),
            "path": self.path,
        }

    def values(self, key: str) -> tuple[str, ...]:
        """What the card holds under any key, spelt in any case, as text. Empty if nothing."""
        wanted = fold(key)
        wanted = _OTHER_NAMES.get(wanted, wanted)
        if wanted == "claimedby":
            claim = self.claimed_by
            return (claim.branch or claim.worktree,) if claim else ()
        if wanted in _OWN_KEYS and (own := as_texts(getattr(self, _OWN_KEYS[wanted]))):
            return own
        for name, value in (*self.details.items(), *self.extra.items()):
            if fold(str(name)) in (wanted, fold(key)) and (texts := as_texts(value)):
                return texts
        return ()


_OWN_KEYS = {fold(f.name): f.name for f in fields(Card) if f.name not in ("details", "extra")}
_OTHER_NAMES = {
    "author": "authors",
    "due": "duedate",
    "label": "tags",
    "labels": "tags",
    "tag": "tags",
}


def as_texts(value: object) -> tuple[str, ...]:
    """Any JSON value as the pieces of text that a person would see in it."""
    if isinstance(value, list | tuple):
        return tuple(text for item in value for text in as_texts(item))
    if isinstance(value, dict):
        return tuple(f"{key}: {', '.join(as_texts(item))}" for key, item in value.items())
    if isinstance(value, bool):
        return (str(value).lower(),)
    return () if value is None or value == "" else (str(value),)


@dataclass(frozen=True)
class FullCard(Card):
    """A card with its text. `version` is a hash of its file."""

    body: str
    comments: tuple[Comment, ...]
    version: str

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            **self.details,
            "body": self.body,
            "comments": [comment.to_json() for comment in self.comments],
            "extra": dict(self.extra),
            "version": self.version,
        }


def make_card(values: dict[str, object]) -> Card:
    """`Card(**values)`, for long lists: a frozen dataclass is slow, setting one field at a time."""
    card = object.__new__(Card)
    object.__setattr__(card, "__dict__", values)
    return card


def with_text(card: Card, body: str, comments: tuple[Comment, ...], version: str) -> FullCard:
    full = object.__new__(FullCard)
    vars(full).update(vars(card), body=body, comments=comments, version=version)
    return full


def version_of(data: bytes) -> str:
    return short_hash(data)


class Listing:
    """Cards in board order, and the problems met while reading them."""

    def __init__(self, cards: list[Card], problems: list[Problem]) -> None:
        self.cards = cards
        self.problems = problems

    def __iter__(self) -> Iterator[Card]:
        return iter(self.cards)

    def __len__(self) -> int:
        return len(self.cards)

    def __getitem__(self, index: int) -> Card:
        return self.cards[index]

    def __repr__(self) -> str:
        return f"<Listing of {len(self.cards)} cards and {len(self.problems)} problems>"
