"""Rows in aligned columns. rich's own tables take seconds over thousands of rows."""

from collections.abc import Sequence

from rich.segment import Segment, Segments
from rich.text import Text

from dibs.cli.output import safe_line
from dibs.cli.terminal import theme

_GAP = 2


def print_table(rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
    texts = [
        [Text(safe_line(cell), "" if n else theme.ID) for n, cell in enumerate(row)] for row in rows
    ]
    print_aligned([[Text(name, "bold") for name in header], *texts] if header else texts)


def print_aligned(rows: Sequence[Sequence[Text]]) -> None:
    """Every cell but a row's last is padded to its column's width; empty columns are left out."""
    console = theme.console()
    widths = column_widths(rows)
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


def column_widths(rows: Sequence[Sequence[Text]]) -> list[int]:
    return [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]


def room_after(rows: Sequence[Sequence[Text]]) -> int:
    """How wide a further column can be."""
    return theme.console().width - sum(width + _GAP for width in column_widths(rows) if width)
