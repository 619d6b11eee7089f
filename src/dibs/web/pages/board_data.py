"""A board as its script draws it: the columns, and what the face of each card shows."""

from collections import Counter
from typing import Any

from dibs.core import clock
from dibs.core.text import fold
from dibs.model.card import OWN_KEYS, FullCard
from dibs.model.fields import field_named
from dibs.model.ordering import items_under
from dibs.web.fields import LANE_FIELDS
from dibs.web.pages.urls import Urls
from dibs.web.snapshots import Snapshot

_HEAD = 30
_DECLARED = [
    {
        "name": field.name,
        "label": field.label,
        "spellings": [fold(name) for name in (field.name, *field.aliases)],
        "choices": field.type.choices,
    }
    for field in LANE_FIELDS
]


def board_data(snapshot: Snapshot, urls: Urls, *, whole: bool) -> dict[str, Any]:
    """Unless `whole`, only the head of each column is in it."""
    counts: Counter[str] = Counter()
    head = []
    for card in snapshot.cards:
        counts[card.column] += 1
        if counts[card.column] <= _HEAD:
            head.append(card)
    whole = whole or len(head) == len(snapshot.cards)
    faces = snapshot.each(_face) if whole else list(map(_face, head))
    board = snapshot.board
    if not urls.live:
        # A claim names a folder of whoever built the site, and is soon out of date.
        faces = [
            face | {"claim": None, "href": urls.card(board.name, face["id"])} for face in faces
        ]
    return {
        "project": board.name,
        "noun": board.noun,
        "today": clock.today().isoformat() if urls.live else None,
        "columns": [{**each._asdict(), "count": counts[each.name]} for each in snapshot.columns],
        "fields": [*_DECLARED, *_own_fields(snapshot.cards if whole else head)],
        "cards": faces,
        "whole": whole,
    }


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
    return not field_named(key) and fold(key) not in OWN_KEYS


def _face(card: FullCard) -> dict[str, Any]:
    keys = [*(field.name for field in LANE_FIELDS), *filter(_is_own_key, _keys_of(card))]
    fields = {fold(key): items for key in keys if (items := items_under(card, key))}
    face = {
        "kind": card.kind,
        "tags": card.tags,
        "priority": card.priority,
        "due": card.due_date,
        "blocked": card.blocked and card.blocked_by,
        "claim": "".join(card.values("claimed_by")),
        "checklist": card.checklist.total and card.checklist,
        "comments": len(card.comments),
        "attachments": len(card.details.get("attachments", ())),
        "fields": fields,
        # A filter finds `bob, cy` as it is written too, and not only by each name.
        "unsplit": {
            fold(key): texts
            for key in keys
            if len(fields.get(fold(key), ())) > 1
            and (texts := [text for text in card.values(key) if "," in text])
        },
    }
    always = {"id": card.id, "path": card.path, "title": card.title, "column": card.column}
    return always | {key: value for key, value in face.items() if value}
