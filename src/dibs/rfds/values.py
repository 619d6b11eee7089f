"""RFDs as the library returns them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from dibs.core.problems import Problem
from dibs.model.card import Card

Item = TypeVar("Item")


class Results(list[Item]):
    """A list, with the problems that were met while making it."""

    def __init__(self, items: Iterable[Item] = (), problems: Iterable[Problem] = ()) -> None:
        super().__init__(items)
        self.problems = list(problems)


@dataclass(frozen=True)
class Rfd:
    """An RFD or ADR as a list shows it. `path` is its main file; a plain one has no `oid`."""

    number: str
    title: str
    state: str | None
    oid: str | None
    path: str
    in_development: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "title": self.title,
            "state": self.state,
            "oid": self.oid,
            "path": self.path,
            "in_development": self.in_development,
        }


class Mention(NamedTuple):
    """A record that cites an RFD. Its `id` is a ticket's, or such as `RFD 1016`."""

    id: str
    title: str
    path: str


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
