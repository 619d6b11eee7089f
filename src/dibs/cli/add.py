"""`dibs add`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from dibs import FullCard, Workspace
from dibs.cli.body import body_options, read_body
from dibs.cli.fields import Pairs, field_options, library_arguments, warn_of_dropped
from dibs.cli.options import board_options, examples
from dibs.cli.output import Output
from dibs.core.errors import InvalidInputError, shell_word
from dibs.core.later import Later
from dibs.model.fields import DUE, PLANNED, POSITION, PRIORITY, TAGS
from dibs.tickets.scheme import KINDS
from dibs.workspace.api import stores_of

if TYPE_CHECKING:
    import json
else:
    json = Later("json")


@click.command(
    epilog=examples(
        'dibs add bug "Export stalls on an empty sheet" --tag export',
        "dibs add --quick 'Pay rent #home p2 tomorrow !friday'",
        'git log -1 --format=%b | dibs add "Tidy the importer" --body-file -',
        "dibs add --batch plan.jsonl",
    )
)
@click.argument("words", nargs=-1, metavar="[KIND] TITLE")
@body_options
@field_options
@click.option("--quick", is_flag=True, help="Take #tags, p1 to p4, a day and !DUE from the title.")
@click.option("--id", metavar="ID", help="Choose a task's id.")
@click.option("--batch", metavar="FILE", help="File a card for each line of JSON; - is stdin.")
@board_options
def add(
    workspace: Workspace,
    out: Output,
    words: tuple[str, ...],
    body_file: str | None,
    pairs: Pairs,
    batch: str | None,
    **options: Any,
) -> None:
    """File a new card, and print its id."""
    if batch is not None:
        if words or pairs or body_file or any(v not in (None, False) for v in options.values()):
            raise click.UsageError("--batch takes all that it files from its lines")
        out.all_changed(workspace.add_all(_json_lines(read_body(None, batch) or "")))
        return
    if not words:
        raise click.UsageError('give a title: dibs add "Two words"')
    *first, title = [" ".join(words)] if options["quick"] else words
    kind = options["kind"]
    if first[1:] or (not first and not kind and title in KINDS):
        raise click.UsageError('give the title, in quotes: dibs add bug "Two words"')
    if first:
        _refuse_unquoted_title(workspace, words)
        if kind and first[0].lower() != kind.lower():
            raise click.UsageError(f"the kind is given twice: {first[0]} and {kind}")
        options["kind"] = first[0]
    options["body"] = read_body(options["body"], body_file)
    card = workspace.add(title, **library_arguments(options, pairs))
    out.changed(card, card.path)
    if first and first[0].lower() not in KINDS and POSITION.name in card.details:
        vault = stores_of(workspace)[0].vault
        where = vault.project(card.project).where if vault else ""
        whole = f"{shell_word(card.id)} {where} --title {shell_word(' '.join(words))} --unset kind"
        out.note(
            f"{first[0]!r} was taken as the kind", f"if it is part of the title: dibs edit {whole}"
        )
    if options["quick"] and not out.as_json:
        out.lines(_understood(card))
    warn_of_dropped(out, card, options, pairs)


def _json_lines(text: str) -> Iterator[Any]:
    """To the library, None is a blank line. It names any other that is no object, with the rest."""
    for line in text.split("\n"):
        try:
            yield (json.loads(line) or {}) if line.strip() else None
        except (ValueError, RecursionError):
            yield line


def _understood(card: FullCard) -> list[str]:
    fields = (TAGS, PRIORITY, PLANNED, DUE)
    rows = [("Title", card.title), *((f.label, ", ".join(card.values(f.name))) for f in fields)]
    return [f"  {label}: {text}" for label, text in rows if text]


def _refuse_unquoted_title(workspace: Workspace, words: tuple[str, ...]) -> None:
    stores, project = stores_of(workspace)
    kinds = stores.board_for_new(project).kinds
    if kinds and words[0].lower() not in kinds:
        quoted = shell_word(" ".join(words))
        hint = f"use one of {', '.join(kinds)}, or quote the title: dibs add {quoted}"
        raise InvalidInputError(f"{words[0]!r} is not a kind", hint)
