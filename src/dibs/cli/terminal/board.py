"""Columns side by side."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dibs import BoardColumn, Card
from dibs.cli.plain import safe_line
from dibs.cli.terminal import theme

_NARROWEST_COLUMN = 22
#: The lines that a table takes besides its cards, and that a lane takes with one card.
_FRAME, _LOWEST_LANE = 4, 9


def print_board(columns: Sequence[BoardColumn], group_by: str | None) -> None:
    """As much as fits the screen, and a count of the rest."""
    console = theme.console()
    tables = list(_tables(columns, group_by, max(console.width // _NARROWEST_COLUMN, 1)))
    room = console.height - 2  # one line counts what is left out, and one is the prompt's
    shown = tables[: max(room // _LOWEST_LANE, 1)]
    for n, (heading, row) in enumerate(shown):
        if heading:
            console.print(Text(heading, "bold"), no_wrap=True, overflow="ellipsis")
        height = room // (len(shown) - n) - _FRAME - bool(heading)
        width = (console.width - 1) // len(row) - 3
        cells = [_cards(column, console, width, height) for column in row]
        console.print(_table(row, cells))
        room -= max(1, *map(len, cells)) + _FRAME + bool(heading)
    if hidden := [column for _, row in tables[len(shown) :] for column in row if column.count]:
        cards = len({(card.project, card.path) for column in hidden for card in column.cards})
        console.print(Text(f"and {cards:,} more below: filter the board, or pipe it", "dim"))


def _tables(
    columns: Sequence[BoardColumn], group_by: str | None, side_by_side: int
) -> Iterator[tuple[str, Sequence[BoardColumn]]]:
    """Each lane's heading and columns. One that is too wide loses its empty ones, then wraps."""
    several = len({column.project for column in columns}) > 1
    for (project, lane), group in groupby(columns, lambda c: (c.project, c.lane)):
        row, names = list(group), [project] if several else []
        if lane is not None:
            names.append(lane or f"no {group_by}")
        if len(row) > side_by_side:
            row = [column for column in row if column.count] or row[:side_by_side]
        # Four columns are better shown as two and two than as three and one.
        across = ceil(len(row) / ceil(len(row) / side_by_side))
        for start in range(0, len(row), across):
            yield "" if start else safe_line(" / ".join(names)), row[start : start + across]


def _table(columns: Sequence[BoardColumn], cells: Sequence[Sequence[Text]]) -> Table:
    table = Table(box=box.ROUNDED, expand=True, border_style="dim", header_style="none")
    for column in columns:
        over = column.limit is not None and column.count > column.limit
        count = f"{column.count}/{column.limit}" if column.limit else str(column.count)
        heading = Text.assemble(
            (safe_line(column.title), f"bold {theme.STAGES[column.stage]}"),
            (f"  {count}", "bold red" if over else "dim"),
        )
        table.add_column(heading, ratio=1, no_wrap=True, overflow="ellipsis")
    table.add_row(*(Text("\n").join(lines) for lines in cells))
    return table


def _cards(column: BoardColumn, console: Console, width: int, height: int) -> list[Text]:
    lines: list[Text] = []
    for n, card in enumerate(column.cards):
        more = [Text()] * bool(n) + _card(card, console, width)
        is_last = n == column.count - 1
        if n and len(lines) + len(more) + (not is_last) > height:
            return [*lines, Text(f"and {column.count - n:,} more", "dim")]
        lines += more[: max(height - (not is_last), 1)]
    return lines


def _card(card: Card, console: Console, width: int) -> list[Text]:
    first = Text.assemble(
        (safe_line(card.id), theme.ID),
        " ",
        (safe_line(card.kind or ""), theme.kind_style(card.kind)),
    )
    title = [] if card.title == card.id else _wrapped(Text(safe_line(card.title)), console, width)
    marks = theme.badge_text(card)
    return [*_wrapped(first, console, width), *title, *_wrapped(marks, console, width)]


def _wrapped(text: Text, console: Console, width: int) -> list[Text]:
    """At most two lines."""
    lines = list(text.wrap(console, width, overflow="fold")) if text else []
    if lines[2:]:
        lines[1].truncate(width - 1)
        lines[1].append("…")
    return lines[:2]
