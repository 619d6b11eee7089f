"""Merging two sides' `.board.json`. It never conflicts: at worst a card is in another place."""

import json
from difflib import SequenceMatcher
from typing import Any

from dibs.model.columns import CLOSED, Column
from dibs.model.records import Merged, Sides
from dibs.tickets.order import Order, keys_of, parse_order, render_order
from dibs.tickets.scheme import USUAL, Scheme


def merge_order(sides: Sides, scheme: Scheme = USUAL) -> Merged:
    base, ours, theirs = (
        parse_order(text, "", scheme) for text in (sides.base, sides.ours, sides.theirs)
    )
    columns = _merged_columns(base, ours, theirs)
    merged = {
        each.name: _merged_column(
            each,
            {ticket_id for ticket_id, name in columns.items() if name == each.name},
            *(order[each.name] for order in (base, ours, theirs)),
        )
        for each in scheme.columns
    }
    return Merged(render_order(_with_other_keys(sides, scheme), merged, scheme))


def _merged_columns(base: Order, ours: Order, theirs: Order) -> dict[str, str | None]:
    """Where each id is listed. If both sides moved it, the later stage wins, as its status does."""
    before, mine, other = (
        {ticket_id: name for name, ids in order.items() for ticket_id in ids}
        for order in (base, ours, theirs)
    )
    return {
        ticket_id: max(
            {mine.get(ticket_id), other.get(ticket_id)} - {before.get(ticket_id)},
            key=lambda name: list(base).index(name) if name else -1,
            default=before.get(ticket_id),
        )
        for ticket_id in mine | other
    }


def _merged_column(
    column: Column, members: set[str], base: list[str], ours: list[str], theirs: list[str]
) -> list[str]:
    def as_shown(listed: list[str]) -> list[str]:
        # Listing a ticket where it already stood is no move.
        known = [ticket_id for ticket_id in listed if ticket_id in members]
        others = sorted(members.difference(known))
        return others[::-1] + known if column.stage == CLOSED else known + others

    base, merged, theirs = map(as_shown, (base, ours, theirs))
    their_moves = _moved(base, theirs) - _moved(base, merged)
    merged = [ticket_id for ticket_id in merged if ticket_id not in their_moves]
    for position, ticket_id in enumerate(theirs):
        if ticket_id in their_moves:
            merged.insert(merged.index(theirs[position - 1]) + 1 if position else 0, ticket_id)
    return merged


def _moved(before: list[str], after: list[str]) -> set[str]:
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return set(after).difference(*(after[at : at + size] for _, at, size in blocks))


def _with_other_keys(sides: Sides, scheme: Scheme) -> str:
    """Our text, or if they changed keys that dibs doesn't use, text with those changes too."""
    base, ours, theirs = (
        json.loads(text.strip() or "{}") for text in (sides.base, sides.ours, sides.theirs)
    )
    merged: dict[str, Any] = dict(ours)
    for key in (base | theirs).keys() - keys_of(scheme).values():
        if ours.get(key) == base.get(key) and key in theirs:
            merged[key] = theirs[key]
        elif ours.get(key) == base.get(key):
            del merged[key]
    return sides.ours if merged == ours else json.dumps(merged, indent=2) + "\n"
