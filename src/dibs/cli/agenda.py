"""`dibs agenda`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.filters import agenda_filters
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output, paint
from dibs.cli.plain import card_lines
from dibs.model.agenda import SPANS

_COLOURS = {"overdue": "red", "slipped": "yellow", "due": "magenta", "planned": "blue"}
_WHEN = {"week": "for the rest of this week", "month": "for the rest of this month"}


@click.command(epilog=examples("dibs agenda", "dibs agenda week --tag home"))
@click.argument("span", type=click.Choice(SPANS, case_sensitive=False), default="today")
@agenda_filters
@board_options
def agenda(workspace: Workspace, out: Output, span: str, **filters: Any) -> None:
    """List what is overdue, has slipped, is due and is planned."""
    found = workspace.agenda(span, **filters)
    lists = {name: cards for name, cards in found.lists().items() if cards}
    names = [name for name, cards in lists.items() for _ in cards]
    if out.as_json:
        out.json(found.to_json())
    elif not out.is_terminal:
        lines = card_lines([card for cards in lists.values() for card in cards])
        out.write("\n".join(f"{name}\t{line}" for name, line in zip(names, lines, strict=True)))
    elif not lists:
        out.write(paint(f"Nothing is due or planned {_WHEN.get(span, span)}.", "dim"))
    else:
        for n, (name, cards) in enumerate(lists.items()):
            out.write("\n" * bool(n) + paint(name.title(), _COLOURS[name]))
            out.rows(cards)
    out.problems(found.problems)
