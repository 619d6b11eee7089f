"""RFDs as the library returns them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeVar

from dibs.core.paths import TreePath
from dibs.core.problems import Problem
from dibs.model.card import Card

Item = TypeVar("Item")


def label_of(noun: str, number: str) -> str:
    """`ADR 0007`. A name such as `ADR-20240105-use-queues` says what it is already."""
    return number if re.match(rf"(?i){noun}[-_]?[0-9]", number) else f"{noun} {number}"


class Results(list[Item]):
    """A list, with the problems that were met while making it."""

    def __init__(self, items: Iterable[Item] = (), problems: Iterable[Problem] = ()) -> None:
        super().__init__(items)
        self.problems = list(problems)


class Link(NamedTuple):
    """A relation that a document states, such as `superseded-by`, and the other's `number`."""

    relation: str
    number: str


@dataclass(frozen=True)
class Rfd:
    """An RFD or ADR as a list shows it. `path` is its main file; a plain one has no `oid`.

    A draft, or one that is named by date, has its name for a `number`: `20240105-use-queues`.
    """

    number: str
    title: str
    state: str | None
    oid: str | None
    path: TreePath
    in_development: bool
    _: KW_ONLY
    date: str | None = None
    authors: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    #: What its folder calls it: `RFD`, `ADR` or `RFC`.
    noun: str = "RFD"
    #: Whether it is in the subfolder for drafts.
    draft: bool = False

    @property
    def label(self) -> str:
        """How it is cited: `ADR 0007`."""
        return label_of(self.noun, self.number)

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "title": self.title,
            "state": self.state,
            "oid": self.oid,
            "path": self.path,
            "in_development": self.in_development,
            "label": self.label,
            "draft": self.draft,
            "date": self.date,
            "authors": list(self.authors),
            "links": [link._asdict() for link in self.links],
        }


@dataclass(frozen=True)
class FoundRfd(Rfd):
    """An RFD that a search found. `passage` is empty if only its title or its name has a word."""

    passage: str

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "passage": self.passage}


class Mention(NamedTuple):
    """A record that cites an RFD. Its `id` is a ticket's, or such as `RFD 1016`."""

    id: str
    title: str
    path: TreePath


@dataclass(frozen=True)
class FullRfd(Rfd):
    """An RFD with its text."""

    #: All that follows the heading.
    body: str
    #: The text of the folder's other Markdown files, by name.
    files: Mapping[str, str]
    #: The tickets that implement it, or were promoted to it.
    tickets: tuple[Card, ...]
    cited_by: tuple[Mention, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "body": self.body,
            "files": dict(self.files),
            "tickets": [ticket.to_json() for ticket in self.tickets],
            "cited_by": [mention._asdict() for mention in self.cited_by],
        }
