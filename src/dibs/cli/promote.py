"""`dibs promote`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.options import boardless_options, examples, id_argument
from dibs.cli.output import Output
from dibs.cli.rfd.documents import number_options


@click.command(epilog=examples("dibs promote T-02wt0kx", "dibs promote T-02wt0kx --to 1015"))
@id_argument
@click.option("--to", metavar="NUMBER", help="Name an existing RFD instead of starting one.")
@number_options
@click.option("--dir", "tickets_dir", metavar="DIR", help="Use another ticket folder.")
@boardless_options
def promote(workspace: Workspace, out: Output, id: str, **options: Any) -> None:
    """Start an RFD from a ticket's text, and close the ticket."""
    done = workspace.promote(id, **options)
    lines = [f"{done.rfd.number} {done.rfd.path}", f"{done.ticket.id} closed"]
    out.result(done.to_json(), lines)
    out.problems(done.ticket.warnings)
