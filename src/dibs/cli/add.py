"""`dibs add`."""

from typing import Any

import click

from dibs import Workspace
from dibs.cli.content import body_options, field_options, read_body
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output
from dibs.core.errors import InvalidInputError, shell_word
from dibs.tickets.values import KINDS
from dibs.workspace.api import stores_of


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
    if first[1:] or (not first and not kind and title in KINDS):
        raise click.UsageError('give the title, in quotes: dibs add bug "Two words"')
    if first and first[0].lower() not in KINDS and not stores_of(workspace)[0].vault:
        quoted = shell_word(" ".join(words))
        hint = f"use one of {', '.join(KINDS)}, or quote the title: dibs add {quoted}"
        raise InvalidInputError(f"{first[0]!r} is not a kind", hint)
    if first and kind and first[0].lower() != kind.lower():
        raise click.UsageError(f"the kind is given twice: {first[0]} and {kind}")
    kind = first[0] if first else kind
    fields["fields"] = {key: values[-1] for key, values in fields["fields"].items()}
    card = workspace.add(title, kind=kind, body=read_body(body, body_file), **fields)
    out.changed(card, card.path)
