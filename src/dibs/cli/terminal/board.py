"""Columns side by side."""

from collections.abc import Sequence
from itertools import groupby

from rich import box
from rich.table import Table
from rich.text import Text

from dibs import BoardColumn, Card
from dibs.cli.plain import safe_line
from dibs.cli.terminal import theme

_NARROWEST_COLUMN = 22
_MOST_CARDS = 50
_MOST_LANES = 100


def print_board(columns: Sequence[BoardColumn], group_by: str | None) -> None:
    console = theme.console()
    several = len({column.project for column in columns}) > 1
    side_by_side = max(console.width // _NARROWEST_COLUMN, 1)
    lanes = [(key, list(row)) for key, row in groupby(columns, lambda c: (c.project, c.lane))]
    shown = lanes[:_MOST_LANES] if group_by else lanes
    for (project, lane), row in shown:
        names = [project] if several else []
        if lane is not None:
            names.append(lane or f"no {group_by}")
        if names:
            console.print(Text(safe_line(" / ".join(names)), "bold"))
        if len(row) > side_by_side:
            row = [column for column in row if column.count] or row[:side_by_side]
        for start in range(0, len(row), side_by_side):
            console.print(_table(row[start : start + side_by_side]))
    if hidden := len(lanes) - len(shown):
        console.print(Text(f"and {hidden:,} more: filter the board, or pipe it for all", "dim"))


def _table(columns: Sequence[BoardColumn]) -> Table:
    table = Table(box=box.ROUNDED, expand=True, border_style="dim", header_style="none")
    for column in columns:
        over = column.limit is not None and column.count > column.limit
        count = f"{column.count}/{column.limit}" if column.limit else str(column.count)
        heading = Text.assemble(
            (safe_line(column.title), f"bold {theme.STAGES[column.stage]}"),
            (f"  {count}", "bold red" if over else "dim"),
        )
        table.add_column(heading, ratio=1, overflow="fold")
    table.add_row(*map(_cards, columns))
    return table


def _cards(column: BoardColumn) -> Text:
    cards = list(map(_card, column.cards[:_MOST_CARDS]))
    if hidden := column.count - len(cards):
        cards.append(Text(f"and {hidden:,} more", "dim"))
    return Text("\n\n").join(cards)


def _card(card: Card) -> Text:
    first = Text.assemble(
        (safe_line(card.id), theme.ID),
        " ",
        (safe_line(card.kind or ""), theme.kind_style(card.kind)),
    )
    title = [] if card.title == card.id else [Text(safe_line(card.title))]
    return Text("\n").join(filter(None, [first, *title, theme.badge_text(card)]))
