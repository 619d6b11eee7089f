"""The errors that dibs raises: each is a kind, a message and a hint."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dibs.core.later import Later

if TYPE_CHECKING:
    import difflib
    import shlex
else:
    difflib = Later("difflib")
    shlex = Later("shlex")


class DibsError(Exception):
    """A refusal. `hint` says what to do next, and `details` are lines that explain it."""

    def __init__(self, message: str, hint: str = "", details: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = tuple(details)

    def __reduce__(self) -> tuple[object, ...]:
        # Pickle would call the class with `args`, which is not what every subclass takes.
        return Exception.__new__, (type(self), *self.args), self.__dict__

    def describe(self) -> str:
        """The message, its details and its hint, as every interface shows them."""
        lines = [self.message, *(f"  {detail}" for detail in self.details)]
        if self.hint:
            lines.append(f"hint: {self.hint}")
        return "\n".join(lines)


class InvalidInputError(DibsError):
    """A value, a setting or a request that dibs can't use."""


class NotFoundError(DibsError):
    """Nothing has that id or name."""

    #: As it was typed, if it is a card that is missing.
    card_id: str | None = None

    def for_card(self, card_id: str) -> "NotFoundError":
        self.card_id = card_id
        return self


class DuplicateIdError(DibsError):
    """One id names two files, or is already taken."""


class StaleVersionError(DibsError):
    """The file has changed since the version that the caller read."""


class ChangedMeanwhileError(StaleVersionError):
    """Another program saved the file between dibs reading it and writing it."""


class ClaimedError(DibsError):
    """Another worktree holds the ticket."""


class GitError(DibsError):
    """git is missing, or failed."""


class FileError(DibsError):
    """A file that can't be read, understood or written."""

    def __init__(
        self, path: str, cause: str, hint: str, line: int | None = None, code: str = "unreadable"
    ) -> None:
        super().__init__(f"{path}:{line}: {cause}" if line else f"{path}: {cause}", hint)
        self.path = path
        self.cause = cause
        self.line = line
        self.code = code

    def at(self, path: str) -> "FileError":
        """The same fault under another name: parsers don't know which file they read."""
        return FileError(path, self.cause, self.hint, self.line, self.code)


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """The choice nearest to a mistyped word, if any is near."""
    return next(iter(difflib.get_close_matches(word, list(choices), n=1)), None)


def shell_word(text: str) -> str:
    """`text` quoted so that a hint can be pasted into a shell."""
    return shlex.quote(text)
