"""Which card to work on next."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from dibs.core.errors import DibsError
from dibs.core.text import decode
from dibs.git.base import Base, find_bases
from dibs.git.command import pathspec
from dibs.git.log import diff_changes
from dibs.model.board import Board, refuse_shared_ids
from dibs.model.card import Card, FullCard, Listing
from dibs.model.columns import CLOSED, OPEN
from dibs.model.query import Query
from dibs.model.readiness import ready_cards
from dibs.tickets import reading
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import id_in_name
from dibs.workspace.results import Next
from dibs.workspace.stores import Stores
from dibs.workspace.team.claim_file import ClaimFile
from dibs.workspace.team.upkeep import live_claims


class Readiness:
    """What the base and the claims say about the cards that are waiting on a board."""

    def __init__(self, stores: Stores, board: Board, base: str | None) -> None:
        self._columns = board.columns()
        self._folder = stores.tickets.folder if "claims" in board.supports else None
        self._bases = find_bases(board.home, base or stores.config.base) if self._folder else []
        #: Tickets that a base has changed since this branch left it; None if it deleted them.
        self._on_base: dict[str, Card | None] = {}
        self._new_on_base: set[str] = set()
        self._taken: set[str] = set()
        for each in self._bases if self._folder else ():
            self._read_base(each)

    def select(self, listing: Listing, *, upkeep: bool = False) -> list[Card]:
        """The cards that are ready. With `upkeep`, the caller holds the lock."""
        stages = {card.id: card.stage for card in listing} if self._on_base else {}
        stages |= {key: card.stage for key, card in self._on_base.items() if card}
        taken = {
            key
            for key, card in self._on_base.items()
            if not card
            or card.stage != OPEN
            or any(stages.get(b) != CLOSED for b in card.blocked_by)
        }
        if self._folder:
            claims = ClaimFile(self._folder)
            held = claims.read()
            live = live_claims(self._folder, held, self._bases)
            if upkeep and live != held:
                claims.write(live)
            branch = self._folder.home.branch()
            taken |= {key for key, e in live.items() if not branch or e.claim.branch != branch}
        self._taken = taken
        return [card for card in ready_cards(listing, self._columns) if card.id not in taken]

    def only_on_base(self, listing: Listing) -> list[Card]:
        """Tickets that will be ready once the base is merged in. Call `select` first."""
        if not self._on_base:
            return []
        new = self._new_on_base - self._taken - {card.id for card in listing}
        done = {card.id for card in listing if card.stage == CLOSED}
        done |= {key for key, card in self._on_base.items() if card and card.stage == CLOSED}
        freed = (
            c for c in listing if c.blocked and c.stage == OPEN and done.issuperset(c.blocked_by)
        )
        return [
            *(card for key in sorted(new) if (card := self._on_base[key])),
            *(card for card in freed if card.id not in self._taken),
        ]

    def _read_base(self, base: Base) -> None:
        assert self._folder
        for ticket_id, card, is_new in _changed_tickets(self._folder, base):
            known = self._on_base.get(ticket_id, card)
            # Of a local and a remote base, the one that is further on counts.
            self._on_base[ticket_id] = card if known and known.stage == OPEN else known
            if is_new:
                self._new_on_base.add(ticket_id)


def _changed_tickets(folder: TicketFolder, base: Base) -> Iterator[tuple[str, Card | None, bool]]:
    since = next(iter((*base.merge_bases, *base.heads)), None)
    if since in (None, base.commit):
        return
    git = folder.home.git
    changes = [
        (ticket_id, change)
        for change in diff_changes(git, str(since), base.commit, [pathspec(folder.name)])
        if (ticket_id := id_in_name(folder.name_of(change.path) or ""))
    ]
    blobs = git.objects(change.new for _, change in changes if change.new)
    before = {ticket_id for ticket_id, change in changes if change.old}
    after = {ticket_id for ticket_id, change in changes if change.new}
    heads = reading.HeadReader()
    for ticket_id, change in changes:
        if ticket_id not in after:
            if base.merge_bases:
                yield ticket_id, None, False
        elif change.new in blobs:
            try:
                title, values, _ = heads.read(decode(blobs[change.new], change.path), change.path)
            except DibsError:
                continue
            yield (
                ticket_id,
                reading.card(ticket_id, change.path, title, values),
                ticket_id not in before,
            )


def choose_next(
    stores: Stores,
    boards: Sequence[Board],
    query: Query,
    base: str | None,
    start: Callable[[Card], FullCard] | None,
) -> Next:
    """The first card that is ready. `start` is called on it under the same lock."""
    problems, only_on_base = [], []
    for board in boards:
        readiness = Readiness(stores, board, base)
        keeps_claims = "claims" in board.supports and board.home.in_git
        with board.home.lock() if start or keeps_claims else nullcontext():
            listing = board.scan()
            refuse_shared_ids(board, listing)
            problems += listing.problems
            ready = query.select(readiness.select(listing, upkeep=True), board.columns())
            only_on_base += query.select(readiness.only_on_base(listing), board.columns())
            chosen = None
            if ready:
                chosen = start(ready[0]) if start else board.get(ready[0].id)
        if chosen:
            return Next(chosen, tuple(card.id for card in only_on_base), tuple(problems))
    return Next(None, tuple(card.id for card in only_on_base), tuple(problems))
