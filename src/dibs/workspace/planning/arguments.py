"""The planning arguments of `add`, `edit` and `close`, checked and turned into a file's keys.

The same keys given through `--set` are a team's own text, and are written as they are.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from dibs.core.errors import InvalidInputError, NotFoundError, shell_word
from dibs.core.text import split_commas, typed_line
from dibs.git.author import find_author
from dibs.git.home import Home
from dibs.model.blockers import Blockers
from dibs.model.board import Board, Patch
from dibs.model.card import Card
from dibs.model.columns import CLOSED, column_for
from dibs.model.fields import ASSIGNEES, DUPLICATE_OF, PARENT, RESOLUTION, Field
from dibs.model.query import Texts, several
from dibs.model.ties import COMPLETED, DUPLICATE, person, planning_field, resolution_named
from dibs.tickets.values import blocker_id
from dibs.workspace.planning.finder import Finder


def resolved(board: Board, patch: Patch, card: Card | None = None) -> Patch:
    """`patch` with its `planning` among its fields. `card` is the one that it changes, if any."""
    given = patch.planning
    values: dict[Field, Any] = {}
    if PARENT.name in given:
        values[PARENT] = _parent(board, given[PARENT.name], card)
    if ASSIGNEES.name in given:
        values[ASSIGNEES] = assignees_named(board, given[ASSIGNEES.name])
    if RESOLUTION.name in given or DUPLICATE_OF.name in given:
        values |= _closing(board, patch, card)
    fields = dict(patch.fields)
    for field, value in values.items():
        fields = {key: held for key, held in fields.items() if planning_field(key) is not field}
        fields |= under_key(board, field, value, card)
    if card and (given.get("block_on") or given.get("unblock")):
        patch = _with_blockers(board, patch, card)
    return patch._replace(fields=fields, planning={})


def under_key(board: Board, field: Field, value: Any, card: Card | None) -> Mapping[str, Any]:
    """The changes that put a value under the key that the file has for it, or else the usual."""
    usual = field.ticket if board.noun == "ticket" else field.note
    assert usual
    present = [key for key in (card.extra if card else ()) if planning_field(key) is field]
    key = next(iter(present), usual.name)
    if field.many and len(value) == 1 and not (card and isinstance(card.extra.get(key), list)):
        value = value[0]
    return {**dict.fromkeys(present), key: value or None}


def assignees_named(board: Board, given: Texts) -> list[str]:
    names: dict[str, str] = {}
    for name in split_commas(typed_line(",".join(several(given)), "assignee")):
        if name.lower() != "none":
            name = my_name(board.home) if name.lower() == "me" else name
            names.setdefault(person(name), name)
    return list(names.values())


def my_name(home: Home) -> str:
    """Commas part owners, so `Lovelace, Ada` goes without its own."""
    return " ".join(find_author(home).replace(",", " ").split())


def _parent(board: Board, typed: str, card: Card | None) -> str | None:
    if typed.strip().lower() in ("", "none"):
        return None
    parent = _existing(board, typed, "parent")
    if card and card.id in (line := list(_chain(board, parent, PARENT))):
        if parent.id == card.id:
            raise InvalidInputError(
                f"{card.id} can't be its own parent", f"name another {board.noun}"
            )
        below = line[line.index(card.id) - 1]
        raise InvalidInputError(
            f"{parent.id} is part of {card.id}, so it can't be its parent",
            f"take it out first: dibs edit {shell_word(below)} --parent none",
        )
    return parent.id


def _closing(board: Board, patch: Patch, card: Card | None) -> dict[Field, str | None]:
    word, typed = patch.planning.get(RESOLUTION.name), patch.planning.get(DUPLICATE_OF.name)
    resolution = resolution_named(word) if word else DUPLICATE if typed else COMPLETED
    if resolution is None:
        raise RESOLUTION.refusal(word)
    if typed and resolution != DUPLICATE:
        raise InvalidInputError(f"a duplicate can't be {resolution} too", "give only one of them")
    stage = column_for(board.columns(), patch.status).stage if patch.status else card and card.stage
    if stage != CLOSED and (word or typed):
        raise InvalidInputError(
            f"only a closed {board.noun} has a resolution",
            f"close it: dibs close {shell_word(card.id) if card else 'ID'} --as {resolution}",
        )
    original = _existing(board, typed, "original") if typed else None
    if card and original and card.id in _chain(board, original, DUPLICATE_OF):
        is_same = original.id == card.id
        fault = "can't be its own duplicate" if is_same else f"is a duplicate of {card.id}"
        raise InvalidInputError(f"{original.id} {fault}", f"name the {board.noun} that stays open")
    kept = card.ties.duplicate_of if card and resolution == DUPLICATE else None
    return {
        # Closed with no resolution means completed, so a plain `close` changes only the status.
        RESOLUTION: None if resolution == COMPLETED else resolution,
        DUPLICATE_OF: original.id if original else kept,
    }


def _with_blockers(board: Board, patch: Patch, card: Card) -> Patch:
    find = Finder(board)
    blockers = Blockers.among(find)

    def id_of(name: str) -> str:
        found = find(name)
        return found.id if found else (board.noun == "ticket" and blocker_id(name)) or name

    added = []
    for typed in split_commas(",".join(several(patch.planning.get("block_on", ())))):
        added.append(find(typed) or _existing(board, typed, "blocker"))
    present = {name: {id_of(name), id_of(blockers.original(name))} for name in card.blocked_by}
    removed = []
    for text in several(patch.planning.get("unblock", ())):
        for typed in [text.strip()] if text.strip() in present else split_commas(text):
            # A list names the original of a duplicate, so that removes the duplicate too.
            named = [name for name, meant in present.items() if id_of(typed) in meant]
            if not named:
                hint = f"name one of: {', '.join(present)}" if present else "it has no blockers"
                raise InvalidInputError(f"{card.id} is not blocked by {typed}", hint)
            removed += named
    known = {id_of(name) for name in present}
    if both := {each.id for each in added} & set(map(id_of, removed)):
        raise InvalidInputError(f"{min(both)} is both added and removed", "give it once")
    new = [each.id for each in added if each.id not in known]
    return patch._replace(add_blockers=new, remove_blockers=removed)


def _existing(board: Board, typed: str, role: str) -> Card:
    try:
        return board.get(typed.strip())
    except NotFoundError as error:
        message = f"the {role} must be a {board.noun} here, and {error.message}"
        raise InvalidInputError(message, error.hint, error.details) from error


def _chain(board: Board, card: Card, field: Field) -> Iterator[str]:
    """The ids of a card and of those that `field` leads to from it, each once."""
    find = Finder(board)
    seen = set()
    found: Card | None = card
    while found and found.id not in seen:
        yield found.id
        seen.add(found.id)
        found = find(getattr(found, field.name))
