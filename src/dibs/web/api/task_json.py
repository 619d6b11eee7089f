"""A card as the API gives it: with Jotter's keys beside its own."""

import os
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from starlette.responses import Response

from dibs.core import clock
from dibs.formats.dates import is_day
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.tickets.board import TicketBoard
from dibs.vault.ordering import STEP
from dibs.web.responses import answer, encode
from dibs.web.snapshots import Snapshot, Snapshots

Task = dict[str, Any]

_BATCH = 200


def task_of(boards: Snapshots, board: Board, card: FullCard) -> Task:
    if isinstance(board, TicketBoard):
        return _ticket(board, card, boards.of(board).once(ticket_positions).get(card.id, STEP))
    return card_json(card)


def task_answer(boards: Snapshots, board: Board, card: FullCard, status: int = 200) -> Response:
    return answer(task_of(boards, board, card), status, {"etag": f'"{card.version}"'})


def tasks_of(snapshot: Snapshot) -> list[Task]:
    return _tasks(snapshot, snapshot.cards)


def encoded_tasks(snapshot: Snapshot) -> list[bytes]:
    """The items of a JSON array, in batches, so that each can use the memory of the last."""
    cards = snapshot.cards
    batches = (cards[start : start + _BATCH] for start in range(0, len(cards), _BATCH))
    return [encode(_tasks(snapshot, batch))[1:-1] for batch in batches]


def ticket_positions(snapshot: Snapshot) -> dict[str, float]:
    """Tickets have an order but no positions, so each gets one from its place in its column."""
    seen: Counter[str] = Counter()
    positions = {}
    for card in snapshot.cards:
        seen[card.column] += 1
        positions[card.id] = seen[card.column] * STEP
    return positions


def modified(path: str) -> str:
    with suppress(OSError, ValueError, OverflowError):
        return clock.stamp(datetime.fromtimestamp(os.stat(path).st_mtime, UTC))
    return clock.stamp(clock.now())


def _tasks(snapshot: Snapshot, cards: list[FullCard]) -> list[Task]:
    if isinstance(snapshot.board, TicketBoard):
        positions = snapshot.once(ticket_positions)
        return [_ticket(snapshot.board, card, positions[card.id]) for card in cards]
    return list(map(card_json, cards))


def card_json(card: FullCard) -> Task:
    task = card.to_json()
    task["project_id"], task["bucket"] = card.project, card.column
    return task


def _ticket(board: TicketBoard, card: FullCard, position: float) -> Task:
    changed, day = modified(os.path.join(board.root, card.path)), card.details["date"] or ""
    return card_json(card) | {
        "position": position,
        "planned_date": None,
        "attachments": [],
        "color": None,
        "repeat": None,
        "reminders": [],
        "created_at": f"{day}T00:00:00Z" if is_day(day) else changed,
        "updated_at": changed,
    }
