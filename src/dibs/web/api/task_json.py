"""A card as the API gives it: with Jotter's keys beside its own."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from dibs.core import clock
from dibs.formats.dates import is_day
from dibs.model.board import Board
from dibs.model.card import Card, FullCard
from dibs.model.fields import FIELDS
from dibs.vault.ordering import STEP
from dibs.web.responses import encode
from dibs.web.snapshots import Snapshot

_BATCH = 200
_ONLY_IN_NOTES: dict[str, Any] = {
    field.name: [] if field.many else None for field in FIELDS if not field.ticket
}


def task_json(card: Card) -> dict[str, Any]:
    task = card.to_json()
    # Tasks in lists don't have them, and a task is the same wherever it is found.
    task.pop("blockers", None)
    task["project_id"], task["bucket"] = card.project, card.column
    return task


def as_task(board: Board, card: FullCard, position: float) -> FullCard:
    """A ticket with the fields of a note too, since Jotter's clients count on them."""
    changed, day = modified(os.path.join(board.root, card.path)), card.details["date"] or ""
    created = f"{day}T00:00:00Z" if is_day(day) else changed
    derived = {"position": position, "created_at": created, "updated_at": changed}
    return replace(card, details={**card.details, **_ONLY_IN_NOTES, **derived})


def tasks_of(snapshot: Snapshot) -> list[FullCard]:
    return _tasks(snapshot, snapshot.cards)


def encoded_tasks(snapshot: Snapshot) -> list[bytes]:
    """The items of a JSON array, in batches, so that each can use the memory of the last."""
    cards = snapshot.cards
    batches = (cards[start : start + _BATCH] for start in range(0, len(cards), _BATCH))
    return [encode(list(map(task_json, _tasks(snapshot, batch))))[1:-1] for batch in batches]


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


def _tasks(snapshot: Snapshot, cards: list[FullCard]) -> list[FullCard]:
    if "positions" in snapshot.board.supports:
        return cards
    positions = snapshot.once(ticket_positions)
    return [as_task(snapshot.board, card, positions[card.id]) for card in cards]
