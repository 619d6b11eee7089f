"""`dibs prime`."""

import click

from dibs import Workspace
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output


@click.command(epilog=examples("dibs prime"))
@board_options
def prime(workspace: Workspace, out: Output) -> None:
    """Print what an agent needs at its start."""
    briefing = workspace.prime()
    out.result(briefing.to_json(), briefing.lines())
