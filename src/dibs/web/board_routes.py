"""What the board's script saves: a drag, and a change to the selected cards."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.text import fold
from dibs.model.card import FullCard, label_parts
from dibs.model.columns import CLOSED
from dibs.model.fields import ASSIGNEES, TAGS, field_named
from dibs.model.ordering import comparable, items_under
from dibs.model.ties import planning_field
from dibs.web.api.served import Boards, ServedBoard
from dibs.web.responses import answer

router = APIRouter(include_in_schema=False, prefix="/ui/{project}/all")


class Lanes(BaseModel):
    """A card leaves one value of a key, and joins another. "" is the lane of no value."""

    key: str
    leave: str
    join: str


class Move(BaseModel):
    ids: list[str]
    column: str | None = None
    after: str | None = None
    before: str | None = None
    lanes: Lanes | None = None
    force: bool = False


class Change(BaseModel):
    ids: list[str]
    assignees: list[str] | None = None
    tags: list[str] = []
    untag: list[str] = []
    resolution: str | None = None


@router.post("/move")
def move(boards: Boards, project: str, move: Move) -> Response:
    served = ServedBoard(boards, project)
    workspace = served.workspace
    if move.lanes and move.ids[1:]:
        raise InvalidInputError("one card at a time changes lanes", "use the bar below instead")
    cards = [workspace.show(card_id) for card_id in move.ids]
    changes = _lane_change(served, cards[0], move.lanes) if move.lanes and cards else {}
    is_placed = move.after or move.before
    # A lone card with a neighbour changes its column and its place in one write.
    is_edited = bool(changes or cards[1:] or not is_placed)
    if is_edited:
        moving = [card.id for card in cards if changes or move.column not in (None, card.column)]
        status = move.column if any(card.column != move.column for card in cards) else None
        edited = workspace.edit(moving, status=status, force=move.force, **changes)
        cards = [next((new for new in edited if new.id == card.id), card) for card in cards]
    after, before = move.after, move.before
    for n, card in enumerate(cards if is_placed else ()):
        if card.next_date:
            continue
        try:
            new = workspace.move(card.id, move.column, after=after, before=before, force=move.force)
        except DibsError as error:
            if not is_edited:
                raise
            # The neighbour may have gone meanwhile. What is saved must be said, and be undoable.
            return _said(cards, f"the order within the column was not all saved: {error.message}")
        cards[n] = new if new.next_date or not card.warnings else card
        after, before = card.id, None
    return _said(cards)


@router.post("/change")
def change(boards: Boards, project: str, change: Change) -> Response:
    served = ServedBoard(boards, project)
    status = served.board.status_for(CLOSED) if change.resolution else None
    given = change.model_dump(exclude={"ids"})
    return _said(list(served.workspace.edit(change.ids, status=status, **given)))


def _said(cards: list[FullCard], *more: str) -> Response:
    warnings = dict.fromkeys(each.message for card in cards for each in card.warnings)
    repeats = [{"title": card.title, "next": card.next_date} for card in cards if card.next_date]
    return answer({"warnings": [*warnings, *more], "repeats": repeats})


def _lane_change(served: ServedBoard, card: FullCard, lanes: Lanes) -> dict[str, Any]:
    """The arguments of an edit. The card's other values under that key stay."""
    key, same = lanes.key, comparable(lanes.key)
    left = (same(lanes.leave), same(lanes.join))
    values = [value for value in items_under(card, key) if same(value) not in left]
    joined = [lanes.join] if lanes.join else []
    field, planned = field_named(key), planning_field(key)
    if field is TAGS:
        return {"tags": joined, "untag": [lanes.leave] if lanes.leave else []}
    if planned:
        return {planned.name: values + joined if planned is ASSIGNEES else lanes.join}
    if field:
        return {"fields": {field.name: (values + joined if field.many else lanes.join) or None}}
    own = next((name for name in card.extra if fold(str(name)) == fold(key)), None)
    if own is None and (labels := _labels(served, key)):
        old = [tag for tag in card.tags if tag in labels and same(label_parts(tag)[1]) == left[0]]
        new = [tag for tag in labels if joined and same(label_parts(tag)[1]) == left[1]]
        if old or new:
            return {"tags": new[:1], "untag": old}
    held = card.extra.get(own or key)
    is_list = isinstance(held, list)
    if any(isinstance(each, dict | list) for each in (held if isinstance(held, list) else [held])):
        raise InvalidInputError(f"{key} has parts of its own in {card.id}", "change it in the file")
    return {
        "fields": {own or key: (values + joined if is_list else ", ".join(values + joined)) or None}
    }


def _labels(served: ServedBoard, key: str) -> list[str]:
    """The board's labels such as `client=cli` that have this key."""
    tags = dict.fromkeys(tag for card in served.snapshot().cards for tag in card.tags)
    return [tag for tag in tags if label_parts(tag)[0] == fold(key)]
