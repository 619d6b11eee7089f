"""`dibs rfd list`, `search`, `index` and `graph`."""

from typing import TYPE_CHECKING

import click

from dibs import Workspace
from dibs.cli.options import boardless_options, examples
from dibs.cli.output import Output, paint
from dibs.cli.plain import safe, safe_line
from dibs.formats.diagrams import FORMATS

if TYPE_CHECKING:
    from dibs.rfds.values import Rfd

_state_option = click.option(
    "--state", multiple=True, metavar="STATE", help="Only those in this state; can be repeated."
)


@click.command("list", epilog=examples("dibs rfd list --state proposed", "dibs rfd list --json"))
@_state_option
@boardless_options
def list_rfds(workspace: Workspace, out: Output, state: tuple[str, ...]) -> None:
    """List the RFDs by number."""
    rfds = workspace.rfds.list(state=state, brief=not out.as_json)
    if out.as_json:
        out.json([rfd.to_json() for rfd in rfds])
    elif rfds:
        rows = [(rfd.number, _state(rfd), rfd.title) for rfd in rfds]
        out.table(rows, (rfds[0].noun, "State", "Title"))
    elif out.is_terminal:
        empty = (
            "None is in that state." if state else 'No RFDs yet. Start one: dibs rfd new "Title"'
        )
        out.write(paint(empty, "dim"))
    out.problems(rfds.problems)


@click.command(epilog=examples("dibs rfd search retry queue --state accepted"))
@click.argument("words", nargs=-1, required=True)
@_state_option
@boardless_options
def search(
    workspace: Workspace, out: Output, words: tuple[str, ...], state: tuple[str, ...]
) -> None:
    """List the RFDs that have all the words anywhere in their text."""
    rfds = workspace.rfds.search(words, state=state, brief=not out.as_json)
    if out.as_json:
        out.json([rfd.to_json() for rfd in rfds])
    elif not out.is_terminal:
        out.table([(rfd.number, _state(rfd), rfd.title, rfd.passage) for rfd in rfds])
    elif not rfds:
        out.write(paint("No document holds all those words.", "dim"))
    else:
        for rfd in rfds:
            label, state_text = safe_line(rfd.label), safe_line(f"({_state(rfd)})")
            out.write(f"{paint(label, 'cyan')} {safe_line(rfd.title)} {paint(state_text, 'dim')}")
            out.write(rfd.passage and f"  {safe_line(rfd.passage)}")
    out.problems(rfds.problems)


@click.command(epilog=examples("dibs rfd index --write doc/adr/README.md"))
@click.option("--write", metavar="FILE", help="Keep the table in this file, between markers.")
@boardless_options
def index(workspace: Workspace, out: Output, write: str | None) -> None:
    """Print a Markdown table of the RFDs and their states."""
    table = workspace.rfds.index(write=write)
    if out.as_json:
        out.json({"table": table, "file": write})
    else:
        out.write(safe_line(f"{write} has the index") if write else safe(table.rstrip("\n")))


@click.command(epilog=examples("dibs rfd graph", "dibs rfd graph --format dot | dot -Tsvg"))
@click.option(
    "--format", type=click.Choice(FORMATS), help="The diagram's language; by default, Mermaid."
)
@boardless_options
def graph(workspace: Workspace, out: Output, format: str | None) -> None:
    """Draw which RFD supersedes, amends, extends or requires which."""
    if format and out.as_json:
        raise click.UsageError("give --format or --json, not both")
    found = workspace.rfds.graph()
    if out.as_json:
        out.json(found.to_json())
    else:
        out.write(safe((found.to_dot() if format == "dot" else found.to_mermaid()).rstrip()))
    out.problems(found.problems)


def _state(rfd: "Rfd") -> str:
    state = rfd.state or "-"
    is_unsaid = rfd.draft and state.lower() != "draft"
    return state + ", draft" * is_unsaid + ", in development" * rfd.in_development
