"""`dibs edit`."""

import sys
from typing import Any

import click

from dibs import FullCard, Workspace
from dibs.cli.content import body_options, field_options, read_body
from dibs.cli.options import board_options, examples, force_option, id_argument, list_option
from dibs.cli.output import Output
from dibs.workspace.api import stores_of


@click.command(
    epilog=examples(
        'dibs edit T-02wt0kx --title "Export hangs" --tag urgent',
        "dibs edit T-02wt0kx --set Assignee=ada --unset Milestone",
    )
)
@id_argument
@click.option("--title", metavar="TEXT", help="The new title. The id stays.")
@body_options
@field_options
@list_option("--untag", metavar="TAG", help="Remove a tag.")
@click.option("--unset", multiple=True, metavar="KEY", help="Remove a field.")
@click.option("--to-project", metavar="NAME", help="Move a task to another project.")
@force_option
@board_options
def edit(
    workspace: Workspace, out: Output, id: str, body_file: str | None, force: bool, **changes: Any
) -> None:
    """Change a card. With no options, open it in your editor."""
    changes["body"] = read_body(changes["body"], body_file)
    if any(value or value == "" for value in changes.values()):
        out.changed(workspace.edit(id, force=force, **changes))
    else:
        out.changed(_in_editor(workspace, id))


def _in_editor(workspace: Workspace, card_id: str) -> FullCard:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError(
            "there is no terminal for an editor: say what to change, with --title, --body or --set"
        )
    from dibs.workspace.drafts import Draft

    stores, project = stores_of(workspace)
    draft = Draft(stores.board_of(card_id, project), card_id)
    try:
        click.edit(filename=draft.path)
    except click.ClickException as error:
        raise click.ClickException(f"{error.message}. The draft is in {draft.path}") from None
    return draft.save()
