"""What an agent needs to know at its start, in few enough bytes to read every time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from dibs.core import clock
from dibs.core.errors import DibsError
from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.columns import ACTIVE, CLOSED
from dibs.model.query import parse_query
from dibs.workspace.cards import Cards
from dibs.workspace.setup.agents import GUIDE
from dibs.workspace.team.lines import lines_of_work
from dibs.workspace.team.notices import lost_claims

_MOST_BYTES = 7500
_MOST_ROWS = 10
_MOST_CHARACTERS = 100
_NEW_FOR = timedelta(days=7)
#: Each list's heading, and the command that gives all of it.
_SECTIONS = {
    "holding": ("You hold", "dibs claims"),
    "ready": ("Ready", "dibs list --ready"),
    "new": ("New", "dibs log --all-branches"),
    "warnings": ("Warnings", "dibs check"),
}


@dataclass(frozen=True)
class BriefingRow:
    id: str
    title: str
    note: str


@dataclass(frozen=True)
class Briefing:
    """The first few of each list. `totals` has their whole lengths."""

    guide: str
    holding: tuple[BriefingRow, ...]
    ready: tuple[BriefingRow, ...]
    new: tuple[BriefingRow, ...]
    warnings: tuple[str, ...]
    totals: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> Iterator[str]:
        """As Markdown."""
        yield from ("# Working here", "", *self.guide.splitlines())
        for key, (heading, command) in _SECTIONS.items():
            rows = getattr(self, key)
            if self.totals[key] or key != "warnings":
                yield from ("", f"## {heading}", "", *(f"- {_line(row)}" for row in rows))
                if more := self.totals[key] - len(rows):
                    yield f"- and {more} more: `{command}`"
                elif not rows:
                    yield "Nothing."


def prime(cards: Cards) -> Briefing:
    """Uses no network, and names what it can't read, since a hook may run it unattended."""
    lists: dict[str, list[Any]] = {key: [] for key in _SECTIONS}
    try:
        _gather(cards, lists)
    except DibsError as error:
        lists["warnings"].insert(0, f"{error.message} ({error.hint})")
    lists["warnings"] = [_cut(warning, 3 * _MOST_CHARACTERS) for warning in lists["warnings"]]
    totals = {key: len(rows) for key, rows in lists.items()}
    for most in range(_MOST_ROWS, -1, -1):
        briefing = Briefing(GUIDE, **{k: tuple(v[:most]) for k, v in lists.items()}, totals=totals)
        # JSON, which escapes all but ASCII, is the longer form.
        if len(json.dumps(briefing.to_json(), indent=2)) <= _MOST_BYTES:
            break
    return briefing


def _gather(cards: Cards, lists: dict[str, list[Any]]) -> None:
    boards, everything = cards.stores.boards(cards.project), cards.find(parse_query(open=True))
    has_claims = any("claims" in board.supports for board in boards)
    problems = [*(lost_claims(cards.claims) if has_claims else ()), *everything.problems]
    lists["warnings"] += (problem.describe() for problem in problems)
    lists["holding"] += _rows(card for card in everything if _is_held_here(card, cards, has_claims))
    lists["ready"] += _rows(cards.find(parse_query(), ready=True))
    here = {card.id for card in everything}
    lists["new"] += (row for board in boards for row in _new_elsewhere(cards, board, here))
    lists["new"] += _filed_lately(everything.cards)


def _is_held_here(card: Card, cards: Cards, has_claims: bool) -> bool:
    if not has_claims or not cards.stores.home.common_dir:
        return card.stage == ACTIVE
    claim, home = card.claimed_by, cards.claims.home
    if not claim or not claim.worktree:
        return False
    return claim.worktree == home.root or (claim.branch or "") == home.branch()


def _rows(cards: Iterable[Card]) -> Iterator[BriefingRow]:
    for card in cards:
        expires = card.claimed_by.expires if card.claimed_by else None
        due = card.due_date and f"due {card.due_date}"
        notes = card.kind, card.priority, due, expires and f"claimed until {expires}"
        yield _row(card.id, card.title, ", ".join(filter(None, notes)))


def _new_elsewhere(cards: Cards, board: Board, here: set[str]) -> Iterator[BriefingRow]:
    changes = (change for line in lines_of_work(cards.stores, board) for change in line.changes)
    added = {c.id: c for c in changes if c.change == "added" and c.stage != CLOSED}
    for change in sorted(added.values(), key=lambda change: change.time, reverse=True):
        if change.id not in here:
            yield _row(change.id, change.title, f"only on {change.branch or change.worktree}")


def _filed_lately(cards: Sequence[Card]) -> Iterator[BriefingRow]:
    since = (clock.today() - _NEW_FOR).isoformat()
    days = (
        (str(c.details.get("date") or c.details.get("created_at") or "")[:10], c) for c in cards
    )
    recent = [(day, card) for day, card in days if day >= since and day[0].isdigit()]
    for day, card in sorted(recent, key=lambda pair: (pair[0], pair[1].id), reverse=True):
        yield _row(card.id, card.title, f"filed {day}")


def _row(card_id: str, title: str, note: str) -> BriefingRow:
    return BriefingRow(card_id, _cut(title, _MOST_CHARACTERS), _cut(note, _MOST_CHARACTERS))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _line(row: BriefingRow | str) -> str:
    if isinstance(row, str):
        return row
    return f"{row.id} {row.title}" + (f" ({row.note})" if row.note else "")
