"""A board as its script draws it: the columns, and what the face of each card shows."""

from collections import Counter
from typing import Any

from dibs.core import clock
from dibs.core.text import fold
from dibs.model.card import OWN_KEYS, Claim, FullCard
from dibs.model.columns import CLOSED
from dibs.model.elsewhere import AWAITING_MERGE
from dibs.model.fields import ASSIGNEES, field_named
from dibs.model.ordering import items_under
from dibs.model.relations import Relations
from dibs.model.ties import COMPLETED, planning_field
from dibs.web.fields import LANE_FIELDS
from dibs.web.lines import TeamSnapshot
from dibs.web.pages.relatives import ties_of
from dibs.web.pages.urls import Urls, absent_url
from dibs.web.snapshots import Snapshot
from dibs.workspace.overview import column_on_board
from dibs.workspace.planning.family import Progress

_HEAD = 30
_FIELDS = (*LANE_FIELDS, ASSIGNEES)
_DECLARED = [
    {
        "name": field.name,
        "label": field.label,
        "spellings": [fold(name) for name in (field.name, *field.aliases)],
        "choices": field.type.choices,
    }
    for field in _FIELDS
]


def board_data(snapshot: Snapshot, urls: Urls, *, whole: bool) -> dict[str, Any]:
    """Unless `whole`, only the head of each column is in it."""
    head, counts = snapshot.once(_head)
    whole = whole or len(head) == len(snapshot.cards)
    faces = snapshot.each(_face) if whole else list(map(_face, head))
    board, around = snapshot.board, snapshot.once(_from_other_cards)
    faces = [face | around[face["path"]] if face["path"] in around else face for face in faces]
    if not urls.live:
        # A claim names a folder of whoever built the site, and is soon out of date.
        faces = [
            face | {"claim": None, "work": None, "href": urls.card(board.name, face["id"])}
            for face in faces
        ]
    return {
        "project": board.name,
        "noun": board.noun,
        "today": clock.today().isoformat() if urls.live else None,
        "columns": [
            {**each._asdict(), "count": counts[each.name], "fixed": each is AWAITING_MERGE}
            for each in snapshot.columns
        ],
        "lines": isinstance(snapshot, TeamSnapshot),
        "fields": [*_DECLARED, *_own_fields(snapshot.cards if whole else head)],
        "cards": faces,
        "whole": whole,
    }


def work_on(claim: Claim) -> dict[str, Any]:
    """Who holds a card, where, and since when."""
    place = {"who": claim.holder, "where": claim.branch or claim.worktree or None}
    return place | {"since": claim.time, "stale": claim.stale, "expires": claim.expires}


def _head(snapshot: Snapshot) -> tuple[list[FullCard], Counter[str]]:
    """The first cards of each column, and how many each has."""
    counts: Counter[str] = Counter()
    head = []
    for card in snapshot.cards:
        column = column_on_board(card)
        counts[column] += 1
        if counts[column] <= _HEAD:
            head.append(card)
    return head, counts


def _from_other_cards(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """By path, the parts of faces that may change though their own cards don't."""
    relations, parts = Relations(snapshot.cards), {}
    shared = Counter(card.id for card in snapshot.cards)
    for card in snapshot.cards:
        part = ties_of(relations, card)
        if children := relations.children(card):
            part["children"] = Progress.of(children)
        if card.blocked:
            found = ((name, relations.find(name)) for name in card.waiting_on or card.blocked_by)
            part["waits"] = [other.title if other else name for name, other in found]
        if isinstance(snapshot, TeamSnapshot):
            if card.path in snapshot.away:
                part["away"] = snapshot.away[card.path]
            work = snapshot.underway.get(card.path)
            if work and (card.awaiting_merge or not card.claimed_by):
                part["work"] = {"who": work.who, "where": work.where, "since": work.since}
            if not card.is_here and shared[card.id] > 1:
                part["href"] = absent_url(card)
        if part:
            parts[card.path] = part
    return parts


def _own_fields(cards: list[FullCard]) -> list[dict[str, Any]]:
    """The keys that are no declared field's, each under its commonest spelling."""
    counts = Counter(str(key) for card in cards for key in _keys_of(card))
    by_rarity = sorted(filter(_is_own_key, counts), key=lambda key: (counts[key], key))
    names = {fold(key): key for key in by_rarity}
    return [
        {"name": name, "label": name.replace("_", " "), "spellings": [folded], "choices": []}
        for folded, name in sorted(names.items())
    ]


def _keys_of(card: FullCard) -> list[str]:
    labelled = (tag.partition("=")[0] for tag in card.tags if "=" in tag[1:])
    return [*map(str, card.extra), *labelled]


def _is_own_key(key: str) -> bool:
    return (
        not field_named(key) and planning_field(key) is not ASSIGNEES and fold(key) not in OWN_KEYS
    )


def _with_commas(card: FullCard, key: str) -> list[str]:
    spellings = (key, *ASSIGNEES.aliases) if key == ASSIGNEES.name else (key,)
    return [text for spelling in spellings for text in card.values(spelling) if "," in text]


def _face(card: FullCard) -> dict[str, Any]:
    keys = [*(field.name for field in _FIELDS), *filter(_is_own_key, _keys_of(card))]
    fields = {fold(key): items for key in keys if (items := items_under(card, key))}
    face = {
        "kind": card.kind,
        "tags": card.tags,
        "priority": card.priority,
        "due": card.due_date,
        "blocked": card.blocked and card.blocked_by,
        "claim": "".join(card.values("claimed_by")),
        "work": card.stage != CLOSED and card.claimed_by and work_on(card.claimed_by),
        "elsewhere": [
            {"where": each.place, "who": each.author, "since": each.time, "change": each.change}
            for each in card.elsewhere
        ],
        "fixed": not card.is_here,
        "awaiting": card.awaiting_merge,
        "owners": card.assignees,
        "resolution": card.resolution != COMPLETED and card.resolution,
        "repeats": card.repeats,
        "checklist": card.checklist.total and card.checklist,
        "comments": len(card.comments),
        "attachments": len(card.details.get("attachments", ())),
        "fields": fields,
        # A filter finds `bob, cy` as it is written too, and not only by each name.
        "unsplit": {
            fold(key): texts
            for key in keys
            if len(fields.get(fold(key), ())) > 1 and (texts := _with_commas(card, key))
        },
    }
    always = {
        "id": card.id,
        "path": card.path,
        "title": card.title,
        "column": column_on_board(card),
    }
    return always | {key: value for key, value in face.items() if value}
