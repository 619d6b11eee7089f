"""The terminal, and the colours of what is shown on it."""

import os
from typing import Literal

from rich.console import Console
from rich.text import Text

from dibs.cli.plain import badges, safe_line
from dibs.core import clock
from dibs.model.card import Card
from dibs.model.columns import ACTIVE, CLOSED, OPEN

ID = "cyan"
STAGES = {OPEN: "blue", ACTIVE: "yellow", CLOSED: "green"}
_KINDS = {"bug": "red", "feature": "magenta"}
_BADGES = {"blocked": "bold red", "claim": "yellow", "priority": "magenta", "project": "blue"}
_BADGES |= {"owner": "green", "resolution": "red", "waits": "bold red"}


def console() -> Console:
    # rich's own reading of NO_COLOR keeps bold and dim; people who set it expect plain text.
    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return Console(color_system=colours, highlight=False, markup=False, emoji=False)


def kind_style(kind: str | None) -> str:
    return _KINDS.get(kind or "", "dim")


def badge_text(card: Card, *, with_project: bool = False, most_tags: int | None = 3) -> Text:
    """Tags beyond `most_tags` are only counted, and with None not even that."""
    overdue = card.due_date and card.due_date < clock.today().isoformat()
    styles = {**_BADGES, "due": "red"} if overdue and card.stage != CLOSED else _BADGES
    marks = badges(card, with_project=with_project, most_tags=most_tags or 0)
    if card.checklist.total:
        marks.append((f"{card.checklist.done}/{card.checklist.total}", "checklist"))
    # What matters least is last, where a narrow screen cuts it off.
    marks = sorted(marks, key=lambda mark: mark[1] == "tag")
    unsaid = {"tag" if most_tags is None else "", "blocked" if card.waiting_on else ""}
    kept = (mark for mark in marks if mark[1] not in unsaid)
    return Text(" ").join(Text(safe_line(text), styles.get(what, "dim")) for text, what in kept)
