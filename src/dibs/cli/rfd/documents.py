"""`dibs rfd new`, `list` and `show`."""

from typing import TYPE_CHECKING, Any

import click

from dibs import Workspace
from dibs.cli.body import read_body
from dibs.cli.options import boardless_options, combined, examples
from dibs.cli.output import Output, paint
from dibs.cli.plain import safe, safe_line
from dibs.core.later import Later

if TYPE_CHECKING:
    from dibs.cli.terminal import page as terminal
    from dibs.rfds.values import FullRfd, Rfd
else:
    terminal = Later("dibs.cli.terminal.page")

number_options = combined(
    click.option("--reserve", is_flag=True, help="Also claim the number on the remote."),
    click.option("--site", type=int, metavar="N", help="The site, if several are active here."),
)


@click.command(
    epilog=examples(
        'dibs rfd new "Queue the uploads" --details --reserve',
        'dibs rfd new "Stream the uploads" --supersedes 1015',
    )
)
@click.argument("title")
@click.option("--body", metavar="TEXT", help="The problem, in Markdown.")
@click.option("--body-file", metavar="FILE", help="Read the text from a file; - is stdin.")
@click.option("--details", is_flag=True, help="Add a DETAILS.md, for measurements.")
@click.option("--skill", is_flag=True, help="Add a SKILL.md, for a procedure.")
@click.option("--supersedes", metavar="NUMBER", help="Mark this older one as replaced.")
@number_options
@boardless_options
def new(
    workspace: Workspace,
    out: Output,
    title: str,
    body: str | None,
    body_file: str | None,
    **options: Any,
) -> None:
    """Start an RFD, and print its number."""
    rfd = workspace.rfds.new(title, body=read_body(body, body_file) or "", **options)
    print_changed(out, rfd, rfd.path)


@click.command("list", epilog=examples("dibs rfd list --json"))
@boardless_options
def list_rfds(workspace: Workspace, out: Output) -> None:
    """List the RFDs by number."""
    rfds = workspace.rfds.list()
    if out.as_json:
        out.json([rfd.to_json() for rfd in rfds])
    elif rfds:
        out.table([(r.number, _state(r), r.title) for r in rfds], ("Number", "State", "Title"))
    elif out.is_terminal:
        out.write(paint('No RFDs yet. Start one: dibs rfd new "Title"', "dim"))
    out.problems(rfds.problems)


@click.command(epilog=examples("dibs rfd show 1015"))
@click.argument("number")
@boardless_options
def show(workspace: Workspace, out: Output, number: str) -> None:
    """Show an RFD with its tickets, and what cites it."""
    rfd = workspace.rfds.show(number)
    if out.as_json:
        out.json(rfd.to_json())
        return
    out.write(f"{paint(f'RFD {rfd.number}', 'cyan')} {safe_line(rfd.title)}\n")
    out.lines([*_facts(rfd), ""])
    if out.is_terminal:
        terminal.print_markdown(rfd.body)
    else:
        out.write(safe(rfd.body))


def print_changed(out: Output, rfd: "Rfd", what: str) -> None:
    """An RFD that was just written: its number first."""
    if out.as_json:
        out.json(rfd.to_json())
    else:
        out.write(f"{paint(rfd.number, 'cyan')} {safe_line(what)}")


def _state(rfd: "Rfd") -> str:
    return (rfd.state or "-") + ", in development" * rfd.in_development


def _facts(rfd: "FullRfd") -> list[str]:
    folder = rfd.path.rpartition("/")[0]
    return [
        *["In development: a ticket that implements it is in progress"] * rfd.in_development,
        *[f"OID: {rfd.oid}"] * bool(rfd.oid),
        *(f"File: {path}" for path in (rfd.path, *(f"{folder}/{name}" for name in rfd.files))),
        *(f"Ticket: {card.id} ({card.column}) {card.title}" for card in rfd.tickets),
        *(f"Cited by: {mention.id} {mention.title}" for mention in rfd.cited_by),
    ]
