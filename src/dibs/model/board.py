"""The protocol that the ticket folder and each vault project implement."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from dibs.core.errors import InvalidInputError, StaleVersionError
from dibs.core.text import fold
from dibs.git.home import Home
from dibs.model.card import FullCard, Listing


class Column(NamedTuple):
    name: str
    title: str
    limit: int | None = None
    color: str | None = None
    subtitle: str = ""


class Patch(NamedTuple):
    """Changes to a card; None leaves a part alone.

    A key of `fields` is a card's JSON key (`kind`, `tags`, `due_date`…) or any other key of the
    file. Its value is text, a list of text or, for a task, any JSON value; None removes the key.
    """

    title: str | None = None
    body: str | None = None
    status: str | None = None
    add_tags: Sequence[str] = ()
    remove_tags: Sequence[str] = ()
    fields: Mapping[str, Any] = {}


class Place(NamedTuple):
    """Where in a column a card goes: before or after another card or, with neither, on top."""

    before: str | None = None
    after: str | None = None


class Board(Protocol):
    """A folder of cards. Each write takes `home`'s lock, and rereads its file under it."""

    @property
    def name(self) -> str:
        """The project's name, as cards and `-p` have it."""

    @property
    def title(self) -> str: ...

    @property
    def archived(self) -> bool: ...

    @property
    def home(self) -> Home: ...

    @property
    def root(self) -> str:
        """The real path that cards' paths start from."""

    @property
    def supports(self) -> frozenset[str]:
        """Some of `attachments`, `claims` and `comments`."""

    def columns(self) -> Sequence[Column]:
        """The declared columns. A task may also stand in a column of its own."""

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        """The cards that hold all of `words` (already `searchable`), in board order.

        With `full` they are FullCards. Files that share an id are all listed, with a problem.
        """

    def has(self, card_id: str) -> bool:
        """Whether a file has this id, even one that can't be read. Any text may be asked about."""

    def get(self, card_id: str) -> FullCard: ...

    def create(self, patch: Patch, card_id: str | None = None) -> FullCard: ...

    def update(self, card_id: str, patch: Patch, if_version: str | None = None) -> FullCard: ...

    def replace_file(self, card_id: str, data: bytes, if_version: str | None = None) -> FullCard:
        """Save a file exactly as a person edited it, unless it can no longer be read."""

    def place(
        self, card_id: str, status: str | None, place: Place, if_version: str | None = None
    ) -> FullCard:
        """Put a card at a place. Without `status` it joins the other card's column, or stays."""

    def delete(self, card_id: str, if_version: str | None = None) -> None: ...


def find_column(columns: Sequence[Column], status: str) -> Column | None:
    """The column that `status` names, by name or title, ignoring case, spaces, `-` and `_`."""
    wanted = fold(status)
    by_name = (column for column in columns if fold(column.name) == wanted)
    by_title = (column for column in columns if fold(column.title) == wanted)
    return next(by_name, None) or next(by_title, None)


def require_column(columns: Sequence[Column], status: str) -> Column:
    column = find_column(columns, status)
    if column is None:
        names = ", ".join(dict.fromkeys(column.name for column in columns))
        raise InvalidInputError(f"there is no column {status!r}", f"use one of: {names}")
    return column


def require_version(card_id: str, version: str, if_version: str | None) -> None:
    if if_version is not None and if_version != version:
        raise StaleVersionError(
            f"{card_id} has changed since it was read",
            "read it again, and make the change to the new version",
        )
