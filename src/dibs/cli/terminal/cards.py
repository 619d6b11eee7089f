"""A list of cards, one a line."""

from collections.abc import Sequence

from rich.text import Text

from dibs.cli.output import safe_line
from dibs.cli.plain import spans_projects
from dibs.cli.terminal import theme
from dibs.cli.terminal.table import print_aligned, room_after
from dibs.model.card import Card

_SHORTEST_TITLE = 24


def print_cards(cards: Sequence[Card]) -> None:
    rows = [
        [
            Text(safe_line(card.id), theme.ID),
            Text(safe_line(card.column), theme.column_style(card.column)),
            Text(safe_line(card.kind or ""), theme.kind_style(card.kind)),
        ]
        for card in cards
    ]
    room = room_after(rows)
    several = spans_projects(cards)
    for card, row in zip(cards, rows, strict=True):
        marks = theme.badge_text(card, with_project=several)
        title = Text(safe_line(card.title))
        left = room - (marks.cell_len + 2 if marks else 0)
        title.truncate(max(left, _SHORTEST_TITLE), overflow="ellipsis")
        row.append(Text.assemble(title, "  ", marks) if marks else title)
    print_aligned(rows)
