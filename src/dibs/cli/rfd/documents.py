"""`dibs rfd new`, `show` and `edit`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from dibs import Workspace
from dibs.cli.body import read_body
from dibs.cli.options import boardless_options, combined, examples
from dibs.cli.output import Output, paint
from dibs.cli.plain import safe, safe_line
from dibs.core.later import Later
from dibs.core.paths import confined
from dibs.rfds.document.relations import phrase
from dibs.workspace.api import stores_of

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
@click.option(
    "--supersedes",
    multiple=True,
    metavar="NUMBER",
    help="Mark an older one as replaced; can be repeated.",
)
@click.option("--template", metavar="NAME", help="Start from this one of the folder's templates.")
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
    out.problems(stores_of(workspace)[0].rfds.other_folders())


@click.command(epilog=examples("dibs rfd show 1015"))
@click.argument("number")
@boardless_options
def show(workspace: Workspace, out: Output, number: str) -> None:
    """Show an RFD with its tickets, and what cites it."""
    rfd = workspace.rfds.show(number)
    if out.as_json:
        out.json(rfd.to_json())
        return
    out.write(f"{paint(safe_line(rfd.label), 'cyan')} {safe_line(rfd.title)}\n")
    out.lines([*_facts(rfd), ""])
    if out.is_terminal:
        terminal.print_markdown(rfd.body)
    else:
        out.write(safe(rfd.body))


@click.command(epilog=examples("dibs rfd edit 1015"))
@click.argument("number")
@boardless_options
def edit(workspace: Workspace, out: Output, number: str) -> None:
    """Open an RFD in your editor."""
    store = stores_of(workspace)[0].rfds
    layout = store.layout()
    # Not through `show`, since one that can't be read is most in need of an editor.
    path = layout.main_file(store.find(layout, number))
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise click.UsageError(f"there is no terminal for an editor: the file is {safe_line(path)}")
    click.edit(filename=confined(layout.absolute(path), layout.root))
    print_changed(out, store.at(path), path)


def print_changed(out: Output, rfd: "Rfd", what: str) -> None:
    """An RFD that was just written: its number first."""
    if out.as_json:
        out.json(rfd.to_json())
    else:
        out.write(f"{paint(safe_line(rfd.number), 'cyan')} {safe_line(what)}")


def _facts(rfd: "FullRfd") -> list[str]:
    folder = rfd.path.rpartition("/")[0]
    return [
        *["In development: a ticket that implements it is in progress"] * rfd.in_development,
        *[f"OID: {rfd.oid}"] * bool(rfd.oid),
        *(f"File: {path}" for path in (rfd.path, *(f"{folder}/{name}" for name in rfd.files))),
        *(f"{phrase(relation)}: {rfd.noun} {number}" for relation, number in rfd.links),
        *(f"Ticket: {card.id} ({card.column}) {card.title}" for card in rfd.tickets),
        *(f"Cited by: {mention.id} {mention.title}" for mention in rfd.cited_by),
    ]
