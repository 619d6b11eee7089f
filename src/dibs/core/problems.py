"""What is wrong with a file, as readers and `check` report it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from dibs.core.errors import FileError

DUPLICATE_ID = "duplicate-id"


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault. `code` is stable, and `path` starts at the repository's or vault's root."""

    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    message: str
    hint: str

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    def describe(self) -> str:
        """The place and the message, on one line."""
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" if place else self.message


def unreadable(error: FileError) -> Problem:
    return Problem(error.code, "error", error.path, error.line, error.cause, error.hint)


def duplicate_id(record_id: str, noun: str, paths: Sequence[str], hint: str) -> Problem:
    count = "two" if len(paths) == 2 else len(paths)
    message = f"{record_id} names {count} {noun}s: {', '.join(paths)}"
    return Problem(DUPLICATE_ID, "error", paths[-1], None, message, hint)
