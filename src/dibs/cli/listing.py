"""`dibs list` and `dibs search`."""

from typing import TYPE_CHECKING, Any

import click

from dibs import Workspace
from dibs.cli.filters import filter_options
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output
from dibs.core.errors import shell_word
from dibs.core.later import Later
from dibs.model.card import Card, copy_with
from dibs.workspace.api import stores_of

if TYPE_CHECKING:
    from dibs.workspace import rfd_matches
else:
    rfd_matches = Later("dibs.workspace.rfd_matches")

#: Deeper rows give their depth as a number, or a long chain would be mostly margin.
_DEEPEST = 8
_WIDENING = ("all_branches", "fetch")


@click.command(
    "list",
    epilog=examples(
        "dibs list --open --kind bug",
        "dibs list --assignee me --tree",
        "dibs list --due-before friday --sort priority,due",
    ),
)
@filter_options
@click.option("--tree", is_flag=True, help="Put children under their parents.")
@board_options
def list_cards(workspace: Workspace, out: Output, tree: bool, **filters: Any) -> None:
    """List cards in board order."""
    filtered = any(value for name, value in filters.items() if name not in _WIDENING)
    if_empty = "No card matches." if filtered else 'No cards yet. File one: dibs add "TITLE"'
    listing = workspace.list(**filters)
    if tree and out.as_json:
        out.json([row.to_json() for row in workspace.tree(listing)])
        out.problems(listing.problems)
        return
    if tree:
        listing.cards = [_indented(*row) for row in workspace.tree(listing)]
    out.listing(listing, if_empty)


def _indented(card: Card, depth: int) -> Card:
    """The title moves in, so that every other field keeps its place."""
    if not depth:
        return card
    margin = "  " * min(depth, _DEEPEST) + (f"({depth}) " if depth > _DEEPEST else "")
    return copy_with(card, title=margin + card.title)


@click.command(epilog=examples("dibs search empty sheet --open"))
@click.argument("words", nargs=-1, required=True)
@filter_options
@board_options
def search(workspace: Workspace, out: Output, words: tuple[str, ...], **filters: Any) -> None:
    """List cards with all the words in their title, tags, text or comments."""
    out.listing(workspace.search(words, **filters), "No card holds all those words.")
    if noun := rfd_matches.matching_noun(stores_of(workspace)[0], " ".join(words).split()):
        options_end = ["--"] * any(word.startswith("-") for word in words)
        typed = " ".join(map(shell_word, (*options_end, *words)))
        out.note(f"{noun}s match too", f"see them: dibs rfd search {typed}")
