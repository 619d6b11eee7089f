"""The stand-up: who is on what, on every line of work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from dibs.core import clock
from dibs.core.errors import GitError
from dibs.core.problems import Problem
from dibs.model.board import Board
from dibs.model.card import Card, Claim, copy_with
from dibs.model.columns import ACTIVE, CLOSED, OPEN
from dibs.model.readiness import ready_cards
from dibs.model.relations import Relations
from dibs.workspace.team.all_branches import AllBranches, MergedBoard
from dibs.workspace.team.claims import Claims
from dibs.workspace.team.titles import duplicate_titles
from dibs.workspace.team.underway import Underway, Workers, latest_commits

SECTIONS = ("in_progress", "awaiting_merge", "new_elsewhere", "blocked", "overdue", "ready")
_WITH_WORKERS = SECTIONS[:2]


@dataclass(frozen=True)
class Status:
    """A card may be in several sections, as one that is both in progress and overdue is."""

    in_progress: tuple[Card, ...]
    awaiting_merge: tuple[Card, ...]
    new_elsewhere: tuple[Card, ...]
    blocked: tuple[Card, ...]
    overdue: tuple[Card, ...]
    ready: tuple[Card, ...]
    stale_claims: tuple[Claim, ...]
    problems: tuple[Problem, ...]
    #: By path: who started each card that is in progress, or closed one that awaits a merge.
    underway: Mapping[str, Underway]

    def to_json(self, limit: int | None = None) -> dict[str, Any]:
        """With `limit`, only the head of each list."""
        json = {
            name: [self._card_json(card, name) for card in getattr(self, name)[:limit]]
            for name in SECTIONS
        }
        claims = [{"id": claim.id, **claim.to_json()} for claim in self.stale_claims[:limit]]
        problems = [problem.to_json() for problem in self.problems[:limit]]
        return {**json, "stale_claims": claims, "problems": problems}

    def _card_json(self, card: Card, section: str) -> dict[str, Any]:
        # A server holds its cards in full, so the short form has to be asked for.
        json = Card.to_json(card)
        return json | self.underway[card.path].to_json() if section in _WITH_WORKERS else json


def read_status(
    stores: AllBranches, project: str | None, base: str | None = None, *, fetch: bool = False
) -> Status:
    sections: dict[str, list[Card]] = {name: [] for name in SECTIONS}
    problems: list[Problem] = []
    underway: dict[str, Underway] = {}
    stale: list[Claim] = []
    boards = stores.boards(project)
    latest = cache(lambda: latest_commits(cast(MergedBoard, boards[0])))
    for board in boards:
        listing = board.scan()
        cards = listing.cards
        problems += [*stores.missing_folder(board), *listing.problems]
        if "claims" in board.supports:
            claims = _claims(stores, board, base, fetch, problems)
            cards = [copy_with(c, claimed_by=claims[c.id]) if c.id in claims else c for c in cards]
            stale += (c.claimed_by for c in cards if c.claimed_by and _is_stale(c))
            problems += duplicate_titles(cards)
        found = _sorted_out(board, cards)
        busy = [*found["in_progress"], *found["awaiting_merge"]]
        workers = Workers(cast(MergedBoard, board), busy, latest)
        for card in busy:
            underway[card.path], *others = workers.of(card)
            if others and card.stage != CLOSED:
                problems.append(_started_twice(card, [underway[card.path], *others]))
        for name in SECTIONS:
            sections[name] += found[name]
    for name in _WITH_WORKERS:
        sections[name].sort(key=lambda card: _urgency(card, underway[card.path]))
    sections["overdue"].sort(key=lambda card: card.due_date or "")
    return Status(
        **{name: tuple(cards) for name, cards in sections.items()},
        stale_claims=tuple(stale),
        problems=tuple(dict.fromkeys(problems)),
        underway=underway,
    )


def _urgency(card: Card, work: Underway) -> tuple[bool, bool, str]:
    """Work on a line comes before what merely stands started on the base; then the oldest."""
    return not (card.elsewhere or card.claimed_by), not work.since, work.since or ""


def _claims(
    stores: AllBranches, board: Board, base: str | None, fetch: bool, problems: list[Problem]
) -> dict[str, Claim]:
    if not board.home.common_dir:
        return {}
    claims = Claims(stores.real)
    try:
        # Without `fetch`, nothing is written, and the remote is left alone.
        return claims.current(base, fetch=True) if fetch else claims.shown()
    except GitError as error:
        message = f"other clones' claims may be out of date: {error.message}"
        problems.append(Problem("fetch-failed", "warning", "", None, message, error.hint))
        return claims.shown()


def _sorted_out(board: Board, cards: list[Card]) -> dict[str, list[Card]]:
    today = clock.today().isoformat()
    awaiting = [card for card in cards if card.awaiting_merge]
    # Until it is merged, a blocker's work isn't there to build on.
    unmerged = {card.id for card in awaiting}
    relations = Relations(cards if awaiting else ())
    if awaiting:
        cards = [_waiting(c, unmerged, relations) if c.blocked_by else c for c in cards]
    unfinished = {parent.path for card in awaiting if (parent := relations.parent(card))}
    gone = {c.path for c in cards for each in c.elsewhere if each.change == "deleted"}
    dropped = {c.path for c in cards if c.path in gone and not _has_landed(board, c)}
    live = [card for card in cards if card.stage != CLOSED and card.path not in dropped]
    return {
        "in_progress": [card for card in live if card.stage == ACTIVE or _is_taken(card)],
        "awaiting_merge": awaiting,
        "new_elsewhere": [
            c for c in cards if _is_new(c) and (c.stage != CLOSED or c.id in unmerged)
        ],
        "blocked": [card for card in live if card.blocked],
        "overdue": [card for card in live if card.due_date and card.due_date < today],
        "ready": [
            card
            for card in ready_cards(cards, board.columns())
            if not card.claimed_by or (card.claimed_by.stale and card.claimed_by.expires)
            if not (_is_new(card) or card.path in gone or card.path in unfinished)
        ],
    }


def _waiting(card: Card, unmerged: set[str], relations: Relations) -> Card:
    names = dict.fromkeys((*card.blocked_by, *relations.blockers(card)))
    more = [name for name in names if name in unmerged]
    return copy_with(card, blocked=True, waiting_on=(*card.waiting_on, *more)) if more else card


def _has_landed(board: Board, card: Card) -> bool:
    record = cast(MergedBoard, board).view.record_of(card)
    return bool(record and record.landed)


def _is_stale(card: Card) -> bool:
    """Finished work needs no holder, however long its merge takes."""
    return bool(card.claimed_by and card.claimed_by.stale and card.stage != CLOSED)


def _is_taken(card: Card) -> bool:
    """Another clone may have claimed it, and pushed nothing yet."""
    return bool(card.stage == OPEN and card.claimed_by and not card.claimed_by.stale)


def _is_new(card: Card) -> bool:
    return not card.is_here


def _started_twice(card: Card, workers: Sequence[Underway]) -> Problem:
    named = " and by ".join(f"{each.who or 'somebody'} on {each.where}" for each in workers)
    hint = f"agree on who keeps it; the other runs: dibs reopen {card.id}"
    return Problem("started-twice", "warning", "", None, f"{card.id} was started by {named}", hint)
