"""`dibs next` and `dibs claims`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from dibs import Claim, Workspace
from dibs.cli.filters import field_filters
from dibs.cli.options import (
    base_option,
    board_options,
    complete_id,
    examples,
    local_option,
    workspace_options,
)
from dibs.cli.output import Output
from dibs.cli.show import print_card
from dibs.core.later import Later
from dibs.workspace.api import stores_of
from dibs.workspace.team.claim_file import ClaimFile

if TYPE_CHECKING:
    from dibs.workspace.team import notices
else:
    notices = Later("dibs.workspace.team.notices")

_MOST_NAMED = 5


@click.command("next", epilog=examples("dibs next --claim", "dibs next --kind bug --json"))
@click.option("--claim", is_flag=True, help="Also start it, so that nobody else takes it.")
@click.option("--mine", is_flag=True, help="Offer yours first, then nobody's, and no others.")
@local_option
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


@click.command(epilog=examples("dibs claims --fetch", "dibs claims --release T-02wt0kx"))
@click.option(
    "--release", multiple=True, metavar="ID", shell_complete=complete_id, help="Drop a claim."
)
@click.option("--renew", is_flag=True, help="Renew this worktree's claims, and list them.")
@click.option("--fetch", is_flag=True, help="First read other clones' claims from the remote.")
@local_option
@base_option
@workspace_options
def claims(
    workspace: Workspace,
    out: Output,
    release: tuple[str, ...],
    renew: bool,
    local: bool,
    **options: Any,
) -> None:
    """List who holds which ticket."""
    ids = dict.fromkeys(filter(None, release))
    if local and (renew or options["fetch"] or not ids):
        raise click.UsageError("--local goes with --release alone")
    if ids and renew:
        raise click.UsageError("give --release or --renew, not both")
    if ids:
        _release(workspace, out, ids, local)
        return
    held = workspace.renew() if renew else workspace.claims(**options)
    if out.as_json:
        out.json(list(map(_row, held)))
    elif held:
        header = ("Ticket", "Branch", "Since", "Worktree", "Holder", "Lease")
        out.table(list(map(_cells, held)), header)
    elif renew:
        out.note("this worktree holds no claim", "see who holds what: dibs claims")
    elif out.is_terminal:
        out.lines(["No ticket is claimed."])
    if renew:
        out.problems(notices.lost_claims(ClaimFile(stores_of(workspace)[0])))


def _release(workspace: Workspace, out: Output, ids: Iterable[str], local: bool) -> None:
    released = []
    try:
        for card_id in ids:
            released.append(workspace.release(card_id, local=local))
    finally:
        # If one is refused, those before it are gone all the same.
        if released:
            out.result(list(map(_row, released)), [f"{claim.id} released" for claim in released])


def _cells(claim: Claim) -> tuple[str, ...]:
    lease = "stale" if claim.stale else f"until {claim.expires}" if claim.expires else "-"
    place = claim.branch or "-", claim.time, claim.worktree or "another clone"
    return (claim.id, *place, claim.holder or "-", lease)


def _row(claim: Claim) -> dict[str, Any]:
    return {"id": claim.id, **claim.to_json()}
