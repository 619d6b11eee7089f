"""Warnings about a write that is allowed, but is likely not what the plan meant."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dibs.core.errors import shell_word
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.model.board import Board, Patch
from dibs.model.card import Card, FullCard, copy_with
from dibs.model.columns import ACTIVE, CLOSED
from dibs.model.fields import BLOCKED_BY, DUPLICATE_OF, PARENT, STATUS, field_named
from dibs.model.ties import COMPLETED, planning_field
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.model import circles
    from dibs.model import relations as related
    from dibs.workspace.planning import finder
else:
    circles = Later("dibs.model.circles")
    finder = Later("dibs.workspace.planning.finder")
    related = Later("dibs.model.relations")

_MOST_NAMED = 5


def after(stores: Stores, cards: Sequence[FullCard], patch: Patch | None) -> tuple[FullCard, ...]:
    """Cards that were just written, with their warnings. With no patch, they were only moved."""
    keys = [*patch.fields, *patch.planning] if patch else []
    fields = {field_named(key) or planning_field(key) for key in keys}
    is_moved = not patch or patch.status or STATUS in fields
    is_tied = "block_on" in keys or not fields.isdisjoint((BLOCKED_BY, PARENT, DUPLICATE_OF))
    warned = list(cards)
    for project in {card.project for card in cards} if is_moved or is_tied else ():
        board = stores.boards(project)[0]
        own = {at: card for at, card in enumerate(cards) if card.project == project}
        found = _after_move(board, list(own.values())) if is_moved else list(own.values())
        for at, card in zip(own, _after_tying(board, found) if is_tied else found, strict=True):
            warned[at] = card
    return tuple(warned)


def _after_move(board: Board, cards: Sequence[FullCard]) -> list[FullCard]:
    closed = [card for card in cards if card.stage == CLOSED]
    near = related.Relations([*closed, *board.naming(closed)] if closed else ())
    find = finder.Finder(board)
    return [
        _warned(card, _started_early(card, find) if card.stage == ACTIVE else _left(card, near))
        for card in cards
    ]


def unless_completed(card: FullCard) -> FullCard:
    """After a plain close. An editor or jp may have reopened the card, and left its resolution."""
    if card.resolution in (None, COMPLETED):
        return card
    message = f"{card.id} counts as {card.resolution}, as its file already said"
    hint = f"if it was done after all: dibs close {shell_word(card.id)} --as completed"
    return _warned(card, iter([Problem("not-completed", "warning", "", None, message, hint)]))


def after_delete(stores: Stores, card: FullCard) -> FullCard:
    near = related.Relations([card, *stores.boards(card.project)[0].naming([card])])
    hint = "give each another parent, or none: dibs edit ID --parent none"
    return _warned(card, _open_children(card, near, hint))


def _after_tying(board: Board, cards: list[FullCard]) -> list[FullCard]:
    if not any(card.blocked or card.parent or card.duplicate_of for card in cards):
        return cards
    relations = related.Relations(board.scan())
    if not circles.Waits(relations).lead_to_a_circle(relations.original(c.id) for c in cards):
        return cards
    return [_warned(card, _circle(card, relations, board.noun)) for card in cards]


def _circle(card: Card, relations: "related.Relations", noun: str) -> Iterator[Problem]:
    start = relations.original(card.id)
    if circle := circles.Waits(relations).circle_through(start):
        message = f"these {noun}s now wait for each other, in a cycle: {circles.spelt_out(circle)}"
        yield Problem("blocker-cycle", "warning", "", None, message, circles.freeing_hint(start))


def _started_early(card: Card, find: "finder.Finder") -> Iterator[Problem]:
    holder: Card | None = card
    seen = set()
    while holder and holder.stage != CLOSED and holder.id not in seen:
        if holder.blocked:
            who = card.id if holder is card else f"{card.id} is part of {holder.id}, which"
            message = f"{who} is still blocked by {_few(holder.waiting_on or holder.blocked_by)}"
            hint = f"see what is in its way: dibs graph {shell_word(card.id)}"
            yield Problem("started-blocked", "warning", "", None, message, hint)
            return
        seen.add(holder.id)
        holder = find(holder.parent)


def _left(card: Card, near: "related.Relations") -> Iterator[Problem]:
    hint = f"they stay open; see them: dibs list --open --parent {shell_word(card.id)}"
    return _open_children(card, near, hint) if card.stage == CLOSED else iter(())


def _open_children(card: Card, near: "related.Relations", hint: str) -> Iterator[Problem]:
    if ids := list(dict.fromkeys(child.id for child in near.open_children(card))):
        count = f"{len(ids):,} open children" if ids[1:] else "an open child"
        yield Problem(
            "open-children", "warning", "", None, f"{card.id} has {count}: {_few(ids)}", hint
        )


def _few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _warned(card: FullCard, problems: Iterator[Problem]) -> FullCard:
    warnings = tuple(problems)
    return copy_with(card, warnings=(*card.warnings, *warnings)) if warnings else card
