"""The stand-up on one screen, and the log by day."""

from collections.abc import Sequence
from datetime import date, timedelta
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
    for section, rows in zip(sections, shown, strict=True):
        if is_airy and section is not sections[0]:
            console.print()
        console.print(_cut(_heading(section, len(rows)), width))
        for row in rows:
            if row.id:
                line = _line(row, widths, (theme.ID, "", "bold", "dim", "dim"))
            else:
                line = Text(safe_line(row.title))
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
    rows = [
        (f"{time:%H:%M}", e.event, e.id, e.title, e.author, (has_branches and e.branch) or "")
        for time, e in zip(times, events, strict=True)
    ]
    is_one_card = len({event.id for event in events}) == 1
    rows = [
        (*row[:3], (e.detail or e.title) if is_one_card else _with_detail(e), *row[4:])
        for row, e in zip(rows, events, strict=True)
    ]
    width = min(console.width, _WIDEST)
    widths = _widths(rows, width - 2, title=3)
    lines: list[Text] = []
    for day, entries in groupby(zip(times, rows, strict=True), lambda pair: pair[0].date()):
        lines += [Text()] * bool(lines) + [Text(_day_name(day), "bold")]
        for _, row in entries:
            styles = ("dim", _COLOURS.get(row[1], ""), theme.ID, "", "bold", "dim")
            lines.append(_cut(Text("  ") + _line(row, widths, styles), width))
    console.print(Text("\n").join(lines), soft_wrap=True)


def _with_detail(event: Event) -> str:
    is_short = event.detail and event.event != "commented"
    return f"{event.title} ({event.detail})" if is_short else event.title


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
