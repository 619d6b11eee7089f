"""`dibs next` and `dibs claims`."""

import sys
from collections.abc import Iterable
from typing import Any

import click

from dibs import Claim, Workspace
from dibs.cli.filters import field_filters
from dibs.cli.options import (
    base_option,
    board_options,
    complete_id,
    examples,
    workspace_options,
)
from dibs.cli.output import Output
from dibs.cli.show import print_card

_MOST_NAMED = 5


@click.command("next", epilog=examples("dibs next --claim", "dibs next --kind bug --json"))
@click.option("--claim", is_flag=True, help="Also start it, so that no other worktree takes it.")
@click.option("--mine", is_flag=True, help="Offer yours first, then nobody's, and no others.")
@field_filters
@base_option
@board_options
def next_card(workspace: Workspace, out: Output, **options: Any) -> None:
    """Show the first ticket that is ready to work on."""
    found = workspace.next(**options)
    if out.as_json:
        out.json(found.card and found.card.to_json())
    elif found.card:
        print_card(out, found.card)
    out.problems([*found.problems, *(found.card.warnings if found.card else ())])
    if ids := found.only_on_base:
        out.note(f"ready, but only on the base: {_few(ids)}", "merge the base in to work on them")
    if ids := found.passed_over:
        hint = "take urgent work first: dibs next --sort priority"
        out.note(f"urgent, and ready too: {_few(ids)}", hint)
    if found.card is None:
        out.note("nothing is ready", "see what is blocked or claimed: dibs list --open")
        sys.exit(1)


def _few(ids: tuple[str, ...]) -> str:
    more = f" and {len(ids) - _MOST_NAMED} more" if ids[_MOST_NAMED:] else ""
    return ", ".join(ids[:_MOST_NAMED]) + more


@click.command(epilog=examples("dibs claims", "dibs claims --release T-02wt0kx"))
@click.option(
    "--release", multiple=True, metavar="ID", shell_complete=complete_id, help="Drop a claim."
)
@base_option
@workspace_options
def claims(workspace: Workspace, out: Output, release: tuple[str, ...], base: str | None) -> None:
    """List which worktree holds which ticket."""
    if ids := dict.fromkeys(filter(None, release)):
        _release(workspace, out, ids)
        return
    held = workspace.claims(base=base)
    if out.as_json:
        out.json(list(map(_row, held)))
    elif held:
        rows = [(claim.id, claim.branch or "-", claim.time, claim.worktree) for claim in held]
        out.table(rows, ("Ticket", "Branch", "Since", "Worktree"))
    elif out.is_terminal:
        out.lines(["No ticket is claimed."])


def _release(workspace: Workspace, out: Output, ids: Iterable[str]) -> None:
    released = []
    try:
        for card_id in ids:
            released.append(workspace.release(card_id))
    finally:
        # If one is refused, those before it are gone all the same.
        if released:
            out.result(list(map(_row, released)), [f"{claim.id} released" for claim in released])


def _row(claim: Claim) -> dict[str, Any]:
    return {"id": claim.id, **claim.to_json()}
