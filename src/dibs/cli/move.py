"""`dibs start`, `close`, `reopen` and `move`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.options import (
    board_options,
    complete_id,
    examples,
    force_option,
    id_argument,
    local_option,
)
from dibs.cli.output import Output

_ids = click.argument("ids", nargs=-1, required=True, metavar="ID...", shell_complete=complete_id)


@click.command(epilog=examples("dibs start T-02wt0kx"))
@_ids
@force_option
@local_option
@board_options
def start(
    workspace: Workspace, out: Output, ids: tuple[str, ...], force: bool, local: bool
) -> None:
    """Start work on cards, and claim them."""
    out.all_changed(workspace.start(*ids, force=force, local=local))


@click.command(
    epilog=examples(
        "dibs close T-02wt0kx T-02wt0ky",
        'dibs close T-02wt0kx --as wont-fix -m "The old format is going away."',
    )
)
@_ids
@click.option("--as", "resolution", metavar="RESOLUTION", help="completed, wont-fix or duplicate.")
@click.option(
    "--duplicate-of", metavar="ID", shell_complete=complete_id, help="The card that stays open."
)
@click.option("-m", "--message", "comment", metavar="TEXT", help="Say why, in a comment.")
@click.option("--end-series", is_flag=True, help="Close a repeating task for good.")
@board_options
def close(workspace: Workspace, out: Output, ids: tuple[str, ...], **options: Any) -> None:
    """Close cards, as completed or for another reason."""
    out.all_changed(workspace.close(*ids, **options))


@click.command(epilog=examples("dibs reopen T-02wt0kx"))
@_ids
@board_options
def reopen(workspace: Workspace, out: Output, ids: tuple[str, ...]) -> None:
    """Put cards back among those that wait for work."""
    out.all_changed(workspace.reopen(*ids))


@click.command(
    epilog=examples("dibs move T-02wt0kx todo --top", "dibs move T-02wt0kx --after T-02wt0ky")
)
@id_argument
@click.argument("status", required=False)
@click.option("--top", is_flag=True, help="Put it first in its column.")
@click.option("--before", metavar="ID", shell_complete=complete_id, help="Put it above that card.")
@click.option("--after", metavar="ID", shell_complete=complete_id, help="Put it below that card.")
@force_option
@board_options
def move(
    workspace: Workspace, out: Output, id: str, status: str | None, force: bool, **place: Any
) -> None:
    """Move a card to a column, or to a place in one."""
    places = sum(map(bool, place.values()))
    if places > 1 or not (places or status):
        raise click.UsageError("give a STATUS, one of --top, --before and --after, or both")
    out.changed(workspace.move(id, status, force=force, **place))
