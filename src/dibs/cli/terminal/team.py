"""The stand-up on one screen, and the log by day."""

import textwrap
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from dibs import Event
from dibs.cli.plain import safe_line
from dibs.cli.standup import Section
from dibs.cli.terminal import theme
from dibs.core import clock
from dibs.formats import dates

_WIDEST = 120
_SHORTEST_TITLE = 28
#: For the command that was typed, and the prompt after it.
_LINES_KEPT_FREE = 2
#: Ready cards are the least of the news, so they get few rows however many are free.
_MOST_READY = 5
_COLOURS = {
    "In progress": "yellow",
    "Awaiting merge": "green",
    "New elsewhere": "magenta",
    "Ready": "blue",
    "started": "yellow",
    "closed": "green",
    "filed": "blue",
    "reopened": "magenta",
    "deleted": "red",
}


def print_status(sections: Sequence[Section]) -> None:
    console = theme.console()
    if not sections:
        console.print(Text('Nothing is open. File a ticket: dibs add "TITLE"', "dim"))
        return
    width, room = min(console.width, _WIDEST), console.height - _LINES_KEPT_FREE - len(sections)
    wanted = [
        min(len(s.rows), _MOST_READY) if s.title == "Ready" else len(s.rows) for s in sections
    ]
    is_airy = sum(wanted) + len(sections) - 1 <= room or room >= 4 * len(sections)
    counts = _shares(wanted, room - (len(sections) - 1) * is_airy)
    shown = [section.rows[:count] for section, count in zip(sections, counts, strict=True)]
    widths = _widths([row for rows in shown for row in rows if row.id], width - 2, title=1)
    spare = room - (len(sections) - 1) * is_airy - sum(counts)
    for section, rows in zip(sections, shown, strict=True):
        if is_airy and section is not sections[0]:
            console.print()
        console.print(_cut(_heading(section, len(rows)), width))
        for row in rows:
            if row.id:
                lines = [_line(row, widths, (theme.ID, "", "bold", "dim", "dim"))]
            else:  # a problem, which runs on for as many lines as are left
                first, *rest = textwrap.wrap(safe_line(row.title), width - 4) or [""]
                rest = rest if len(rest) <= spare else []
                spare -= len(rest)
                texts = [first, *(f"  {part}" for part in rest)] if rest else [safe_line(row.title)]
                lines = list(map(Text, texts))
            for line in lines:
                console.print(_cut(Text("  ") + line, width))


def _heading(section: Section, shown: int) -> Text:
    total, style = len(section.rows), f"bold {_COLOURS.get(section.title, 'red')}"
    count = f"{total:,}" if shown == total else f"{shown} of {total:,}  {section.command}"
    return Text.assemble((section.title, style), "  ", (count, "dim"))


def _shares(wanted: Sequence[int], room: int) -> list[int]:
    """Rows for each section: one at a time in turn, but two at a time for the first."""
    counts = [1] * len(wanted)
    turns = [0, *range(len(wanted))]
    while sum(counts) < min(room, sum(wanted)):
        for n in turns:
            counts[n] += counts[n] < wanted[n] and sum(counts) < room
    return counts


def print_log(events: Sequence[Event]) -> None:
    console = theme.console()
    if not events:
        console.print(Text("Nothing has been committed in that time.", "dim"))
        return
    has_branches = len({event.branch for event in events}) > 1
    times = [dates.moment(event.time).astimezone() for event in events]
    is_one_card = len({event.id for event in events}) == 1

    def cells(event: Event, time: datetime, room: int | None = None) -> Sequence[str]:
        words = (event.detail or event.title) if is_one_card else _with_detail(event, room)
        branch = event.branch if has_branches else None
        return f"{time:%H:%M}", event.event, event.id, words, event.author, branch or ""

    width = min(console.width, _WIDEST)
    widths = _widths(list(map(cells, events, times)), width - 2, title=3)
    rows = [cells(event, time, widths[3]) for event, time in zip(events, times, strict=True)]
    lines: list[Text] = []
    for day, entries in groupby(zip(times, rows, strict=True), lambda pair: pair[0].date()):
        lines += [Text()] * bool(lines) + [Text(_day_name(day), "bold")]
        for _, row in entries:
            styles = ("dim", _COLOURS.get(row[1], ""), theme.ID, "", "bold", "dim")
            lines.append(_cut(Text("  ") + _line(row, widths, styles), width))
    console.print(Text("\n").join(lines), soft_wrap=True)


def _with_detail(event: Event, room: int | None) -> str:
    """What was changed is the news, so the title gives up as much as half the room to it."""
    if not event.detail or event.event == "commented":
        return event.title
    title, detail = Text(event.title), f" ({event.detail})"
    if room:
        title.truncate(max(room - cell_len(detail), room // 2), overflow="ellipsis")
    return title.plain + detail


def _day_name(day: date) -> str:
    today = clock.today()
    near = {today: "Today", today - timedelta(days=1): "Yesterday"}
    return f"{near.get(day) or f'{day:%A}'}, {day.isoformat()}"


def _widths(rows: Sequence[Sequence[str]], room: int, title: int) -> list[int]:
    """Each column as wide as it needs. Past `room` the title gives way, then what follows it."""
    widths = [max(cell_len(safe_line(cell)) for cell in cells) for cells in zip(*rows, strict=True)]
    while rows and sum(widths) + 2 * (sum(map(bool, widths)) - 1) > room:
        after = max(range(title + 1, len(widths)), key=widths.__getitem__)
        is_titles_turn = (
            widths[title] > max(_SHORTEST_TITLE, 2 * widths[after]) or widths[after] <= 8
        )
        widest = title if is_titles_turn else after
        if widths[widest] <= 8:
            break
        widths[widest] -= 1
    return widths


def _line(cells: Sequence[str], widths: Sequence[int], styles: Sequence[str]) -> Text:
    texts = []
    for cell, width, style in zip(cells, widths, styles, strict=True):
        if width:
            texts.append(text := Text(safe_line(cell), style))
            text.truncate(width, overflow="ellipsis", pad=True)
    line = Text("  ").join(texts)
    line.rstrip()
    return line


def _cut(line: Text, width: int) -> Text:
    line.truncate(width, overflow="ellipsis")
    return line
