"""`dibs list` and `dibs search`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import dibs
from dibs import Workspace
from dibs.cli.filters import filter_options
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output
from dibs.cli.plain import card_lines
from dibs.core.errors import shell_word
from dibs.core.later import Later
from dibs.model.card import copy_with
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
    if tree and listing.cards:
        _print_tree(out, workspace.tree(listing))
        out.problems(listing.problems)
    else:
        out.listing(listing, if_empty)


def _print_tree(out: Output, rows: "Sequence[dibs.TreeRow]") -> None:
    """Only the title moves in, so that every other field keeps its place."""
    if out.as_json:
        out.json([row.to_json() for row in rows])
    elif out.is_terminal:
        out.rows([copy_with(card, title=_margin(depth) + card.title) for card, depth in rows])
    else:
        out.write(
            "\n".join(card_lines([row.card for row in rows], [_margin(row.depth) for row in rows]))
        )


def _margin(depth: int) -> str:
    return "  " * depth if depth <= _DEEPEST else f"{'  ' * _DEEPEST}({depth}) "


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
