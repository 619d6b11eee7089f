"""`dibs status` and `dibs log`."""

import json
from typing import TYPE_CHECKING, Any

import click

from dibs import Workspace
from dibs.cli import standup
from dibs.cli.filters import fetch_option, lines_options
from dibs.cli.options import base_option, board_options, complete_id, examples
from dibs.cli.output import Output
from dibs.cli.plain import safe
from dibs.core.later import Later

if TYPE_CHECKING:
    from dibs.cli.terminal import team as terminal
else:
    terminal = Later("dibs.cli.terminal.team")

#: How many events a terminal is given, when nothing else limits them.
_SCREENFUL = 40


@click.command(epilog=examples("dibs status", "dibs status --fetch --json"))
@fetch_option
@base_option
@board_options
def status(workspace: Workspace, out: Output, **options: Any) -> None:
    """Say who is on what, on every branch and worktree."""
    found = workspace.status(**options)
    if out.as_json:
        # One card a line, as a list has them. Indenting them would take several times as long.
        lists = (f'"{name}": {_array(rows)}' for name, rows in found.to_json().items())
        out.write("{\n" + ",\n".join(lists) + "\n}")
    elif out.is_terminal:
        terminal.print_status(standup.sections(found))
    else:
        for section in standup.sections(found, with_problems=False):
            out.lines([f"# {section.title} ({len(section.rows)})"])
            out.table([[cell or "-" for cell in row] for row in section.rows])
        out.problems(found.problems)


def _array(rows: list[Any]) -> str:
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]" if rows else "[]"


@click.command(
    epilog=examples(
        "dibs log --since yesterday --all-branches",
        "dibs log T-02wt0kx",
        "dibs log --since v1.2 --format markdown",
    )
)
@click.argument("id", required=False, shell_complete=complete_id)
@click.option("--since", metavar="DAY|REF", help="Only from this day on, or after this commit.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Only the newest N events.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="markdown prints release notes.",
)
@lines_options
@base_option
@board_options
def log(workspace: Workspace, out: Output, form: str, **options: Any) -> None:
    """Tell from git what happened to cards, newest first."""
    if out.as_json and form != "text":
        raise click.UsageError("--json and --format markdown can't be combined.")
    is_open_ended = options["limit"] is None and not (options["id"] or options["since"])
    is_cut = out.is_terminal and form == "text" and is_open_ended
    if is_cut:
        options["limit"] = _SCREENFUL + 1
    found = workspace.log(**options)
    if out.as_json:
        out.json([event.to_json() for event in found])
    elif form == "markdown":
        out.write(safe(notes := found.release_notes()).rstrip("\n"))
        if not notes:
            out.note("nothing was closed as completed in that time", "see all events: dibs log")
    elif out.is_terminal:
        terminal.print_log(found.events[:_SCREENFUL] if is_cut else found.events)
        if is_cut and len(found) > _SCREENFUL:
            out.note(f"these are the newest {_SCREENFUL}", "see more: dibs log --since -30d")
    else:
        out.table(
            [(e.time, e.event, e.id, e.title, e.author, e.branch or "-", e.commit) for e in found]
        )
    out.problems(found.problems)
