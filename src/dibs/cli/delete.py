"""`dibs delete`."""

import sys

import click

from dibs import Workspace
from dibs.cli.options import board_options, examples, id_argument
from dibs.cli.output import Output
from dibs.cli.plain import safe_line


@click.command(epilog=examples("dibs delete T-02wt0kx --yes"))
@id_argument
@click.option("-y", "--yes", is_flag=True, help="Don't ask.")
@board_options
def delete(workspace: Workspace, out: Output, id: str, yes: bool) -> None:
    """Remove a card's file, and name what still cites it."""
    card = workspace.show(id)
    if not yes and not sys.stdin.isatty():
        raise click.UsageError(f"there is no terminal to ask on: dibs delete {card.id} --yes")
    citations = workspace.cited_by(id)
    if citations:
        places = (f"{place.path}:{place.line}" for place in citations)
        out.warn(f"{card.id} is still cited", details=places)
    if not yes:
        click.confirm(safe_line(f"Delete {card.id} ({card.title})?"), abort=True, err=True)
    # What is deleted must be what was asked about.
    card = workspace.delete(id, if_version=None if yes else card.version)
    cited_by = [place.to_json() for place in citations]
    said = f"{card.id} deleted" + f": {card.title}" * out.is_terminal
    out.result(card.to_json() | {"cited_by": cited_by}, [said])
    out.problems(card.warnings)
