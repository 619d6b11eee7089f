"""What an import returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from dibs.core.problems import Problem

Action = Literal["added", "updated", "unchanged"]


@dataclass(frozen=True)
class Imported:
    """One issue or task, and its ticket. In a dry run, a new one has no `id` or `path` yet."""

    #: Its id where it came from, such as `#123` or `TASK-4.1`.
    source: str
    action: Action
    id: str | None
    title: str
    path: str | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class ImportReport:
    """Each error among the `problems` is something that did not arrive."""

    tickets: tuple[Imported, ...]
    problems: tuple[Problem, ...]

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "tickets": [ticket.to_json() for ticket in self.tickets],
            "problems": [problem.to_json() for problem in self.problems],
        }
