"""`dibs board` and `dibs projects`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from dibs import BoardColumn, Workspace
from dibs.cli.filters import filter_options
from dibs.cli.options import board_options, examples, workspace_options
from dibs.cli.output import Output
from dibs.cli.plain import card_lines, safe_line
from dibs.core.later import Later
from dibs.model.query import unknown_keys

if TYPE_CHECKING:
    from dibs.cli.terminal import board as terminal
else:
    terminal = Later("dibs.cli.terminal.board")


@click.command(epilog=examples("dibs board", "dibs board --group-by assignee --kind bug"))
@click.option("--group-by", metavar="KEY", help="Make a swimlane of each value of a field.")
@filter_options
@board_options
def board(workspace: Workspace, out: Output, group_by: str | None, **filters: Any) -> None:
    """Show the columns side by side."""
    listing = workspace.list(**filters)
    columns = workspace.board(listing, group_by=group_by)
    if out.as_json:
        out.json([column.to_json() for column in columns])
    elif out.is_terminal:
        terminal.print_board(columns, group_by)
    else:
        for text in _plain_columns(columns, group_by):
            out.write(text)
    problems = listing.problems
    if group_by and unknown_keys([group_by], listing.cards):
        # Cards that the filters left out may have the key.
        problems += unknown_keys([group_by], workspace.list().cards)
    out.problems(list(dict.fromkeys(problems)))


def _plain_columns(columns: Sequence[BoardColumn], group_by: str | None) -> Iterator[str]:
    several = len({column.project for column in columns}) > 1
    # A card with many values stands in many lanes, and its line is made once.
    lines: dict[tuple[str, str], str] = {}
    for column in columns:
        names = [column.project] if several else []
        if column.lane is not None:
            names.append(column.lane or f"no {group_by}")
        if column.count or not names:
            heading = safe_line(f"# {' / '.join([*names, column.title])} ({column.count})")
            new = [card for card in column.cards if (card.project, card.path) not in lines]
            lines.update(zip(((c.project, c.path) for c in new), card_lines(new), strict=True))
            yield "\n".join([heading, *(lines[c.project, c.path] for c in column.cards)])


@click.command(epilog=examples("dibs projects --vault notes"))
@workspace_options
def projects(workspace: Workspace, out: Output) -> None:
    """List the boards, with counts."""
    found = workspace.projects()
    if out.as_json:
        out.json([project.to_json() for project in found])
        return
    rows = [
        (
            project.id,
            project.title + (" (archived)" if project.archived else ""),
            str(project.count),
            ", ".join(f"{count} {name}" for name, count in project.columns.items() if count),
        )
        for project in found
    ]
    out.table(rows, ("Project", "Title", "Cards", "Columns"))
