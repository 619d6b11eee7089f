"""The ticket folder as a board."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dibs.core import clock, files
from dibs.core.errors import DibsError, FileError, InvalidInputError
from dibs.core.text import decode, encode_like, line_at
from dibs.git.home import Home
from dibs.model.board import Column, Patch, Place, require_column, require_version
from dibs.model.card import DONE, Comment, FullCard, Listing, version_of
from dibs.tickets.folder import ORDER_FILE, TicketFolder, names_with_id, vanished
from dibs.tickets.format import UNHIDE_HINT, Ticket, hidden_comment, parse, parse_head
from dibs.tickets.ids import WIDTH, TicketId, parse_id
from dibs.tickets.reading import full_card, values_of
from dibs.tickets.values import COLUMNS, PROJECT, column_of

if TYPE_CHECKING:
    from dibs.model.records import RecordKind
    from dibs.tickets.scanning import Scanner


class _File(NamedTuple):
    """A ticket as it was read, with the names that were in the folder then."""

    id: TicketId
    name: str
    data: bytes
    ticket: Ticket
    names: list[str]


class TicketBoard:
    """Implements `Board`. Modules that only some commands need are imported where they are used."""

    name = PROJECT
    title = "Tickets"
    archived = False
    supports = frozenset({"claims", "comments"})

    def __init__(self, folder: TicketFolder, *, memo: bool = False) -> None:
        self.folder = folder
        self._memo = memo

    @property
    def home(self) -> Home:
        return self.folder.home

    @property
    def root(self) -> str:
        return self.home.root

    def columns(self) -> Sequence[Column]:
        return COLUMNS

    def records(self) -> "RecordKind":
        from dibs.tickets.records import TicketRecords

        return TicketRecords(self.folder)

    @cached_property
    def _scanner(self) -> "Scanner":
        from dibs.tickets.scanning import Scanner

        return Scanner(self.folder, memo=self._memo)

    def author(self, chosen: str | None = None) -> str:
        """Who is writing. git is asked for its user's name once."""
        from dibs.git.author import find_author

        return find_author(self.home, chosen, lambda _: self._git_user_name)

    @cached_property
    def _git_user_name(self) -> str:
        from dibs.git.author import git_user_name

        return git_user_name(self.home)

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        return self._scanner.scan(words, full=full)

    def has(self, card_id: str) -> bool:
        ticket_id = parse_id(card_id)
        return bool(ticket_id and names_with_id(ticket_id, self.folder.names()))

    def get(self, card_id: str) -> FullCard:
        return self._card(self._open(card_id))

    def create(
        self, patch: Patch, card_id: str | None = None, comments: Sequence[Comment] = ()
    ) -> FullCard:
        if card_id is not None:
            raise InvalidInputError("a ticket's id can't be chosen", "leave the id out")
        with self.creating() as create:
            return create(patch, comments)

    @contextmanager
    def creating(self) -> Iterator[Callable[[Patch, Sequence[Comment]], FullCard]]:
        """Hold the lock, and make any number of tickets from one listing of the folder."""
        from dibs.tickets import edit, issued, patching

        def create(patch: Patch, comments: Sequence[Comment]) -> FullCard:
            author = patch.fields.get("authors") or self.author()
            text = patching.new_text(patch, str(author), clock.today().isoformat())
            text = edit.append_comments(text, comments)
            data = files.check_size(text.encode(), "the new ticket")
            ticket, ticket_id = parse(text), next(fresh_ids)
            issued.remember(self.home, ticket_id)
            name = ticket_id.file_name(ticket.head.title)
            files.create(self.folder.absolute(name), data)
            unindexed.append(name)
            blockers = values_of(ticket.head).blocked_by
            while blockers and unindexed:
                by_id.setdefault(unindexed[-1][:WIDTH].lower(), []).append(unindexed.pop())
            near = [other for blocker in blockers for other in by_id.get(blocker[2:], ())]
            return self._card(_File(ticket_id, name, data, ticket, near))

        # Blockers are looked up here, or each new ticket would search all the names.
        by_id: dict[str, list[str]] = {}
        with self.home.lock():
            unindexed = self.folder.names()
            files.sweep(self.folder.path, unindexed)
            fresh_ids = issued.fresh_ids(self.home, unindexed)
            yield create

    def update(self, card_id: str, patch: Patch, if_version: str | None = None) -> FullCard:
        from dibs.tickets.patching import patched

        def change(file: _File) -> str:
            text = patched(file.ticket.text, patch)
            after = parse(text)
            _guard_imported_text(file, after)
            hidden = hidden_comment(file.ticket) if after.body != file.ticket.body else None
            if hidden is not None and hidden < file.ticket.body_end:
                cause = "has a comment that reads as description, so a new one would erase it"
                line = line_at(file.ticket.text, hidden)
                raise FileError(self.folder.shown(file.name), cause, UNHIDE_HINT, line)
            blockers = values_of(after.head).blocked_by
            if file.id in blockers and blockers != values_of(file.ticket.head).blocked_by:
                raise InvalidInputError(f"{file.id} can't block itself", "name another ticket")
            return text

        return self._change(card_id, change, if_version)

    def rewrite(self, card_id: str, change: Callable[[TicketId, Ticket], str]) -> FullCard:
        """Give a ticket the clean text that `change` makes of it, under the lock."""
        return self._change(card_id, lambda file: change(file.id, file.ticket))

    def replace_file(self, card_id: str, data: bytes, if_version: str | None = None) -> FullCard:
        with self.home.lock():
            file = self._open(card_id, if_version)
            path = self.folder.shown(file.name)
            edited = parse(decode(data, path), path)
            _guard_imported_text(file, edited)
            return self._save(file, data, edited)

    def place(
        self, card_id: str, status: str | None, place: Place, if_version: str | None = None
    ) -> FullCard:
        from dibs.tickets.order import render_order, with_placed
        from dibs.tickets.scanning import read_order

        with self.home.lock():
            card = self._card(self._open(card_id, if_version))
            other = self.get(typed) if (typed := place.before or place.after) else None
            column = require_column(COLUMNS, status or (other or card).column).name
            if other and other.id == card.id:
                raise InvalidInputError(f"{card.id} can't go beside itself", "name another ticket")
            if other and other.column != column:
                raise InvalidInputError(
                    f"{other.id} is in {other.column}, not in {column}",
                    "leave the status out, or name a ticket in that column",
                )
            if other:
                place = Place(before=other.id) if place.before else Place(after=other.id)
            data, order = read_order(self.folder)
            shown = [member.id for member in self.scan() if member.column == column]
            placed = with_placed(order, column, shown, card.id, place)
            # The order first: an entry in a column that the ticket never reached does no harm.
            if placed != order:
                files.sweep(self.folder.path, self.folder.names())
                text = render_order(decode(data or b"", ORDER_FILE), placed)
                files.write(self.folder.absolute(ORDER_FILE), encode_like(data or b"", text))
            return self.update(card.id, Patch(status=column))

    def delete(self, card_id: str, if_version: str | None = None) -> None:
        from dibs.tickets import issued

        with self.home.lock():
            file = self._open(card_id, if_version)
            issued.remember(self.home, file.id)
            files.remove(self.folder.absolute(file.name))

    def _open(self, card_id: str, if_version: str | None = None) -> _File:
        # Reads take no lock, so a retitle can rename the file between finding and reading it.
        for _ in range(3):
            names = self.folder.names()
            ticket_id, name = self.folder.find(card_id, names)
            try:
                data, text = self.folder.read(name)
            except FileNotFoundError:
                continue
            if if_version is not None:
                require_version(ticket_id, version_of(data), if_version)
            return _File(ticket_id, name, data, parse(text, self.folder.shown(name)), names)
        raise vanished(self.folder.shown(name))

    def _change(
        self, card_id: str, change: Callable[[_File], str], if_version: str | None = None
    ) -> FullCard:
        with self.home.lock():
            file = self._open(card_id, if_version)
            text = change(file)
            if text == file.ticket.text:
                return self._card(file)
            ticket = parse(text, self.folder.shown(file.name))
            return self._save(file, encode_like(file.data, text), ticket)

    def _save(self, file: _File, data: bytes, ticket: Ticket) -> FullCard:
        title = ticket.head.title
        name = file.name if title == file.ticket.head.title else file.id.file_name(title)
        if data != file.data:
            files.check_size(data, self.folder.shown(file.name))
            files.sweep(self.folder.path, file.names)
            files.write(self.folder.absolute(file.name), data, new_path=self.folder.absolute(name))
        return self._card(_File(file.id, name, data, ticket, file.names))

    def _card(self, file: _File) -> FullCard:
        card = full_card(file.id, self.folder.shown(file.name), file.ticket, version_of(file.data))
        blocked = not all(self._is_done(blocker, file.names) for blocker in card.blocked_by)
        return replace(card, blocked=True) if blocked else card

    def _is_done(self, blocker: str, names: list[str]) -> bool:
        found = names_with_id(blocker, names) if isinstance(blocker, TicketId) else []
        try:
            heads = [parse_head(self.folder.read(name)[1]) for name in found]
        except (DibsError, FileNotFoundError):
            return False
        return any(column_of(values_of(head).known.get("status")) == DONE for head in heads)


def _guard_imported_text(file: _File, after: Ticket) -> None:
    before = file.ticket
    if (after.head.title, after.body) != (before.head.title, before.body):
        refuse_if_imported(file.id, after)
    was, now = (values_of(ticket.head).known for ticket in (before, after))
    # The import keeps the text of a ticket whose author is not from GitHub.
    if "github" in now and "github" not in was and now.get("authors", "").startswith("gh:"):
        raise InvalidInputError(
            f"the next import would take the text of {file.id} for its own, and replace it",
            f"say that it is yours: dibs edit {file.id} --set GitHub=NUMBER --author NAME",
        )


def refuse_if_imported(ticket_id: str, ticket: Ticket) -> None:
    """The next import replaces such a ticket's text, so anything written here would be lost."""
    if issue := values_of(ticket.head).known.get("github", "").removeprefix("\\"):
        raise InvalidInputError(
            f"the text and comments of {ticket_id} come from GitHub issue {issue}",
            f"write on GitHub, then: dibs import github {issue.lstrip('#')}"
            f" (or cut the link: dibs edit {ticket_id} --unset GitHub)",
        )
