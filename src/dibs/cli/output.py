"""Where every result, warning and error is printed: as JSON, as plain text or for a terminal."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TextIO

import click

from dibs.cli.plain import card_lines, safe_line
from dibs.core.errors import DibsError
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.model.card import Card, FullCard, Listing

if TYPE_CHECKING:
    import json

    from dibs.cli.terminal import table as terminal
else:
    # Rich is slow to load, and a pipe has no use for it.
    terminal = Later("dibs.cli.terminal.table")
    json = Later("json")

_MOST_WARNINGS = 20


def paint(text: str, colour: str, stream: TextIO | None = None) -> str:
    """`text` in a colour, or dim, if the stream is a terminal that wants colour."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if not wanted or not (stream or sys.stdout).isatty():
        return text
    return click.style(text, dim=True) if colour == "dim" else click.style(text, colour, bold=True)


def complain(error: DibsError) -> None:
    _to_stderr("error:", "red", error.message, error.details, error.hint)


def _to_stderr(label: str, colour: str, message: str, details: Iterable[str], hint: str) -> None:
    lines = [f"{paint(label, colour, sys.stderr)} {safe_line(message)}"]
    lines += (f"  {safe_line(detail)}" for detail in details)
    if hint:
        lines.append(f"{paint('hint:', 'cyan', sys.stderr)} {safe_line(hint)}")
    _write("\n".join(lines), sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    # Flushing here lets click see a closed pipe, and end quietly.
    stream.write(text + "\n")
    stream.flush()


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.is_terminal = not as_json and sys.stdout.isatty()

    def json(self, value: Any) -> None:
        """ASCII only, so that it is valid in every encoding. An array has one item a line."""
        if isinstance(value, list) and value:
            encode = json.JSONEncoder(check_circular=False).encode
            self.write("[")
            sys.stdout.writelines(f"{encode(item)},\n" for item in value[:-1])
            self.write(f"{encode(value[-1])}\n]")
        else:
            self.write(json.dumps(value, indent=2))

    def write(self, text: str) -> None:
        """Print text that is already safe."""
        if text:
            _write(text, sys.stdout)

    def lines(self, lines: Iterable[str]) -> None:
        self.write("\n".join(map(safe_line, lines)))

    def result(self, value: Any, lines: Iterable[str]) -> None:
        """`value` as JSON if that was asked for, or else `lines`."""
        if self.as_json:
            self.json(value)
        else:
            self.lines(lines)

    def table(self, rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
        """Aligned under `header` on a terminal; otherwise tab-separated, one row a line."""
        if self.is_terminal and rows:
            terminal.print_table(rows, header)
        else:
            self.write("\n".join("\t".join(map(safe_line, row)) for row in rows))

    def note(self, message: str, hint: str = "") -> None:
        _to_stderr("note:", "cyan", message, (), hint)

    def warn(self, message: str, hint: str = "", details: Iterable[str] = ()) -> None:
        _to_stderr("warning:", "yellow", message, details, hint)

    def problems(self, problems: Sequence[Problem]) -> None:
        """Warn of each problem. After the first few, a hint is not given again."""
        hints = set()
        for n, problem in enumerate(problems):
            is_new = n < _MOST_WARNINGS and problem.hint not in hints
            hints.add(problem.hint)
            self.warn(problem.describe(), problem.hint if is_new else "")

    def listing(self, listing: Listing, if_empty: str) -> None:
        if self.as_json:
            self.json([card.to_json() for card in listing])
        elif listing.cards:
            self.rows(listing.cards)
        elif self.is_terminal:
            self.write(paint(if_empty, "dim"))
        self.problems(listing.problems)

    def changed(self, card: FullCard, what: str = "") -> None:
        """A card that was just written. Ids look alike, so a terminal always gets the title."""
        if self.as_json:
            self.json(card.to_json())
        elif what and self.is_terminal:
            self.rows([card])
            self.write(paint(safe_line(what), "dim"))
        elif what:
            self.write(f"{paint(safe_line(card.id), 'cyan')} {safe_line(what)}")
        else:
            self.rows([card])
        self._aftermath([card])

    def all_changed(self, cards: Sequence[FullCard]) -> None:
        if self.as_json:
            self.json([card.to_json() for card in cards])
        else:
            self.rows(cards)
        self._aftermath(cards)

    def _aftermath(self, cards: Sequence[FullCard]) -> None:
        for card in cards:
            if card.next_date and not self.as_json:
                self.note(f"{card.id} repeats, and is next on {card.next_date}")
        self.problems([warning for card in cards for warning in card.warnings])

    def rows(self, cards: Sequence[Card]) -> None:
        if self.is_terminal:
            terminal.print_cards(cards)
        else:
            self.write("\n".join(card_lines(cards)))
