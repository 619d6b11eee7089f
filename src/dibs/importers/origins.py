"""Which tickets were imported already. The tickets' own fields are the only record of it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.text import clean, fold
from dibs.model.board import Patch
from dibs.model.card import Comment, FullCard
from dibs.tickets.board import TicketBoard
from dibs.tickets.field_lines import FIELD_START
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import id_in_name
from dibs.tickets.reading import HeadReader

Create = Callable[[Patch, Sequence[Comment]], FullCard]

_LEAST_BATCH = 100
_BATCHES_IN_A_FOLDER = 50


class Known(NamedTuple):
    """A ticket as it was when first seen. One that can't be read has no title or date."""

    id: str
    path: str
    title: str | None
    date: str | None
    #: Whether a field of its may name an issue, as `#12`, that had no ticket.
    has_loose_ends: bool = False


class Origins:
    """Finds tickets by the value of the field `key`, compared in the form that `normal` gives."""

    def __init__(self, board: TicketBoard, key: str, normal: Callable[[str], str]) -> None:
        self._board = board
        self._folder = board.folder
        self._key = fold(key)
        self._normal = normal
        self._heads = HeadReader()
        self._names: set[str] = set()
        self._tickets: dict[str, dict[str, Known]] = {}
        self._catch_up()

    @property
    def batch_size(self) -> int:
        """Each batch lists the folder, so the total is linear only if batches grow with it."""
        return max(_LEAST_BATCH, len(self._names) // _BATCHES_IN_A_FOLDER)

    @contextmanager
    def batch(self) -> Iterator[Create]:
        """Hold the lock, and know of the tickets that other imports have made until now."""
        with self._board.creating() as create:
            self._catch_up()
            yield create

    def find(self, origin: str) -> list[Known]:
        return list(self._tickets.get(self._normal(origin), {}).values())

    def everything(self) -> list[tuple[str, Known]]:
        """Every ticket that has the field by now, after its value."""
        self._catch_up()
        return [(old, known) for old, found in self._tickets.items() for known in found.values()]

    def board_of(self, path: str) -> TicketBoard:
        """A board that reaches the ticket at `path` with no listing, unless it was renamed."""
        name = os.path.basename(path)
        if not os.path.lexists(self._folder.absolute(name)):
            return self._board
        return TicketBoard(_OneFile(self._folder, name), self._board.settings)

    def _catch_up(self) -> None:
        new = set(self._folder.names()) - self._names
        self._names |= new
        for name in sorted(new):
            if ticket_id := id_in_name(name):
                self._read(str(ticket_id), name)

    def _read(self, ticket_id: str, name: str) -> None:
        path = self._folder.shown(name)
        try:
            title, values, _ = self._heads.read(self._folder.read(name)[1], path)
            loose = any("#" in text for text in (*values.blocked_by, *values.extra.values()))
            known = Known(ticket_id, path, title, values.known.get("date"), loose)
            rows = [*values.known.items(), *values.extra.items()]
        except FileNotFoundError:
            return
        except FileError:
            # A ticket with conflict markers must not be imported a second time.
            known = Known(ticket_id, path, None, None)
            rows = self._rows_in_wreck(name)
        for key, value in rows:
            if fold(key) == self._key:
                self._tickets.setdefault(self._normal(value), {})[ticket_id] = known

    def _rows_in_wreck(self, name: str) -> list[tuple[str, str]]:
        try:
            data = files.read(self._folder.absolute(name), self._folder.home.root)
        except (FileError, FileNotFoundError):
            return []
        lines = re.finditer(f"(?m)^{FIELD_START}(.*)", clean(data.decode(errors="replace")))
        return [(line[2], line[3].strip()) for line in lines]


class _OneFile(TicketFolder):
    def __init__(self, folder: TicketFolder, name: str) -> None:
        super().__init__(folder.path, folder.home)
        self._only = name

    def names(self) -> list[str]:
        return [self._only]
