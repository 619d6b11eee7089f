"""A board as its script draws it: the columns, and what the face of each card shows."""

import re
from collections import Counter
from typing import Any

from dibs.core import clock
from dibs.core.text import fold, searchable
from dibs.formats.markdown import Fences
from dibs.model.card import FullCard
from dibs.web.pages.urls import Urls
from dibs.web.snapshots import Snapshot

_HEAD = 30
_BOX = re.compile(r"(?m)^[ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t]++\[([ xX])\][ \t]++\S")
_GROUPING_DETAILS = ("authors", "implements", "planned_date", "color")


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
        "noun": "ticket" if "comments" in board.supports else "task",
        "today": clock.today().isoformat() if urls.live else None,
        "columns": [{**each._asdict(), "count": counts[each.name]} for each in snapshot.columns],
        "cards": faces,
        "whole": whole,
    }


def search_text(card: FullCard) -> str:
    comments = (comment.body for comment in card.comments)
    return searchable("\n".join([card.id, card.title, *card.tags, card.body, *comments]))


def checklist(body: str) -> list[int] | None:
    """How many boxes are ticked, and how many there are."""
    if "] " not in body:
        return None
    fences = Fences(body)
    marks = [box[1] for box in _BOX.finditer(body) if box.start() not in fences]
    return [len(marks) - marks.count(" "), len(marks)] if marks else None


def _face(card: FullCard) -> dict[str, Any]:
    others = [*filter(card.details.get, _GROUPING_DETAILS), *map(str, card.extra)]
    face = {
        "kind": card.kind,
        "tags": card.tags,
        "priority": card.priority,
        "due": card.due_date,
        "blocked": card.blocked and card.blocked_by,
        "claim": "".join(card.values("claimed_by")),
        "checklist": checklist(card.body),
        "comments": len(card.comments),
        "attachments": len(card.details.get("attachments", ())),
        "fields": {key: card.values(key) for key in others if fold(key) not in ("priority", "due")},
    }
    always = {"id": card.id, "path": card.path, "title": card.title, "column": card.column}
    return always | {key: value for key, value in face.items() if value}
