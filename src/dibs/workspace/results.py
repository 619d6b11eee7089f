"""What the workspace's less everyday operations return."""

from dataclasses import asdict, dataclass
from typing import Any

from dibs.core.problems import Problem
from dibs.model.card import FullCard


@dataclass(frozen=True)
class Commit:
    commit: str
    author: str
    date: str
    subject: str


@dataclass(frozen=True)
class History:
    """A card's commits, newest first, and the time of the one that closed it."""

    commits: tuple[Commit, ...]
    closed: str | None

    def to_json(self) -> dict[str, Any]:
        return {"history": list(map(asdict, self.commits)), "closed": self.closed}


@dataclass(frozen=True, order=True)
class Location:
    path: str
    line: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class CheckReport:
    ok: bool
    problems: tuple[Problem, ...]
    #: What could not be compared. These never fail a check.
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "problems": [problem.to_json() for problem in self.problems]}


@dataclass(frozen=True)
class Renamed:
    old: str
    new: str
    path: str


@dataclass(frozen=True)
class Repair:
    """What `refresh` or `migrate` did or, in a dry run, would do."""

    renamed: tuple[Renamed, ...]
    #: Citations that could mean either record, and were left alone.
    undecided: tuple[Location, ...]
    #: Clashes that need a person's decision. A message may run to several lines.
    unresolved: tuple[Problem, ...]
    notes: tuple[str, ...]
    #: Every rename and changed line, as text.
    changes: tuple[str, ...]
    #: The files that were made or renamed, which `git commit --all` would leave out.
    new_files: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "renamed": list(map(asdict, self.renamed)),
            "undecided": list(map(asdict, self.undecided)),
        }


@dataclass(frozen=True)
class Next:
    """The card to work on, if there is one, and what else is worth knowing."""

    card: FullCard | None
    #: The ids of tickets that will be ready once the base is merged in.
    only_on_base: tuple[str, ...]
    problems: tuple[Problem, ...]
    #: The ids of urgent cards that are ready too, where the order takes no heed of priority.
    passed_over: tuple[str, ...] = ()
