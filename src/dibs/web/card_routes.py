"""What a card's page saves, and what its pickers offer."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from dibs.core.errors import InvalidInputError
from dibs.core.text import searchable, typed_line
from dibs.formats.markdown import unescaped
from dibs.model.board import Patch
from dibs.model.card import FullCard
from dibs.model.columns import CLOSED
from dibs.model.fields import ASSIGNEES, BLOCKED_BY, field_named
from dibs.model.ordering import items_under
from dibs.model.ties import planning_field
from dibs.web.api import schemas, writes
from dibs.web.api.served import Boards, ServedBoard
from dibs.web.api.task_json import task_json
from dibs.web.form_merge import comment_number, likeness, merge_form
from dibs.web.pages.urls import LiveUrls
from dibs.web.responses import answer
from dibs.workspace.cards import Cards
from dibs.workspace.planning.arguments import my_name

router = APIRouter(include_in_schema=False, prefix="/ui/{project}")
_MOST_OFFERED, _MOST_SUCCESSORS = 20, 3


class Edit(BaseModel):
    """What was changed in a form, and what the form began with."""

    changes: schemas.TaskChanges
    base: schemas.TaskChanges
    force: bool = False


class Reply(BaseModel):
    body: str
    #: The comment that it answers, as the page showed it.
    answering: schemas.Comment | None = None


class LastSeen(BaseModel):
    version: str
    body: str


@router.get("/all/titles")
def cards_titled(boards: Boards, project: str, q: str = "") -> Response:
    """The cards with all the words in their title or id. Open ones come first."""
    words = searchable(q).split()

    def is_named(card: FullCard) -> bool:
        name = searchable(f"{card.id} {unescaped(card.title)}")
        return all(word in name for word in words)

    found = filter(is_named, boards.of(boards.board(project)).cards)
    first = sorted(found, key=lambda card: card.stage == CLOSED)[:_MOST_OFFERED]
    return answer(
        [{"id": c.id, "title": c.title, "stage": c.stage, "parent": c.parent} for c in first]
    )


@router.get("/all/values")
def values_in_use(boards: Boards, project: str, key: str = "", q: str = "") -> Response:
    """Those under a key or, without one, the keys of a team's own. The commonest come first."""
    board = boards.board(project)
    cards = boards.of(board).cards
    if not key:
        return _offer((str(k) for card in cards for k in card.extra if _is_own(str(k))), q)
    me = [my_name(board.home)] if key == ASSIGNEES.name else []
    return _offer((item for card in cards for item in items_under(card, key)), q, me)


@router.post("/{id}/edit")
def save_form(boards: Boards, project: str, id: str, edit: Edit) -> Response:
    served, changes = ServedBoard(boards, project, force=edit.force), edit.changes.given()
    with served.taking(id, changes), served.held(id) as card:
        form = merge_form(edit.base.given(), task_json(card), changes)
        if not form.conflicts:
            card = _save(served, card, form.values)
    return answer(
        {
            "conflicts": form.conflicts,
            "doubled": form.doubled,
            "href": LiveUrls().card(card.project, card.id),
            "next": card.next_date,
            "warnings": [warning.message for warning in card.warnings],
        }
    )


@router.post("/{id}/reply")
def add_comment(boards: Boards, project: str, id: str, reply: Reply) -> Response:
    served, meant = ServedBoard(boards, project), reply.answering

    def write(card: FullCard) -> FullCard:
        n = comment_number(card.comments, meant.model_dump(by_alias=True)) if meant else None
        return served.workspace.comment(card.id, reply.body, re=n)

    return served.change_in_place(id, None, write, 201)


@router.post("/{id}/successors")
def successors(boards: Boards, project: str, id: str, seen: LastSeen) -> Response:
    """The notes that a missing one may have become, by being renamed or moved."""
    projects = (board for board in boards.stores.all_boards() if "projects" in board.supports)
    scored = [
        (likeness(card, id, seen.version, seen.body), card.project == project, card)
        for board in projects
        for card in boards.of(board).cards
    ]
    best = sorted((each for each in scored if each[0]), key=lambda each: each[:2], reverse=True)
    return answer(
        [
            {
                "project": c.project,
                "id": c.id,
                "path": c.path,
                "href": LiveUrls().card(c.project, c.id),
            }
            for score, _, c in best[:_MOST_SUCCESSORS]
            if score == best[0][0]
        ]
    )


def _save(served: ServedBoard, card: FullCard, values: dict[str, Any]) -> FullCard:
    for key in values.get("extra") or ():
        if key not in card.extra and not _is_own(key):
            raise InvalidInputError(f"{key} is a field that dibs knows", "choose another name")
    if served.board.noun != "ticket" or BLOCKED_BY.name not in values:
        return writes.update(served, card, values)
    # Setting a ticket's whole list would write a blocker's link or note as a bare id.
    wanted = [typed_line(name, "blocker") for name in values.pop(BLOCKED_BY.name) or ()]
    added = [name for name in wanted if name and name not in card.blocked_by]
    tickets = list(filter(served.board.has, added))
    removed = [name for name in card.blocked_by if name not in wanted]
    card = writes.update(served, card, values | {"block_on": tickets, "unblock": removed})
    if free_text := [name for name in added if name not in tickets]:
        cards = Cards(served.boards.stores, served.board.name)
        return cards.update(card.id, Patch(add_blockers=free_text))
    return card


def _is_own(key: str) -> bool:
    return not (field_named(key) or planning_field(key))


def _offer(values: Iterable[str], typed: str, first: Iterable[str] = ()) -> Response:
    spellings: dict[str, str] = {}
    for value in (*first, *(value for value, _ in Counter(values).most_common())):
        spellings.setdefault(searchable(value), value)
    wanted = searchable(typed.strip())
    found = sorted((key for key in spellings if wanted in key), key=lambda key: key != wanted)
    return answer([spellings[key] for key in found[:_MOST_OFFERED]])
