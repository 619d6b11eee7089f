"""A card: what a ticket and a task have in common."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from dibs.core.hashing import short_hash
from dibs.core.paths import DiskPath, TreePath
from dibs.core.problems import Problem
from dibs.core.text import fold
from dibs.formats.checklists import NO_BOXES, Box, Checklist, boxes
from dibs.model.columns import CLOSED, Stage, usual_column
from dibs.model.elsewhere import Elsewhere, OnLines
from dibs.model.fields import FIELDS, field_named
from dibs.model.ties import COMPLETED, DUPLICATE, NO_TIES, Ties, planning_field


@dataclass(frozen=True, slots=True)
class Claim:
    """Who took a ticket, where and when. `worktree` is empty if that was in another clone."""

    id: str
    worktree: DiskPath
    branch: str | None
    time: str
    #: The author who took it. The first release recorded none.
    holder: str | None = None
    #: When a shared claim's lease runs out.
    expires: str | None = None
    stale: bool = False

    @property
    def label(self) -> str:
        """In a word. Another clone's branch, often `main`, would say little."""
        if self.worktree:
            return self.branch or self.worktree
        return self.holder or self.branch or "another clone"

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "id"}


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


@dataclass(frozen=True, init=False)
class Card:
    """A ticket or a task, as a list shows it.

    `details` holds the other fields of its kind, such as `authors`. `extra` holds the keys that
    the file's format doesn't define.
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
    path: TreePath
    details: Mapping[str, Any]
    extra: Mapping[str, Any]
    _: KW_ONLY
    #: That of its column. Left out, it is the one that the column's name usually means.
    stage: Stage = cast(Stage, None)  # noqa: RUF009
    ties: Ties = NO_TIES
    #: None unless the card was read with `all_branches`.
    on_lines: OnLines | None = None
    #: Why it is `blocked`: its open blockers, each duplicate replaced by its original.
    waiting_on: tuple[str, ...] = ()
    checklist: Checklist = NO_BOXES

    # The one that `dataclass` writes makes a call for each field, which slows `list` by a tenth.
    def __init__(
        self,
        id: str,
        project: str,
        title: str,
        status: str | None,
        column: str,
        kind: str | None,
        tags: tuple[str, ...],
        priority: str | None,
        due_date: str | None,
        blocked_by: tuple[str, ...],
        blocked: bool,
        claimed_by: Claim | None,
        path: TreePath,
        details: Mapping[str, Any],
        extra: Mapping[str, Any],
        *,
        stage: Stage | None = None,
        ties: Ties = NO_TIES,
        on_lines: OnLines | None = None,
        waiting_on: tuple[str, ...] = (),
        checklist: Checklist = NO_BOXES,
    ) -> None:
        own = self.__dict__
        own["id"], own["project"], own["title"] = id, project, title
        own["status"], own["column"], own["kind"] = status, column, kind
        own["tags"], own["priority"], own["due_date"] = tags, priority, due_date
        own["blocked_by"], own["blocked"], own["claimed_by"] = blocked_by, blocked, claimed_by
        own["path"], own["details"], own["extra"] = path, details, extra
        own["stage"], own["ties"], own["on_lines"] = stage, ties, on_lines
        own["waiting_on"], own["checklist"] = waiting_on, checklist
        if stage is None:
            self.__post_init__()

    def __post_init__(self) -> None:
        if self.stage is None:
            object.__setattr__(self, "stage", usual_column(self.column).stage)

    @property
    def repeats(self) -> bool:
        return bool(self.details.get("repeat") or self.details.get("recurrence"))

    @property
    def elsewhere(self) -> tuple[Elsewhere, ...]:
        """What other lines of work have done to it, if it was read with `all_branches`."""
        return self.on_lines.elsewhere if self.on_lines else ()

    @property
    def is_here(self) -> bool:
        """False for a card that only other lines of work have, which can't be changed from here."""
        return not self.on_lines or self.on_lines.is_here

    @property
    def awaiting_merge(self) -> bool:
        """Closed on a line of work and not on the base, if it was read with `all_branches`."""
        return bool(self.on_lines and self.on_lines.awaiting_merge)

    @property
    def parent(self) -> str | None:
        return self.ties.parent

    @property
    def assignees(self) -> tuple[str, ...]:
        return self.ties.assignees

    @property
    def resolution(self) -> str | None:
        """`completed`, `wont-fix` or `duplicate`, or None until the card is closed."""
        if self.stage != CLOSED:
            return None
        return self.ties.resolution or (DUPLICATE if self.ties.duplicate_of else COMPLETED)

    @property
    def duplicate_of(self) -> str | None:
        """The original, while the card is closed as a duplicate."""
        return self.ties.original if self.stage == CLOSED else None

    def to_json(self) -> dict[str, Any]:
        json = {
            "id": self.id,
            "project": self.project,
            "title": self.title,
            "status": self.status,
            "column": self.column,
            "stage": self.stage,
            "kind": self.kind,
            "tags": list(self.tags),
            "priority": self.priority,
            "due_date": self.due_date,
            "blocked_by": list(self.blocked_by),
            "blocked": self.blocked,
            "waiting_on": list(self.waiting_on),
            "parent": self.ties.parent,
            "assignees": list(self.ties.assignees),
            "resolution": self.resolution,
            "checklist": {"done": self.checklist.done, "total": self.checklist.total},
            "claimed_by": self.claimed_by and self.claimed_by.to_json(),
            "path": self.path,
            "extra": dict(self.extra),
        }
        if original := self.duplicate_of:
            json["duplicate_of"] = original
        for name in _LISTED_DETAILS:
            json[name] = self.details.get(name)
        if self.on_lines:
            json |= self.on_lines.to_json()
        return json

    def values(self, key: str) -> tuple[str, ...]:
        """What the card holds under any key, spelt in any case, as text. Empty if nothing."""
        attribute, names = _meaning(key)
        if attribute == "claimed_by":
            claim = self.claimed_by
            return (claim.label,) if claim else ()
        if self.on_lines and (said := self.on_lines.values(names[0])):
            return said
        if attribute and (own := as_texts(getattr(self, attribute))):
            return own
        for name, value in (*self.details.items(), *self.extra.items()):
            if _folded(name) in names and (texts := as_texts(value)):
                return texts
        planned = planning_field(key)
        own = as_texts(getattr(self, planned.name)) if planned else ()
        return own or self._labelled(names[1])

    def _labelled(self, name: str) -> tuple[str, ...]:
        """The values of its `key=value` labels. A label that is only the key holds `true`."""
        return tuple(value for key, value in map(label_parts, self.tags) if key == name and value)


#: A card's attributes that can be asked for as keys, by their folded names. Not `stage`, since
#: teams have a key of that name: see `ordering.means_stage`.
OWN_KEYS = {
    fold(f.name): f.name
    for f in fields(Card)
    if not f.kw_only and f.name not in ("details", "extra")
}
#: The declared fields that a card has in `details`.
DETAILS = tuple(each for each in FIELDS if fold(each.name) not in OWN_KEYS)
_LISTED_DETAILS = tuple(each.name for each in DETAILS if each.listed)


@lru_cache(maxsize=4096)
def _folded(key: object) -> str:
    return fold(str(key))


@lru_cache(maxsize=4096)
def label_parts(tag: str) -> tuple[str, str]:
    """A label's folded key, and its value. A tag such as `due` or `parent` has no key."""
    key, _, value = tag.partition("=")
    is_field = field_named(key) or planning_field(key) or fold(key) in (*OWN_KEYS, "stage")
    return ("", "") if is_field and not value else (fold(key), value.strip() or "true")


@lru_cache(maxsize=256)
def _meaning(key: str) -> tuple[str | None, tuple[str, str]]:
    """The attribute that a key means, if any, and the folded names to look for elsewhere."""
    declared = field_named(key)
    name = fold(declared.name if declared else key)
    return OWN_KEYS.get(name), (name, fold(key))


def as_texts(value: object) -> tuple[str, ...]:
    """Any JSON value as the pieces of text that a person would see in it."""
    if isinstance(value, list | tuple):
        return tuple(text for item in value for text in as_texts(item))
    if isinstance(value, dict):
        return tuple(f"{key}: {', '.join(as_texts(item))}" for key, item in value.items())
    if isinstance(value, bool):
        return (str(value).lower(),)
    return () if value is None or value == "" else (str(value),)


class Relative(NamedTuple):
    """Another card, as the page of one that it is tied to names it."""

    id: str
    title: str
    column: str
    stage: Stage
    resolution: str | None

    @classmethod
    def of(cls, card: Card) -> "Relative":
        return cls(card.id, card.title, card.column, card.stage, card.resolution)

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "title": self.title, "column": self.column}


def standing(card: Card | Relative) -> str:
    """Its column or, if it was closed without being done, why."""
    resolution = card.resolution
    return resolution if resolution and resolution != COMPLETED else card.column


AnyCard = TypeVar("AnyCard", bound=Card)


def copy_with(card: AnyCard, **changes: Any) -> AnyCard:
    """As `dataclasses.replace`, which is slower, and hashes a whole card's file."""
    return type(card)(**(vars(card) | changes))


class _LazyHash:
    """A field that may be given a file's bytes, and then hashes them when it is first read.

    Most commands never show a version, and loading the hash would add a quarter to their memory.
    """

    def __set__(self, card: object, version: str | bytes) -> None:
        vars(card)["version"] = version

    def __get__(self, card: object, _: type) -> str:
        if card is None:
            raise AttributeError("version")  # which tells `dataclass` that there is no default
        version: str | bytes = vars(card)["version"]
        if isinstance(version, bytes):
            version = vars(card)["version"] = version_of(version)
        return version


@dataclass(frozen=True)
class FullCard(Card):
    """A card with its text. `version` is a hash of its file."""

    body: str
    comments: tuple[Comment, ...]
    version: str = cast(str, _LazyHash())
    #: The cards that `blocked_by` names, and their originals. Cards in lists don't have them.
    blockers: tuple[Relative, ...] = field(default=(), kw_only=True, compare=False)
    #: What was doubtful about the write that returned this card.
    warnings: tuple[Problem, ...] = field(default=(), kw_only=True, compare=False)
    #: The day that a repeating task comes back, if that write finished it.
    next_date: str | None = field(default=None, kw_only=True, compare=False)

    @property
    def boxes(self) -> list[Box]:
        """Those of its checklist, in order."""
        return boxes(self.body)

    def to_json(self) -> dict[str, Any]:
        numbered = [{"n": box.n, "done": box.done, "text": box.text} for box in self.boxes]
        return {
            **super().to_json(),
            # A note's `type` is there for filters. Jotter gives every task the same one.
            **{name: value for name, value in self.details.items() if name != "type"},
            "body": self.body,
            "comments": [comment.to_json() for comment in self.comments],
            "version": self.version,
            **(blockers_json(self) if self.blockers else {}),
            **({"boxes": numbered} if numbered else {}),
            **({"next_date": self.next_date} if self.next_date else {}),
        }


def blockers_json(card: FullCard) -> dict[str, Any]:
    return {"blockers": [each.to_json() for each in card.blockers]}


def with_text(card: Card, body: str, comments: tuple[Comment, ...], data: bytes) -> FullCard:
    """`data` is the card's whole file."""
    return FullCard(**vars(card), body=body, comments=comments, version=cast(str, data))


def version_of(data: bytes) -> str:
    return short_hash(data)


class Listing:
    """Cards in board order, and the problems met while reading them."""

    def __init__(self, cards: list[Card], problems: list[Problem]) -> None:
        self.cards = cards
        self.problems = problems
        #: Files outside the board's folder that its cards depend on.
        self.read_elsewhere: Sequence[DiskPath] = ()

    def __iter__(self) -> Iterator[Card]:
        return iter(self.cards)

    def __len__(self) -> int:
        return len(self.cards)

    def __getitem__(self, index: int) -> Card:
        return self.cards[index]

    def __repr__(self) -> str:
        return f"<Listing of {len(self.cards)} cards and {len(self.problems)} problems>"
