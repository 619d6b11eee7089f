"""Moving in from another tracker's files: a ticket for each entry, and then the links."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Protocol

from dibs.core import clock, files
from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.problems import Problem
from dibs.core.text import split_commas
from dibs.importers.links import Linker, Links
from dibs.importers.origins import Create, Known, Origins
from dibs.importers.results import Imported, ImportReport
from dibs.model.board import Patch
from dibs.model.card import Comment, FullCard
from dibs.model.fields import PARENT
from dibs.model.search import IMPORTED_FROM
from dibs.tickets.board import TicketBoard

#: Hears how many steps are done, and how many there are.
Counted = Callable[[int, int], None]


class Entry(NamedTuple):
    """A task or an issue. Its text is only asked for when its ticket is written."""

    id: str
    title: str
    #: The day that it was made; empty if that is not known.
    day: str
    path: str
    line: int | None
    links: Links

    @property
    def place(self) -> tuple[str, int | None]:
        return self.path, self.line

    def warning(self, code: str, message: str, hint: str) -> Problem:
        return Problem(code, "warning", self.path, self.line, message, hint)


class Source(Protocol):
    #: The tracker's name.
    name: str
    #: Oldest first.
    entries: list[Entry]
    problems: list[Problem]

    def key(self, old_id: str) -> str:
        """One text for all the spellings of an id."""

    def meant(self, old_id: str) -> str:
        """The key of the entry that a link means."""

    def draft(self, entry: Entry, day: str) -> tuple[Patch, Sequence[Comment]]:
        """Its ticket, less the links and the old id."""


class Move:
    def __init__(self, source: Source, board: TicketBoard, dry_run: bool) -> None:
        self._source = source
        self._board = board
        self._dry_run = dry_run
        self._new_text = board.new_texts()
        self._origins = Origins(board, IMPORTED_FROM, source.key)
        self._problems = list(source.problems)
        #: Where ids are counted, two branches can give one id to two entries.
        self._entries: dict[str, list[Entry]] = {}
        for entry in source.entries:
            self._entries.setdefault(source.key(entry.id), []).append(entry)
        #: By the place of their entries.
        self.tickets: dict[tuple[str, int | None], Imported] = {}
        #: The places of the entries whose tickets were written with every link in place.
        self._whole: set[tuple[str, int | None]] = set()

    def take_all(
        self, progress: Callable[[Imported], None], counted: Counted = lambda *_: None
    ) -> ImportReport:
        entries = self._source.entries
        if self._dry_run and entries:
            self._board.fresh_ids([""])  # refuses as a real run would, if no id can be made
        linked = [entry for entry in entries if entry.links.ends()]
        waiting, done, steps = iter(entries), 0, len(entries) + len(linked)
        while batch := list(islice(waiting, self._origins.batch_size)):
            with nullcontext() if self._dry_run else self._origins.batch() as create:
                self._take_batch(batch, create)
            # Progress may wait for a pager, so it comes after the lock.
            for entry in batch:
                if entry.place in self.tickets:
                    progress(self.tickets[entry.place])
                    self._problems += self._doubts(entry)
            counted(done := done + len(batch), steps)
        with files.syncing_folders_once():
            for entry in linked:
                try:
                    if entry.place in self.tickets and entry.place not in self._whole:
                        self._problems += self._loose_ends(entry, self._link(entry))
                except DibsError as error:
                    self._failed(entry, error)
                counted(done := done + 1, steps)
        return ImportReport(tuple(self.tickets.values()), tuple(self._problems))

    def _take_batch(self, batch: list[Entry], create: Create | None) -> None:
        with files.syncing_folders_once() as sync:
            unsynced: set[str] = set()
            for entry in batch:
                # After a power cut, no ticket may be left with the id of one that is gone.
                if not unsynced.isdisjoint(map(self._source.meant, entry.links.ends())):
                    sync()
                    unsynced.clear()
                self._take(entry, create)
                unsynced.add(self._source.key(entry.id))

    def _take(self, entry: Entry, create: Create | None) -> None:
        if known := self._ticket_of(entry):
            title = known.title or entry.title
            self.tickets[entry.place] = Imported(entry.id, "unchanged", known.id, title, known.path)
            return
        try:
            self.tickets[entry.place] = self._create(entry, create)
        except InvalidInputError as error:
            self._failed(entry, error)

    def _ticket_of(self, entry: Entry) -> Known | None:
        """An old id is not enough, since every Backlog.md folder has a TASK-1."""
        namesakes = self._namesakes(entry)
        taken = {self.tickets[other.place].id for other in namesakes if other.place in self.tickets}
        free = [known for known in self._origins.find(entry.id) if known.id not in taken]
        titled = (known for known in free if known.title == entry.title)
        dated = (
            known
            for known in free
            if (known.date in (entry.day, None) or not entry.day)
            and all(known.title != other.title for other in namesakes)
        )
        return next(titled, None) or next(dated, None)

    def _namesakes(self, entry: Entry) -> list[Entry]:
        return [other for other in self._entries[self._source.key(entry.id)] if other is not entry]

    def _create(self, entry: Entry, create: Create | None) -> Imported:
        patch, comments = self._source.draft(entry, entry.day or clock.today().isoformat())
        linker = self._linker(entry)
        author = patch.fields.get("authors") or self._board.author()
        fields = {"authors": author, IMPORTED_FROM: entry.id, **patch.fields}
        body = "\n\n".join(filter(None, (patch.body, linker.citations(entry.links))))
        patch = patch._replace(body=body, fields=fields | linker.fields(entry.links))
        if create is None:
            self._new_text(patch, author)  # a dry run refuses what a real one would
            return Imported(entry.id, "added", None, entry.title, None)
        card = create(patch, comments)
        if all(
            old not in (new := linker.resolve(old)) and not new[1:] for old in entry.links.ends()
        ):
            self._whole.add(entry.place)
        return Imported(entry.id, "added", card.id, card.title, card.path)

    def _linker(self, entry: Entry) -> Linker:
        """It knows only this entry's links, since other text in a ticket may be a user's."""
        ends = {self._source.key(old) for old in entry.links.ends()}

        def resolve(old: str) -> list[str]:
            entries = self._named(old) if self._source.key(old) in ends else ()
            tickets = [self.tickets.get(other.place) for other in entries]
            return [(ticket and ticket.id) or old for ticket in tickets] or [old]

        return Linker(self._source.name, resolve)

    def _named(self, old: str) -> list[Entry]:
        return self._entries.get(self._source.meant(old), [])

    def _link(self, entry: Entry) -> FullCard | None:
        ticket = self.tickets[entry.place]
        if self._dry_run or not (ticket.id and ticket.path):
            return None
        linker, changed = self._linker(entry), False

        def mend(ticket_id: str, text: str) -> str:
            nonlocal changed
            mended = linker.mended(ticket_id, text, entry.links.parent)
            changed = mended != text
            return mended

        board = self._origins.board_of(ticket.path)
        card = board.rewrite(ticket.id, lambda ticket_id, file: mend(ticket_id, file.text))
        if changed and ticket.action == "unchanged":
            self.tickets[entry.place] = replace(ticket, action="updated")
        return card

    def _doubts(self, entry: Entry) -> Iterator[Problem]:
        ticket = self.tickets[entry.place]
        if ticket.action != "added":
            if ticket.title != entry.title:
                message = f"is taken to be {ticket.id}, which has another title: {ticket.title}"
                hint = f"if it is not, cut the link: dibs edit {ticket.id} --unset 'Imported from'"
                yield entry.warning("other-title", message, hint)
        elif namesakes := self._namesakes(entry):
            message = f"has the id of {namesakes[0].path}; each gets its own ticket"
            hint = f"see what both now block: dibs list --where 'Blocked by={ticket.id or 'ID'}'"
            yield entry.warning("duplicate-id", message, hint)

    def _loose_ends(self, entry: Entry, card: FullCard | None) -> Iterator[Problem]:
        """The links that lead nowhere, while the ticket has them. A dry run has no card."""
        ticket_id = self.tickets[entry.place].id or "ID"
        blockers = split_commas(", ".join(card.blocked_by)) if card else entry.links.blockers
        for old in entry.links.blockers:
            if old in blockers and not self._named(old) and " " not in old:
                message = f"depends on {old}, which was not imported, and so blocks it as free text"
                hint = f"if it no longer matters, take it out: dibs edit {ticket_id}"
                yield entry.warning("dangling-citation", message, hint)
        parent, key = entry.links.parent, self._linker(entry).stand_in(PARENT.label)
        if parent and (key in card.extra if card else len(self._named(parent)) != 1):
            message = f"has the parent {parent}, which names no one ticket, so it is kept in {key}"
            hint = f"import that one too, or choose another: dibs edit {ticket_id} --parent ID"
            if not (card and card.parent):
                yield entry.warning("lost-parent", message, hint)

    def _failed(self, entry: Entry, error: DibsError) -> None:
        self._problems.append(
            Problem("not-imported", "error", entry.path, entry.line, error.message, error.hint)
        )
