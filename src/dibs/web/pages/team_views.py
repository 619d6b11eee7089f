"""The pages that look beyond this worktree. The static site has none of them."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import groupby, islice
from typing import NamedTuple

from dibs.core.text import fold
from dibs.formats import dates
from dibs.model.board import Board
from dibs.model.card import Comment, FullCard, as_texts
from dibs.model.columns import Column, usual_column
from dibs.model.fields import FIELDS, PLANNING_FIELDS, POSITION, STATUS, UPDATED, field_named
from dibs.model.ties import COMPLETED, planning_field
from dibs.web.pages import prose
from dibs.web.pages.links import Links
from dibs.web.pages.views import Pages
from dibs.workspace.team.events import Event, Log
from dibs.workspace.team.status import SECTIONS, Status
from dibs.workspace.team.versions import Version

_MOST_CHANGED_LINES = 60
_COMPARED = [f for f in (*FIELDS, *PLANNING_FIELDS) if f not in (STATUS, POSITION, UPDATED)]


class _Change(NamedTuple):
    label: str
    before: str
    after: str


class TeamPages(Pages):
    def overview(self, status: Status, log: Log, has_more: bool) -> bytes:
        listed = (card for name in SECTIONS for card in getattr(status, name))
        titles = {card.id: card.title for card in (*self._catalog.tickets.values(), *listed)}
        days = [(day, list(events)) for day, events in groupby(log, _day)]
        return self._page(
            "overview",
            "Overview",
            here="/overview",
            status=status,
            titles=titles,
            days=days,
            deleted={event.id for event in log if event.event == "deleted"},
            has_more=has_more,
            problems=dict.fromkeys((*status.problems, *log.problems)),
        )

    def absent_card(self, board: Board, card: FullCard, columns: Sequence[Column]) -> bytes:
        """A card that only other lines of work have."""
        links = self._links(board, card)
        return self._page(
            "absent_card",
            card.title,
            here=board.name,
            board=board,
            card=card,
            links=links,
            column=_column(columns, card.column),
            facts=_facts(card),
            body=prose.render(card.body, links, title=card.title),
            comments=[
                (c, prose.render(c.body, links, part=f"comment-{c.n}")) for c in card.comments
            ],
        )

    def elsewhere(
        self,
        board: Board,
        card: FullCard,
        versions: Sequence[Version],
        columns: Sequence[Column],
        read_already: Sequence[Comment],
    ) -> bytes:
        """The part of a card's page that tells what other lines of work have done to it."""
        links, lines = self._links(board, card), []
        for n, version in enumerate(versions):
            before, after = version.before, version.after
            known = set(map(_signature, (*read_already, *(before.comments if before else ()))))
            said = [c for c in (after.comments if after else ()) if _signature(c) not in known]
            lines.append(
                {
                    **version._asdict(),
                    "changes": list(_changes(before, after, columns)) if before and after else [],
                    "text": _changed_lines(before.body, after.body) if before and after else [],
                    "comments": [
                        (c, prose.render(c.body, links, part=f"line-{n}-{c.n}")) for c in said
                    ],
                }
            )
        return self._page("elsewhere", card.title, here=board.name, card=card, lines=lines)

    def _links(self, board: Board, card: FullCard) -> Links:
        return Links(self._catalog, self._urls, board.root, card.path, card)


def _day(event: Event) -> str:
    day = dates.moment(event.time).astimezone()
    return f"{day:%A}, {day.day} {day:%B %Y}"


def _signature(comment: Comment) -> tuple[str, str, str]:
    """A merge may change its number."""
    return comment.author, comment.date, comment.body


def _column(columns: Sequence[Column], name: str) -> Column:
    return next((column for column in columns if column.name == name), usual_column(name))


def _facts(card: FullCard) -> dict[str, str]:
    """By label, the text of each field that has any, but the status."""
    facts = {field.label: ", ".join(card.values(field.name)) for field in _COMPARED}
    labels = set(map(fold, facts))
    for key, value in card.extra.items():
        if not (field_named(str(key)) or planning_field(str(key)) or fold(str(key)) in labels):
            facts[str(key)] = ", ".join(as_texts(value))
    if facts["Resolution"] == COMPLETED:
        del facts["Resolution"]
    return {label: text for label, text in facts.items() if text}


def _changes(before: FullCard, after: FullCard, columns: Sequence[Column]) -> Iterator[_Change]:
    old, new = (
        {"Title": card.title, "Status": _column(columns, card.column).title, **_facts(card)}
        for card in (before, after)
    )
    for label in old | new:
        if old.get(label) != new.get(label):
            yield _Change(label, old.get(label, ""), new.get(label, ""))


def _changed_lines(before: str, after: str) -> list[str]:
    """Each starts with `+` or `-`. A last one with neither says how many were left out."""
    diff = islice(unified_diff(before.splitlines(), after.splitlines(), n=0), 2, None)
    lines = [line for line in diff if line[0] in "+-" and line[1:].strip()]
    rest = len(lines) - _MOST_CHANGED_LINES
    return lines[:_MOST_CHANGED_LINES] + [f" and {rest:,} more lines"] * (rest > 0)
