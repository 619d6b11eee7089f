"""Which card to work on next."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dibs.core.errors import ClaimedError, DibsError
from dibs.core.later import Later
from dibs.core.text import decode
from dibs.git.base import Base
from dibs.git.command import pathspec
from dibs.git.log import diff_changes
from dibs.model.blockers import Blockers
from dibs.model.board import Board, refuse_shared_ids
from dibs.model.card import Card, FullCard, Listing, copy_with
from dibs.model.columns import CLOSED, OPEN, find_column
from dibs.model.query import Query
from dibs.model.readiness import is_held_by_family, ready_cards
from dibs.model.relations import Relations
from dibs.tickets import reading
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import id_in_name
from dibs.workspace.planning.filters import offered
from dibs.workspace.results import Next
from dibs.workspace.stores import Stores
from dibs.workspace.team.claim_file import ClaimFile
from dibs.workspace.team.taken import Taken
from dibs.workspace.team.upkeep import Upkeep

if TYPE_CHECKING:
    from dibs.workspace.team import shared, taking
else:
    shared = Later("dibs.workspace.team.shared")
    taking = Later("dibs.workspace.team.taking")


class Readiness:
    """What the base and the claims say about the cards that are waiting on a board."""

    def __init__(
        self,
        stores: Stores,
        board: Board,
        base: str | None,
        taken: Taken | None = None,
        upkeep: Upkeep | None = None,
    ) -> None:
        self._columns = board.columns()
        self._folder = stores.tickets.folder if "claims" in board.supports else None
        claims = ClaimFile(stores) if self._folder else None
        self._claims = claims and (taken or Taken(claims, base), upkeep or Upkeep(claims, base))
        #: Tickets that a base has changed since this branch left it; None if it deleted them.
        self._on_base: dict[str, Card | None] = {}
        self._new_on_base: set[str] = set()
        self._taken: set[str] = set()
        self._once_merged = Blockers.among(lambda _: None)
        for each in self._claims[1].bases if self._claims else ():
            self._read_base(each)

    def select(self, listing: Listing, *, upkeep: bool = False) -> list[Card]:
        """The cards that are ready. With `upkeep`, the caller holds the lock."""
        taken: set[str] = set()
        if self._on_base:
            on_base = {key: card for key, card in self._on_base.items() if card}
            cards = {card.id: card for card in listing} | on_base
            self._once_merged = Blockers.among(cards.get)
            waiting = {
                c.id for c in cards.values() if c.blocked_by and self._once_merged.waiting_on(c)
            }
            merged = Relations(
                c if c.blocked == (c.id in waiting) else copy_with(c, blocked=not c.blocked)
                for c in cards.values()
            )
            taken = self._on_base.keys() - on_base.keys()
            taken |= {key for key, c in on_base.items() if not self._is_queued(c) or key in waiting}
            taken |= {card.id for card in merged.cards if is_held_by_family(card, merged)}
        if self._claims:
            taken |= self._claims[0].ids(self._claims[1], keep_up=upkeep)
        self._taken = taken
        return [card for card in ready_cards(listing, self._columns) if card.id not in taken]

    def only_on_base(self, listing: Listing) -> list[Card]:
        """Tickets that will be ready once the base is merged in. Call `select` first."""
        if not self._on_base:
            return []
        new = self._new_on_base - self._taken - {card.id for card in listing}
        done = {card.id for card in listing if card.stage == CLOSED}
        blocked = (card for card in listing if card.blocked and card.stage == OPEN)
        freed = (card for card in blocked if done.issuperset(self._once_merged.waiting_on(card)))
        return [
            *(card for key in sorted(new) if (card := self._on_base[key])),
            *(card for card in freed if card.id not in self._taken),
        ]

    def _is_queued(self, card: Card) -> bool:
        """The base may have moved it to a backlog, or to a column that our settings lack."""
        column = find_column(self._columns, card.status or card.column)
        return bool(column and column.is_queue)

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
    git = folder.home.git
    if not folder.home.in_git:  # git doesn't know where a jj workspace left the base
        since = git.text("hash-object", "-t", "tree", "--stdin")
    if since in (None, base.commit):
        return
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
                reading.card(ticket_id, change.path, title, values, folder.scheme),
                ticket_id not in before,
            )


#: Starts a card; with True, without the remote.
Start = Callable[[Card, bool], FullCard]


def choose_next(
    stores: Stores,
    boards: Sequence[Board],
    query: Query,
    base: str | None,
    start: Start | None,
    *,
    local: bool = False,
) -> Next:
    """The first card that is ready. `start` is called on it before any other process can."""
    found = Next(None, (), ())
    for board in boards:
        claims = ClaimFile(stores) if "claims" in board.supports else None
        if claims and claims.remote and not local:
            more = _next_of_all_clones(claims, query, base, start)
        else:
            taken = Taken(claims, base, takes_over=False) if claims else None
            readiness = Readiness(stores, board, base, taken)
            with (
                board.home.lock() if start or (claims and board.home.common_dir) else nullcontext()
            ):
                more = _first_ready(board, readiness, query)
                if start and more.card:
                    more = replace(more, card=start(more.card, local))
        found = replace(
            more,
            only_on_base=found.only_on_base + more.only_on_base,
            problems=found.problems + more.problems,
        )
        if found.card:
            break
    return found


def _first_ready(board: Board, readiness: Readiness, query: Query) -> Next:
    listing = board.scan()
    refuse_shared_ids(board, listing)
    ready, urgent = offered(board, readiness.select(listing, upkeep=True), query)
    only_on_base = query.select(readiness.only_on_base(listing), board.columns())
    card = board.get(ready[0].id) if ready else None
    return Next(
        card, tuple(card.id for card in only_on_base), tuple(listing.problems), tuple(urgent)
    )


def _next_of_all_clones(
    claims: ClaimFile, query: Query, base: str | None, start: Start | None
) -> Next:
    """The lock is let go for each trip to the remote, where the race is decided."""
    board, remote, taken = (
        claims.stores.tickets,
        shared.SharedClaims(claims, base),
        Taken(claims, base),
    )

    def look() -> Next:
        readiness = Readiness(claims.stores, board, base, taken, remote.upkeep)
        with board.home.lock():
            return _first_ready(board, readiness, query)

    if not start:
        unread = taking.read_if_possible(remote)
        found = look()
        return replace(found, problems=(*found.problems, *unread))
    with taking.offering_local("dibs next --claim"), remote.turn():
        remote.fetch()
        while card := (found := look()).card:
            with taking.leased(remote, [card], taken.expired) as lost, board.home.lock():
                # Another worktree may have changed or taken it, without the remote, meanwhile.
                if not lost and board.get(card.id).stage == OPEN:
                    with suppress(ClaimedError):
                        return replace(found, card=start(card, False))
            taken.lost.add(card.id)
        with suppress(shared.RemoteError):
            remote.settle()
    return found
