"""`dibs edit`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from dibs import FullCard, Workspace
from dibs.cli.body import body_options, read_body
from dibs.cli.fields import Pairs, field_options, library_arguments, warn_of_dropped
from dibs.cli.options import board_options, complete_id, examples, force_option, list_option
from dibs.cli.output import Output
from dibs.core.later import Later
from dibs.core.text import fold
from dibs.workspace.api import stores_of

if TYPE_CHECKING:
    from dibs.workspace import drafts, mentions
else:
    drafts = Later("dibs.workspace.drafts")
    mentions = Later("dibs.workspace.mentions")


@click.command(
    epilog=examples(
        'dibs edit T-02wt0kx --title "Export hangs" --tag urgent',
        "dibs edit T-02wt0kx T-02wt0ky --assignee me --unset Milestone",
    )
)
@click.argument("ids", nargs=-1, required=True, metavar="ID...", shell_complete=complete_id)
@click.option("--title", metavar="TEXT", help="The new title. The id stays.")
@click.option("--rename", is_flag=True, help="Name a ticket's file after its title.")
@body_options
@field_options
@list_option("--untag", metavar="TAG", help="Remove a tag.")
@list_option("--block-on", metavar="ID", help="Add a blocker, and keep the others.")
@click.option("--unblock", multiple=True, metavar="ID", help="Remove a blocker.")
@click.option("--unset", multiple=True, metavar="KEY", help="Remove a field.")
@click.option("--to-project", metavar="NAME", help="Move a task to another project.")
@force_option
@board_options
def edit(
    workspace: Workspace,
    out: Output,
    ids: tuple[str, ...],
    body_file: str | None,
    force: bool,
    pairs: Pairs,
    **changes: Any,
) -> None:
    """Change cards: all of them or none. With no options, open one in your editor."""
    id, *others = ids
    changes["body"] = read_body(changes["body"], body_file)
    # An empty value is a change too: it removes its field.
    if not pairs and all(value in (None, False, ()) for value in changes.values()):
        if others:
            raise click.UsageError("an editor takes one card: say what to change in several")
        out.changed(_in_editor(workspace, id))
        return
    if both := {fold(key) for key, _ in pairs} & set(map(fold, changes["unset"])):
        raise click.UsageError(f"{min(both)} is both set and unset")
    if others:
        cards = workspace.edit(ids, force=force, **library_arguments(changes, pairs))
        out.all_changed(cards)
        warn_of_dropped(out, cards[0], changes, pairs)
        return
    old_path = workspace.show(id).path if changes["title"] or changes["rename"] else None
    card = workspace.edit(id, force=force, **library_arguments(changes, pairs))
    out.changed(card)
    warn_of_dropped(out, card, changes, pairs)
    if old_path not in (None, card.path) and not changes["to_project"]:
        _warn_of_broken_links(workspace, out, str(old_path), card)


def _warn_of_broken_links(workspace: Workspace, out: Output, old_path: str, card: FullCard) -> None:
    board = stores_of(workspace)[0].board_of(card.id, card.project)
    if linking := mentions.files_naming(board.home, old_path):
        hint = f"point them at {card.path}, or cite {card.id}, which never changes"
        out.warn(f"these files link to the old name, {old_path}", hint, linking)


def _in_editor(workspace: Workspace, card_id: str) -> FullCard:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError(
            "there is no terminal for an editor: say what to change, with --title, --body or --set"
        )
    stores, project = stores_of(workspace)
    draft = drafts.Draft(stores.board_of(card_id, project), card_id)
    try:
        click.edit(filename=draft.path)
    except click.ClickException as error:
        raise click.ClickException(f"{error.message}. The draft is in {draft.path}") from None
    return draft.save()
