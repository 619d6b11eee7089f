"""Turns the keys of a request into calls of the workspace. Callers hold the lock."""

from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.model.columns import require_column
from dibs.model.fields import FIELDS, PLANNING_FIELDS
from dibs.web.api.schemas import Input
from dibs.web.api.served import ServedBoard
from dibs.web.api.task_json import task_json, ticket_positions
from dibs.web.fields import fields_of

# This list is closed: a field that is declared later was once a key of a team's own, which
# programs go on setting through `extra`.
_NEVER_EXTRA = {
    *("id", "project", "project_id", "title", "status", "column", "bucket", "position", "kind"),
    *("tags", "priority", "due_date", "planned_date", "blocked_by", "blocked", "claimed_by"),
    *("path", "body", "comments", "attachments", "color", "repeat", "reminders", "created_at"),
    *("updated_at", "extra", "version", "promoted_to"),
}
_PLANNING = (*(field.name for field in PLANNING_FIELDS), "block_on", "unblock")


def given_values(request: Input) -> dict[str, Any]:
    """Refuses a request that would be passed over whole: its keys are likely misspelt."""
    values = request.given()
    unknown = sorted(request.model_extra or ())
    if unknown and not values:
        known = ", ".join(type(request).model_fields)
        raise InvalidInputError(f"{unknown[0]!r:.80} can't be set", f"use some of: {known}")
    return values


def create(served: ServedBoard, values: dict[str, Any]) -> FullCard:
    values = {key: value for key, value in values.items() if value is not None}
    card_id, position = values.pop("id", None), _ticket_position(served, values)
    card = served.workspace.add(id=card_id, **arguments(served.board, values))
    return card if position is None else _place_ticket(served, card, None, position)


def update(
    served: ServedBoard, card: FullCard, values: dict[str, Any], if_version: str | None = None
) -> FullCard:
    """Values that the card has already are left out, so its file keeps their spelling."""
    now = task_json(card)
    changed = {key: value for key, value in values.items() if value != now.get(key)}
    if extra := changed.get("extra"):
        changed["extra"] = {k: v for k, v in extra.items() if v is None or v != card.extra.get(k)}
    if "position" in values:
        changed["position"] = values["position"]
        # The same number is a new place in a new column.
        stays = not changed.keys() & {"bucket", "status"}
        if stays and values["position"] == served.position(card):
            del changed["position"]
    target = changed.pop("project_id", None)
    if target is not None:
        other = served.boards.board(target)
        if "projects" not in served.board.supports & other.supports:
            raise InvalidInputError(
                "a card can't move between the tickets and a vault", "add it there, and delete this"
            )
        target = other.name
    position = _ticket_position(served, changed)
    given = arguments(served.board, changed)
    card = served.workspace.edit(
        card.id, to_project=target, force=served.force, if_version=if_version, **given
    )
    return card if position is None else _place_ticket(served, card, None, position)


def move(
    served: ServedBoard, card: FullCard, values: dict[str, Any], if_version: str | None = None
) -> FullCard:
    status, position = values.get("bucket"), values.get("position")
    before, after = values.get("before"), values.get("after")
    places = sum(value is not None for value in (position, before, after))
    if places > 1 or (not places and status is None) or "" in (status, before, after):
        raise InvalidInputError(
            "a move needs a bucket, one place, or both",
            "give `bucket`, or one of `position`, `before` and `after`",
        )
    workspace = served.workspace
    if position is None:
        return workspace.move(
            card.id, status, before=before, after=after, force=served.force, if_version=if_version
        )
    if not served.stores_positions:
        return _place_ticket(served, card, status, position)
    fields = {"position": position}
    return workspace.edit(card.id, status=status, fields=fields, if_version=if_version)


def _ticket_position(served: ServedBoard, values: dict[str, Any]) -> float | None:
    """Takes a ticket's position out of `values`: placing it is a second write."""
    position: float | None = None if served.stores_positions else values.pop("position", None)
    if position is not None:
        served.board.require_order()  # if that will fail, the first write must not be made
    return position


def _place_ticket(
    served: ServedBoard, card: FullCard, status: str | None, position: float
) -> FullCard:
    column = require_column(served.board.columns(), status or card.column).name
    snapshot = served.snapshot()
    positions = snapshot.once(ticket_positions)
    above = [
        other.id
        for other in snapshot.cards
        if other.column == column and other.id != card.id and positions[other.id] < position
    ]
    after = above[-1] if above else None
    return served.workspace.move(card.id, column, top=not above, after=after, force=served.force)


def arguments(board: Board, values: dict[str, Any]) -> dict[str, Any]:
    """Those of `Workspace.add` and `edit`."""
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
    series = {"end_series": True} if fields.pop("end_series", None) else {}
    if isinstance(fields.get("repeat"), str):
        series["repeat"] = fields.pop("repeat")
    planning = {key: fields.pop(key) or "" for key in _PLANNING if key in fields}
    _check_declared(board, fields)
    return {
        "title": title,
        "body": body,
        "status": bucket or status,
        "fields": {**extra, **fields},
        **planning,
        **series,
    }


def _check_declared(board: Board, values: dict[str, Any]) -> None:
    """A file may hold any text under a key such as `Priority`, but the API's keys are typed."""
    own = fields_of(board)
    for field in FIELDS:
        value = values.get(field.name)
        if field.note and field not in own:
            if values.pop(field.name, None):
                hint = "put it in `extra`, or in the body"
                raise InvalidInputError(f"{board.noun}s have no {field.name}", hint)
        elif field.type.choices and isinstance(value, str):
            field.require(value)
            values[field.name] = field.spelt_out(value).lower() or None
