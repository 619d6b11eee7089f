"""The ticket folder as a board."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from dibs.core import clock, files
from dibs.core.errors import FileError, InvalidInputError, NotFoundError
from dibs.core.later import Later
from dibs.core.paths import DiskPath
from dibs.core.text import decode, encode_like, line_at
from dibs.git.home import Home
from dibs.model.blockers import with_blockers
from dibs.model.board import Overlay, Patch, Place, redone, require_version
from dibs.model.card import Card, Comment, FullCard, Listing, version_of
from dibs.model.columns import CLOSED, Column, Stage, main_column, require_column
from dibs.tickets.folder import (
    LABELS_FILE,
    ORDER_FILE,
    PROJECT,
    TicketFolder,
    names_by_id,
    names_with_id,
    vanished,
)
from dibs.tickets.format import UNHIDE_HINT, Ticket, hidden_comment, parse
from dibs.tickets.ids import WIDTH, TicketId, id_in_name, parse_id
from dibs.tickets.reading import full_card, unusable_values, values_of
from dibs.tickets.values import TICKET_FIELDS

if TYPE_CHECKING:
    from dibs.git import author as authors
    from dibs.model.records import RecordKind
    from dibs.tickets import (
        blocking,
        edit,
        imported,
        issued,
        labelling,
        old_ids,
        patching,
        records,
        scanning,
        vocabulary,
    )
    from dibs.tickets import comments as commenting
    from dibs.tickets import order as ordering
else:
    authors = Later("dibs.git.author")
    blocking = Later("dibs.tickets.blocking")
    commenting = Later("dibs.tickets.comments")
    edit = Later("dibs.tickets.edit")
    imported = Later("dibs.tickets.imported")
    issued = Later("dibs.tickets.issued")
    labelling = Later("dibs.tickets.labelling")
    old_ids = Later("dibs.tickets.old_ids")
    ordering = Later("dibs.tickets.order")
    patching = Later("dibs.tickets.patching")
    records = Later("dibs.tickets.records")
    scanning = Later("dibs.tickets.scanning")
    vocabulary = Later("dibs.tickets.vocabulary")


_Find = Callable[[str], Card | None]


class _File(NamedTuple):
    """A ticket as it was read, with the names that were in the folder then."""

    id: TicketId
    name: str
    data: bytes
    ticket: Ticket
    names: list[str]


class TicketBoard:
    """Implements `Board`. `settings` is the `[tickets]` table."""

    name = PROJECT
    title = "Tickets"
    description = ""
    archived = False
    noun = "ticket"
    supports = frozenset({"claims", "comments"})
    fields = TICKET_FIELDS

    def __init__(
        self, folder: TicketFolder, settings: Mapping[str, Any], *, memo: bool = False
    ) -> None:
        self.folder = folder
        self.settings = settings
        self.kinds = folder.scheme.kinds
        self._memo = memo

    @property
    def path(self) -> DiskPath:
        return self.folder.path

    @property
    def home(self) -> Home:
        return self.folder.home

    @property
    def root(self) -> DiskPath:
        return self.home.root

    def columns(self) -> Sequence[Column]:
        return self.folder.scheme.columns

    def status_for(self, stage: Stage) -> str:
        return main_column(self.columns(), stage).name

    def records(self) -> "RecordKind":
        return records.TicketRecords(self.folder)

    @property
    def is_by_priority(self) -> bool:
        return self.settings.get("order") == "priority"

    @cached_property
    def _scanner(self) -> "scanning.Scanner":
        return scanning.Scanner(self.folder, memo=self._memo, by_priority=self.is_by_priority)

    def author(self, chosen: str | None = None) -> str:
        """Who is writing. git is asked for its user's name once."""
        return authors.find_author(self.home, chosen, lambda _: self._git_user_name)

    @cached_property
    def _git_user_name(self) -> str:
        return authors.git_user_name(self.home)

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        return self._scanner.scan(words, full=full)

    def naming(self, cards: Sequence[Card]) -> list[Card]:
        return self._scanner.naming([card.id for card in cards])

    def with_files(self, overlay: Overlay) -> "TicketBoard":
        folder = TicketFolder(self.path, self.home, self.folder.scheme, overlay)
        board = TicketBoard(folder, self.settings)
        board._scanner = self._scanner.over(folder)
        return board

    def card_in(self, name: str, data: bytes) -> FullCard:
        path = self.folder.shown(name)
        ticket = parse(decode(data, path), path)
        return full_card(str(id_in_name(name)), path, ticket, data, self.folder.scheme)

    def has(self, card_id: str) -> bool:
        ticket_id = parse_id(card_id)
        return bool(ticket_id and names_with_id(ticket_id, self.folder.names()))

    def missing(self, card_ids: Sequence[str]) -> list[str]:
        ids = {typed: parse_id(typed) for typed in card_ids}
        found = names_by_id(filter(None, ids.values()), self.folder.names())
        return [typed for typed, ticket_id in ids.items() if ticket_id not in found]

    def get(self, card_id: str) -> FullCard:
        return self._card(self._open(card_id))

    def create(
        self, patch: Patch, card_id: str | None = None, comments: Sequence[Comment] = ()
    ) -> FullCard:
        if card_id is not None:
            raise InvalidInputError("a ticket's id can't be chosen", "leave the id out")
        with self.creating() as create:
            return create(patch, comments)

    def new_texts(self) -> Callable[[Patch, str], str]:
        """Gives a new ticket's text, from its patch and its author, in this folder's style."""

        def plain(patch: Patch, author: str) -> str:
            return patching.new_text(patch, author, clock.today().isoformat(), self.folder.scheme)

        if not self.folder.has(LABELS_FILE):
            return plain
        return partial(labelling.new_text, vocabulary.usable_vocabulary(self.folder), plain)

    @contextmanager
    def creating(self) -> Iterator[Callable[[Patch, Sequence[Comment]], FullCard]]:
        """Hold the lock, and make any number of tickets from one listing of the folder."""

        def create(patch: Patch, comments: Sequence[Comment]) -> FullCard:
            author = patch.fields.get("authors") or self.author()
            text = new_text(patch, str(author))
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
            return self._written(_File(ticket_id, name, data, ticket, near), "")

        new_text = self.new_texts()
        # Blockers are looked up here, or each new ticket would search all the names.
        by_id: dict[str, list[str]] = {}
        with self.home.lock():
            unindexed = self.folder.names()
            files.sweep(self.folder.path, unindexed)
            fresh_ids = issued.fresh_ids(self.folder, unindexed)
            yield create

    def fresh_ids(self, titles: Sequence[str]) -> list[str]:
        return list(islice(issued.fresh_ids(self.folder, self.folder.names()), len(titles)))

    def rehearsing(self) -> Callable[[Patch, str], bytes]:
        new_text = self.new_texts()

        def rehearse(patch: Patch, _: str) -> bytes:
            author = patch.fields.get("authors") or self.author()
            return files.check_size(new_text(patch, str(author)).encode(), "the new ticket")

        return rehearse

    def create_all(self, patches: Mapping[str, Patch]) -> list[FullCard]:
        new_data, new = self.rehearsing(), []
        for card_id, patch in patches.items():
            data = new_data(patch, card_id)
            ticket_id, ticket = TicketId(card_id), parse(data.decode())
            new.append(_File(ticket_id, ticket_id.file_name(ticket.head.title), data, ticket, []))
        issued.remember(self.home, *(file.id for file in new))
        files.create_all({self.folder.absolute(file.name): file.data for file in new})
        find = blocking.finder(self.folder, {})
        return [self._written(file, "", find) for file in new]

    def update(self, card_id: str, patch: Patch, if_version: str | None = None) -> FullCard:
        change = partial(self._patched, patch)
        return self._change(card_id, change, if_version, rename=patch.rename)

    def rehearse(self, card_id: str, patch: Patch) -> None:
        file = self._open(card_id)
        files.check_size(self._patched(patch, file).encode(), self.folder.shown(file.name))

    def comment(self, card_id: str, body: str, re: int | None, author: str | None) -> FullCard:
        name = self.author(author)
        return self._change(
            card_id, lambda f: commenting.with_comment(f.id, f.ticket, body, re, name)
        )

    def redact(self, card_id: str, n: int, reason: str) -> FullCard:
        return self._change(card_id, lambda f: commenting.with_redaction(f.id, f.ticket, n, reason))

    def rewrite(self, card_id: str, change: Callable[[TicketId, Ticket], str]) -> FullCard:
        """Give a ticket the clean text that `change` makes of it, under the lock."""
        return self._change(card_id, lambda file: change(file.id, file.ticket))

    def replace_file(self, card_id: str, data: bytes, if_version: str | None = None) -> FullCard:
        with self.home.lock():
            file = self._open(card_id, if_version)
            path = self.folder.shown(file.name)
            edited = parse(decode(data, path), path)
            imported.guard_imported_text(file.id, file.ticket, edited)
            return self._save(file, data, edited)

    def require_order(self) -> None:
        scanning.read_order(self.folder)

    @redone
    def place(
        self, card_id: str, status: str | None, place: Place, if_version: str | None = None
    ) -> FullCard:
        with self.home.lock():
            card = self._card(self._open(card_id, if_version))
            other = self.get(typed) if (typed := place.before or place.after) else None
            column = require_column(self.columns(), status or (other or card).column)
            if other and other.id == card.id:
                raise InvalidInputError(f"{card.id} can't go beside itself", "name another ticket")
            if other and other.column != column.name:
                raise InvalidInputError(
                    f"{other.id} is in {other.column}, not in {column.name}",
                    "leave the status out, or name a ticket in that column",
                )
            if other:
                place = Place(before=other.id) if place.before else Place(after=other.id)
            data, order = scanning.read_order(self.folder)
            members = [member for member in self.scan() if member.column == column.name]
            by_priority = self.is_by_priority and column.stage != CLOSED
            urgent = {each.id for each in members if by_priority and each.priority == "urgent"}
            shown = [member.id for member in members]
            placed = ordering.with_placed(order, column, shown, card.id, place, urgent)
            # The order first: an entry in a column that the ticket never reached does no harm.
            if placed != order:
                files.sweep(self.folder.path, self.folder.names())
                text = ordering.render_order(
                    decode(data or b"", ORDER_FILE), placed, self.folder.scheme
                )
                new_data = encode_like(data or b"", text)
                files.replace(self.folder.absolute(ORDER_FILE), new_data, seen=data)
            return self.update(card.id, Patch(status=column.name))

    def delete(self, card_id: str, if_version: str | None = None) -> None:
        with self.home.lock():
            file = self._open(card_id, if_version)
            issued.remember(self.home, file.id)
            files.sweep(self.folder.path, file.names)
            files.remove(self.folder.absolute(file.name), seen=file.data)

    def _patched(self, patch: Patch, file: _File) -> str:
        text = patching.patched(
            file.ticket.text, self._in_style(patch, file.ticket), self.folder.scheme
        )
        if patch.add_blockers or patch.remove_blockers:
            text = blocking.with_blockers_changed(text, patch.add_blockers, patch.remove_blockers)
        after = parse(text)
        if self._is_closed(file.ticket) and not self._is_closed(after):
            after = parse(text := patching.without_resolution(text))
        imported.guard_imported_text(file.id, file.ticket, after)
        hidden = hidden_comment(file.ticket) if after.body != file.ticket.body else None
        if hidden is not None and hidden < file.ticket.body_end:
            cause = "has a comment that reads as description, so a new one would erase it"
            line = line_at(file.ticket.text, hidden)
            raise FileError(self.folder.shown(file.name), cause, UNHIDE_HINT, line)
        blockers = values_of(after.head).blocked_by
        if file.id in blockers and blockers != values_of(file.ticket.head).blocked_by:
            raise InvalidInputError(f"{file.id} can't block itself", "name another ticket")
        return text

    def _is_closed(self, ticket: Ticket) -> bool:
        return self.folder.scheme.column_for(values_of(ticket.head).status).stage == CLOSED

    def _in_style(self, patch: Patch, ticket: Ticket) -> Patch:
        values = values_of(ticket.head)
        if "kind" in values.known:
            return patch
        allowed = vocabulary.usable_vocabulary(self.folder)
        return labelling.for_edit(patch, values, allowed, self.kinds)

    def _find(self, typed: str, names: list[str]) -> tuple[TicketId, str]:
        try:
            return self.folder.find(typed, names)
        except NotFoundError:
            if parse_id(typed) or not (found := old_ids.find(self.folder, typed, names)):
                raise
            return found

    def _open(self, card_id: str, if_version: str | None = None) -> _File:
        # Reads take no lock, so a retitle can rename the file between finding and reading it.
        for _ in range(3):
            names = self.folder.names()
            ticket_id, name = self._find(card_id, names)
            try:
                data, text = self.folder.read(name)
            except FileNotFoundError:
                continue
            if if_version is not None:
                require_version(ticket_id, version_of(data), if_version)
            return _File(ticket_id, name, data, parse(text, self.folder.shown(name)), names)
        raise vanished(self.folder.shown(name))

    @redone
    def _change(
        self,
        card_id: str,
        change: Callable[[_File], str],
        if_version: str | None = None,
        *,
        rename: bool = False,
    ) -> FullCard:
        with self.home.lock():
            file = self._open(card_id, if_version)
            text = change(file)
            if text == file.ticket.text:
                return self._save(file, file.data, file.ticket, rename=rename)
            ticket = parse(text, self.folder.shown(file.name))
            return self._save(file, encode_like(file.data, text), ticket, rename=rename)

    def _save(self, file: _File, data: bytes, ticket: Ticket, *, rename: bool = False) -> FullCard:
        title = ticket.head.title
        keeps_name = self.settings.get("file_names") == "keep"
        follows_title = rename or (title != file.ticket.head.title and not keeps_name)
        name = file.id.file_name(title) if follows_title else file.name
        if (name, data) != (file.name, file.data):
            files.check_size(data, self.folder.shown(file.name))
            files.sweep(self.folder.path, file.names)
            path, new_path = self.folder.absolute(file.name), self.folder.absolute(name)
            files.replace(path, data, seen=file.data, new_path=new_path)
        return self._written(_File(file.id, name, data, ticket, file.names), file.ticket.text)

    def _written(self, file: _File, text_before: str, find: _Find | None = None) -> FullCard:
        """The card, with a warning for each value that this write made unusable."""
        card = self._card(file, find)
        warnings = list(unusable_values(file.id, card.path, file.ticket.text))
        if not warnings:
            return card
        earlier = unusable_values(file.id, card.path, text_before) if text_before else ()
        known = {problem.message for problem in earlier}
        return replace(card, warnings=tuple(w for w in warnings if w.message not in known))

    def _card(self, file: _File, find: _Find | None = None) -> FullCard:
        card = full_card(
            file.id, self.folder.shown(file.name), file.ticket, file.data, self.folder.scheme
        )
        if not card.blocked_by:
            return card
        ids = [blocker for blocker in card.blocked_by if isinstance(blocker, TicketId)]
        found = names_by_id(ids, file.names)
        known = {each: found.get(each, []) for each in card.blocked_by}
        return with_blockers(card, find or blocking.finder(self.folder, known))
