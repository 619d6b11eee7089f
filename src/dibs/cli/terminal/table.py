"""Rows in aligned columns. rich's own tables take seconds over thousands of rows."""

from collections.abc import Sequence

from rich.segment import Segment, Segments
from rich.text import Text

from dibs.cli.plain import safe_line, spans_projects
from dibs.cli.terminal import theme
from dibs.model.card import Card

_GAP = 2
_SHORTEST_TITLE = 24
_MOST_TAGS = 12


def print_cards(cards: Sequence[Card]) -> None:
    rows = [
        [
            Text(safe_line(card.id), theme.ID),
            Text(safe_line(card.column), theme.STAGES[card.stage]),
            Text(safe_line(card.kind or ""), theme.kind_style(card.kind)),
        ]
        for card in cards
    ]
    if _room_after(rows) < _SHORTEST_TITLE:
        rows = [row[:2] for row in rows]
    room = max(_room_after(rows), _SHORTEST_TITLE // 2)
    several = spans_projects(cards)
    for card, row in zip(cards, rows, strict=True):
        row.append(_fitted(card, room, several))
    _print_aligned(rows)


def _fitted(card: Card, room: int, with_project: bool) -> Text:
    """The title and badges. Tags go first, then the end of the title, and then other badges."""
    title = Text(safe_line(card.title))
    for most_tags in (_MOST_TAGS, 2, 1, 0, None):
        marks = theme.badge_text(card, with_project=with_project, most_tags=most_tags)
        left = room - (marks.cell_len + _GAP if marks else 0)
        if title.cell_len <= left or not card.tags:
            break
    title.truncate(max(left, min(_SHORTEST_TITLE, room)), overflow="ellipsis")
    line = Text.assemble(title, " " * _GAP, marks) if marks else title
    line.truncate(room, overflow="ellipsis")
    return line


def print_table(rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
    texts = [
        [Text(safe_line(cell), "" if n else theme.ID) for n, cell in enumerate(row)] for row in rows
    ]
    _print_aligned([[Text(name, "bold") for name in header], *texts] if header else texts)


def _print_aligned(rows: Sequence[Sequence[Text]]) -> None:
    """Every cell but a row's last is padded to its column's width; empty columns are left out."""
    console = theme.console()
    widths = _column_widths(rows)
    segments: list[Segment] = []
    for row in rows:
        for cell, width in zip(row, widths, strict=True):
            if cell.spans:
                segments += cell.render(console)
            else:
                segments.append(Segment(cell.plain, console.get_style(cell.style or "none")))
            if width and cell is not row[-1]:
                segments.append(Segment(" " * (width - cell.cell_len + _GAP)))
        segments.append(Segment.line())
    console.print(Segments(segments), end="", crop=False)


def _column_widths(rows: Sequence[Sequence[Text]]) -> list[int]:
    return [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]


def _room_after(rows: Sequence[Sequence[Text]]) -> int:
    """How wide a further column can be."""
    return theme.console().width - sum(width + _GAP for width in _column_widths(rows) if width)
