"""`dibs add`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.content import body_options, field_options, read_body
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output


@click.command(
    epilog=examples(
        'dibs add bug "Export stalls on an empty sheet" --tag export',
        'git log -1 --format=%b | dibs add "Tidy the importer" --body-file -',
    )
)
@click.argument("words", nargs=-1, required=True, metavar="[KIND] TITLE")
@body_options
@field_options
@click.option("--id", metavar="ID", help="Choose a task's id.")
@board_options
def add(
    workspace: Workspace,
    out: Output,
    words: tuple[str, ...],
    kind: str | None,
    body: str | None,
    body_file: str | None,
    **fields: Any,
) -> None:
    """File a new card, and print its id."""
    *first, title = words
    if first[1:]:
        raise click.UsageError('put the title in quotes: dibs add bug "Two words"')
    if first and kind and first[0].lower() != kind.lower():
        raise click.UsageError(f"the kind is given twice: {first[0]} and {kind}")
    kind = first[0] if first else kind
    card = workspace.add(title, kind=kind, body=read_body(body, body_file), **fields)
    out.changed(card, card.path)
