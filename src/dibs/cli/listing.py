"""`dibs list` and `dibs search`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.filters import filter_options
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output


@click.command(
    "list",
    epilog=examples(
        "dibs list --open --kind bug",
        "dibs list --where assignee=ada",
        "dibs list --due-before friday --sort priority,due",
    ),
)
@filter_options
@board_options
def list_cards(workspace: Workspace, out: Output, **filters: Any) -> None:
    """List cards in board order."""
    filtered = any(filters.values())
    if_empty = "No card matches." if filtered else 'No cards yet. File one: dibs add "TITLE"'
    out.listing(workspace.list(**filters), if_empty)


@click.command(epilog=examples("dibs search empty sheet --open"))
@click.argument("words", nargs=-1, required=True)
@filter_options
@board_options
def search(workspace: Workspace, out: Output, words: tuple[str, ...], **filters: Any) -> None:
    """List cards with all the words in their title, tags, text or comments."""
    out.listing(workspace.search(words, **filters), "No card holds all those words.")
