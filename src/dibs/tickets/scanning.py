"""Reading the whole ticket folder into cards, in board order."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import DiskPath
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.core.text import decode
from dibs.model.blockers import Blockers
from dibs.model.card import Card, FullCard, Listing
from dibs.model.columns import CLOSED, Column, Stage
from dibs.model.search import card_holds, words_not_in
from dibs.model.ties import ties_in
from dibs.tickets import reading
from dibs.tickets.folder import ORDER_FILE, REFRESH_HINT, TicketFolder
from dibs.tickets.format import parse
from dibs.tickets.ids import AS_ID, WIDTH, could_be_ticket, counter_in_name, id_in_name
from dibs.tickets.values import blocker_id

if TYPE_CHECKING:
    from dibs.core import memo as memos
    from dibs.model import urgency
    from dibs.tickets import order as ordering
else:
    memos = Later("dibs.core.memo")
    ordering = Later("dibs.tickets.order")
    urgency = Later("dibs.model.urgency")

_ATTEMPTS = 3
_MOST_NEEDLES = 20

#: A ticket's stage, its original if it is a duplicate, its card if it holds the words searched
#: for, and its problems.
_Reading = tuple[Stage, str | None, Card | None, Sequence[Problem]]


class Scanner:
    def __init__(
        self, folder: TicketFolder, *, memo: bool = False, by_priority: bool = False
    ) -> None:
        self._by_priority = by_priority
        self._folder = folder
        self._memo = memos.FileMemo(self._load_whole) if memo else None
        self._heads = reading.HeadReader()

    def over(self, folder: TicketFolder) -> "Scanner":
        """A scanner of the same folder with an overlay, which shares what this one remembers."""
        other = Scanner(folder, by_priority=self._by_priority)
        other._memo = self._memo
        return other

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        # Reads take no lock, so a retitle can rename a file between listing and reading it.
        for _ in range(_ATTEMPTS):
            listing, complete = self._scan(words, full)
            if complete:
                break
        return listing

    def naming(self, ticket_ids: Sequence[str]) -> list[Card]:
        """Only a file whose bytes hold one of the ids is parsed."""
        if self._memo or ticket_ids[_MOST_NEEDLES:]:
            return self.scan().cards
        needles = [each[2:].encode() for each in ticket_ids]
        root, absolute, cards = self._folder.home.root, self._folder.absolute, []
        for name in self._folder.names():
            try:
                data = files.read(absolute(name), root).translate(AS_ID)
            except (FileError, FileNotFoundError):
                continue
            if any(map(data.__contains__, needles)) and (ticket_id := id_in_name(name)):
                with suppress(FileError, FileNotFoundError):
                    cards.append(self._read_head(ticket_id, name, ())[2])
        return self._in_board_order(sorted(filter(None, cards), key=lambda card: card.id), [])

    def _scan(self, words: Sequence[str], full: bool) -> tuple[Listing, bool]:
        read = self._read_whole if full or self._memo else self._read_head
        ids, problems = identify(self._folder)
        cards: list[Card] = []
        #: Each closed ticket, with its original if it is a duplicate.
        done: dict[str, str | None] = {}
        complete = True
        for name, ticket_id in ids.items():
            try:
                stage, original, card, faults = read(ticket_id, name, words)
            except FileError as error:
                problems.append(unreadable(error))
                continue
            except FileNotFoundError:
                complete = False
                continue
            if card:
                cards.append(card)
            if stage == CLOSED:
                done[ticket_id] = original
            if faults:
                problems += faults
        if self._memo:
            self._memo.keep_only([self._folder.absolute(name) for name in ids])
        marked = Blockers(done.__contains__, done.get).marked
        cards = [marked(card) if card.blocked_by else card for card in cards]
        return Listing(self._in_board_order(cards, problems), problems), complete

    def _read_head(self, ticket_id: str, name: str, words: Sequence[str]) -> _Reading:
        path = self._folder.shown(name)
        text = self._folder.read(name)[1]
        title, values, end = self._heads.read(text, path)
        scheme = self._folder.scheme
        sound = reading.is_sound(values, scheme)
        problems = () if sound else list(reading.field_problems(ticket_id, path, text, scheme))
        words = words and words_not_in(ticket_id, values.tags, words, values.extra)
        if words and not reading.text_holds(words, title, text, end):
            original = ties_in(values.extra, blocker_id).original if values.extra else None
            return scheme.column_for(values.status).stage, original, None, problems
        card = reading.card(
            ticket_id, path, title, values, scheme, reading.checklist_after(text, end)
        )
        return card.stage, card.ties.original, card, problems

    def _read_whole(self, _: str, name: str, words: Sequence[str]) -> _Reading:
        path = self._folder.absolute(name)
        memo = self._memo if name not in self._folder.overlay else None
        card, problems = memo.get(path) if memo else self._load_whole(path)
        wanted = not words or card_holds(card, words)
        return card.stage, card.ties.original, card if wanted else None, problems

    def _load_whole(self, absolute: DiskPath) -> tuple[FullCard, list[Problem]]:
        name = os.path.basename(absolute)
        ticket_id, path = str(id_in_name(name)), self._folder.shown(name)
        data, text = self._folder.read(name)
        ticket, scheme = parse(text, path), self._folder.scheme
        sound = reading.is_sound(reading.values_of(ticket.head), scheme)
        problems = [] if sound else list(reading.field_problems(ticket_id, path, text, scheme))
        return reading.full_card(ticket_id, path, ticket, data, scheme), problems

    def _in_board_order(self, cards: list[Card], problems: list[Problem]) -> list[Card]:
        columns: dict[str, list[Card]] = {each.name: [] for each in self._folder.scheme.columns}
        for card in cards:
            columns[card.column].append(card)
        try:
            order = read_order(self._folder)[1]
        except FileError as error:
            problems.append(unreadable(error))
            order = {}
        return [
            card
            for column in self._folder.scheme.columns
            for card in self._arranged(column, columns[column.name], order.get(column.name, ()))
        ]

    def _arranged(self, column: Column, cards: list[Card], listed: Sequence[str]) -> list[Card]:
        """Listed cards come first. A closed column has them last, and the newest at its head."""
        if column.stage == CLOSED:
            cards.reverse()
        ranks = {ticket_id: rank for rank, ticket_id in enumerate(listed)}
        unlisted = -1 if column.stage == CLOSED else len(ranks)
        cards = sorted(cards, key=lambda card: ranks.get(card.id, unlisted)) if ranks else cards
        by_priority = self._by_priority and column.stage != CLOSED
        return urgency.by_priority(cards, ranks) if by_priority else cards


def identify(folder: TicketFolder) -> tuple[dict[str, str], list[Problem]]:
    """The id of each ticket's file, oldest first, and what is wrong with the folder's names."""
    ids: dict[str, str] = {}
    problems: list[Problem] = []
    for name in sorted(folder.names(), key=str.lower):
        if (ticket_id := id_in_name(name)) and (
            not name[:WIDTH].isalpha() or folder.has_fields(name)
        ):
            ids[name] = ticket_id
        elif could_be_ticket(name):
            problems.append(_without_id(folder, name))
    if len(set(ids.values())) < len(ids):
        problems += [
            duplicate_id(shared_id, "ticket", paths, REFRESH_HINT)
            for shared_id, paths in paths_by_id(folder, ids).items()
            if len(paths) > 1
        ]
    return ids, problems


def paths_by_id(folder: TicketFolder, ids: dict[str, str]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for name, ticket_id in ids.items():
        paths.setdefault(ticket_id, []).append(folder.shown(name))
    return paths


def read_order(folder: TicketFolder) -> tuple[bytes | None, dict[str, list[str]]]:
    """The bytes of `.board.json`, if it is there, and each column's listed ids."""
    data = files.read_if_present(folder.absolute(ORDER_FILE), folder.home.root)
    if data is None:
        return None, {column.name: [] for column in folder.scheme.columns}
    path = folder.shown(ORDER_FILE)
    return data, ordering.parse_order(decode(data, path), path, folder.scheme)


def _without_id(folder: TicketFolder, name: str) -> Problem:
    path = folder.shown(name)
    if counter_in_name(name) and folder.has_fields(name):
        message = "is numbered by a counter, so it is not on the board"
        return Problem(
            "counter-ticket", "error", path, None, message, "give it an id: dibs migrate"
        )
    hint = "move it out of the folder, or make a ticket of it: dibs add TITLE --body-file FILE"
    return Problem("no-id", "warning", path, None, "has no ticket id in its name", hint)
