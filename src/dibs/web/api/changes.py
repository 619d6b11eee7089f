"""Turns the keys of a request into one change to a card. Callers hold the lock."""

from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.formats.dates import is_day
from dibs.model.board import Board, Patch, Place
from dibs.model.card import FullCard
from dibs.model.columns import require_column
from dibs.model.fields import PRIORITY
from dibs.tickets.board import TicketBoard
from dibs.tickets.scanning import read_order
from dibs.web.api.schemas import Input, Task
from dibs.web.api.task_json import task_of, ticket_positions
from dibs.web.snapshots import Snapshots
from dibs.workspace.cards import Cards

_ONLY_FOR_TASKS = ("planned_date", "color", "repeat", "reminders", "attachments")
# Those left out are a ticket's own keys, and so are free for a note to use.
_NEVER_EXTRA = Task.model_fields.keys() - {"authors", "date", "github", "implements"}


def given_values(request: Input) -> dict[str, Any]:
    """Refuses a request that would be passed over whole: its keys are likely misspelt."""
    values = request.given()
    unknown = sorted(request.model_extra or ())
    if unknown and not values:
        known = ", ".join(type(request).model_fields)
        raise InvalidInputError(f"{unknown[0]!r:.80} can't be set", f"use some of: {known}")
    return values


def create(boards: Snapshots, board: Board, values: dict[str, Any]) -> FullCard:
    values = {key: value for key, value in values.items() if value is not None}
    card_id = values.pop("id", None)
    if not isinstance(board, TicketBoard) or "position" not in values:
        return board.create(_patch(board, values), card_id)
    position = values.pop("position")
    with board.home.lock():
        read_order(board.folder)  # if that file is broken, nothing must have been written yet
        card = board.create(_patch(board, values), card_id)
        return _place_ticket(boards, board, card, None, position)


def update(boards: Snapshots, board: Board, card: FullCard, values: dict[str, Any]) -> FullCard:
    """Values that the card has already are left out, so its file keeps their spelling."""
    now = task_of(boards, board, card)
    changed = {key: value for key, value in values.items() if value != now.get(key)}
    if extra := changed.get("extra"):
        changed["extra"] = {k: v for k, v in extra.items() if v is None or v != card.extra.get(k)}
    if "position" in values and changed.keys() & {"bucket", "status"}:
        changed["position"] = values["position"]  # the same number is a new place in a new column
    target = changed.pop("project_id", None)
    if target is not None:
        target = boards.board(target)
        if isinstance(target, TicketBoard) or isinstance(board, TicketBoard):
            raise InvalidInputError(
                "a card can't move between the tickets and a vault", "add it there, and delete this"
            )
    cards = Cards(boards.stores, board.name)
    if not isinstance(board, TicketBoard) or changed.get("position") is None:
        return cards.update(card.id, _patch(board, changed), target and target.name)
    position = changed.pop("position")
    read_order(board.folder)
    return _place_ticket(
        boards, board, cards.update(card.id, _patch(board, changed)), None, position
    )


def move(boards: Snapshots, board: Board, card: FullCard, values: dict[str, Any]) -> FullCard:
    status, position = values.get("bucket"), values.get("position")
    place = Place(values.get("before"), values.get("after"))
    places = sum(value is not None for value in (position, *place))
    if places > 1 or (not places and status is None) or "" in (status, *place):
        raise InvalidInputError(
            "a move needs a bucket, one place, or both",
            "give `bucket`, or one of `position`, `before` and `after`",
        )
    cards = Cards(boards.stores, board.name)
    if place != Place():
        return cards.place(card.id, status, place)
    if position is not None and isinstance(board, TicketBoard):
        return _place_ticket(boards, board, card, status, position)
    fields = {} if position is None else {"position": position}
    return cards.update(card.id, Patch(status=status, fields=fields))


def _place_ticket(
    boards: Snapshots, board: TicketBoard, card: FullCard, status: str | None, position: float
) -> FullCard:
    column = require_column(board.columns(), status or card.column).name
    snapshot = boards.of(board)
    positions = snapshot.once(ticket_positions)
    above = [
        other.id
        for other in snapshot.cards
        if other.column == column and other.id != card.id and positions[other.id] < position
    ]
    place = Place(after=above[-1]) if above else Place()
    return Cards(boards.stores, board.name).place(card.id, column, place)


def _patch(board: Board, values: dict[str, Any]) -> Patch:
    fields = dict(values)
    extra = fields.pop("extra", None) or {}
    if key := min(extra.keys() & _NEVER_EXTRA, default=None):
        raise InvalidInputError(f"{key} is not an extra key", "give it beside `extra` instead")
    for key in ("title", "bucket", "status"):
        if key in fields and not fields[key]:
            raise InvalidInputError(
                f"{key} can't be cleared", f"give {key} a value, or leave it out"
            )
    title, bucket, status = (fields.pop(key, None) for key in ("title", "bucket", "status"))
    body = fields.pop("body") or "" if "body" in fields else None
    if isinstance(board, TicketBoard):
        _fit_to_ticket(fields)
    return Patch(title, body, bucket or status, (), (), {**extra, **fields})


def _fit_to_ticket(fields: dict[str, Any]) -> None:
    fields.pop("position", None)
    for key in _ONLY_FOR_TASKS:
        if fields.pop(key, None):
            raise InvalidInputError(f"tickets have no {key}", "put it in `extra`, or in the body")
    if priority := fields.get("priority"):
        if priority.lower() not in (*PRIORITY.type.choices, "none"):
            hint = f"give {', '.join(PRIORITY.type.choices)} or none"
            raise InvalidInputError(f"priority can't be {priority!r:.80}", hint)
        fields["priority"] = None if priority.lower() == "none" else priority.lower()
    if (due := fields.get("due_date")) and not is_day(due):
        raise InvalidInputError(f"due_date can't be {due!r:.80}", "give a day such as 2026-12-24")
