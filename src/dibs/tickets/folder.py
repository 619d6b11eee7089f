"""The files of the ticket folder: which one has an id, and reading it."""

import os
import re
from collections.abc import Iterable, Iterator

from dibs.core import files
from dibs.core.errors import DuplicateIdError, FileError, NotFoundError
from dibs.core.paths import DiskPath, TreePath, relative
from dibs.core.text import decode
from dibs.git.home import Home
from dibs.model.board import Overlay, overlaid_names
from dibs.tickets.ids import WIDTH, TicketId, id_in_name, parse_id, typed_characters
from dibs.tickets.scheme import USUAL, Scheme

PROJECT = "tickets"
ORDER_FILE = ".board.json"
EPOCH_FILE = ".epoch"
LABELS_FILE = ".labels.json"
REFRESH_HINT = "give one a new id, or merge them if they are one ticket: dibs refresh"


class TicketFolder:
    def __init__(
        self, path: DiskPath, home: Home, scheme: Scheme = USUAL, overlay: Overlay | None = None
    ) -> None:
        #: The folder's real path, which need not exist yet.
        self.path = path
        self.home = home
        self.scheme = scheme
        self.overlay = overlay or {}
        #: The folder from the worktree's top; "" if it is the top.
        self.name = "" if path == home.root else relative(path, home.root)
        self._absolute = os.path.join(path, "")
        self._shown = f"{self.name}/" if self.name else ""

    def names(self) -> list[str]:
        return overlaid_names(files.names_in(self.path), self.overlay)

    def has(self, name: str) -> bool:
        return os.path.lexists(self._absolute + name)

    def absolute(self, name: str) -> DiskPath:
        return self._absolute + name

    def shown(self, name: str) -> TreePath:
        """A file's path from the worktree's top."""
        return self._shown + name

    def name_of(self, path: TreePath) -> str | None:
        """The name of the file at a path from the worktree's top, if it is in this folder."""
        parent, _, name = path.rpartition("/")
        return name if parent == self.name else None

    def is_linked(self, path: TreePath, text: str, offset: int) -> bool:
        """Whether the file name at `offset`, in the text of `path`, is one in this folder."""
        if text[offset - 1 : offset] != "/":
            return True
        written = re.split(r"[^\w.-]", text[max(offset - 256, 0) : offset - 1])[-1]
        if written in (".", ".."):
            return f"{path.rpartition('/')[0]}/".startswith(self._shown)
        return written == os.path.basename(self.path)

    def read(self, name: str) -> tuple[bytes, str]:
        """A file's bytes and clean text. FileNotFoundError if it has gone since it was listed."""
        data = self.overlay.get(name) if self.overlay else None
        if data is None:
            data = files.read(self._absolute + name, self.home.root)
        return data, decode(data, self._shown + name)

    def has_fields(self, name: str) -> bool:
        """Tells tickets from `backend-notes.md` or `2026-plan.md`, which only have such names."""
        try:
            return re.search(r"(?im)\*\*status|^# T\d", self.read(name)[1]) is not None
        except (FileError, FileNotFoundError):
            return True

    def find(self, typed: str, names: list[str]) -> tuple[TicketId, str]:
        """The id that a user means, and the name of its one file."""
        ticket_id = parse_id(typed)
        found = names_with_id(ticket_id, names) if ticket_id else []
        if ticket_id is None or not found:
            raise self._not_found(typed, ticket_id, names).for_card(typed)
        if len(found) > 1:
            raise duplicate_error(ticket_id, [self.shown(name) for name in found])
        return ticket_id, found[0]

    def _not_found(self, typed: str, ticket_id: str | None, names: list[str]) -> NotFoundError:
        near = list(self._near_matches(typed_characters(typed.strip()), names))
        details = near[:8] + ([f"and {len(near) - 8} more"] if near[8:] else [])
        hint = "give one of these ids in full" if near else "look for it: dibs search WORDS"
        if re.fullmatch(r"T\d{4}", typed):
            hint = "if this is a ticket's old number, convert the folder: dibs migrate"
        if ticket_id:
            return NotFoundError(f"there is no ticket {ticket_id}", hint, details)
        return NotFoundError(f"{typed!r} is not a whole ticket id", hint, details)

    def _near_matches(self, typed: str, names: list[str]) -> Iterator[str]:
        for name in sorted(names) if len(typed) > 1 else ():
            bare = name[:WIDTH].lower()
            one_slip = len(typed) == WIDTH and sum(map(str.__ne__, typed, bare)) == 1
            if (typed in bare or one_slip) and (ticket_id := id_in_name(name)):
                yield f"{ticket_id}  {self.shown(name)}"


def names_with_id(ticket_id: TicketId, names: list[str]) -> list[str]:
    bare = ticket_id.bare
    return sorted(name for name in names if name[:WIDTH].lower() == bare and id_in_name(name))


def names_by_id(ids: Iterable[TicketId], names: list[str]) -> dict[str, list[str]]:
    """The files of those ids that have any, from one pass over the names."""
    wanted = {ticket_id.bare for ticket_id in ids}
    found: dict[str, list[str]] = {}
    for name in names:
        if name[:WIDTH].lower() in wanted and (ticket_id := id_in_name(name)):
            found.setdefault(ticket_id, []).append(name)
    return found


def duplicate_error(ticket_id: str, paths: list[str]) -> DuplicateIdError:
    count = "two" if len(paths) == 2 else len(paths)
    return DuplicateIdError(f"{ticket_id} names {count} tickets", REFRESH_HINT, paths)


def vanished(path: str) -> FileError:
    return FileError(path, "was removed while it was being read", "try again")
