"""The options that give a card its text and fields."""

import os
import sys

import click

from dibs.cli.options import combined, list_option, pairs_option, start_folder
from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.text import decode

body_options = combined(
    click.option("--body", metavar="TEXT", help="The text, in Markdown."),
    click.option("--body-file", metavar="FILE", help="Read the text from a file; - is stdin."),
    click.option("--author", metavar="NAME", help="Who wrote it; by default, you."),
)
field_options = combined(
    click.option("--kind", metavar="KIND", help="bug, feature or chore."),
    click.option("--status", metavar="STATUS", help="The column."),
    list_option("--tag", "tags", metavar="TAG", help="Add a tag."),
    click.option(
        "--blocked-by",
        multiple=True,
        callback=lambda _, __, values: values or None,
        metavar="ID|TEXT",
        help="What must be done first.",
    ),
    click.option("--implements", metavar="RFD", help="The RFD that this carries out."),
    click.option("--priority", metavar="LEVEL", help="low, medium, high or urgent."),
    click.option("--due", metavar="DAY", help="The day that it is due, as YYYY-MM-DD."),
    pairs_option("--set", "fields", help="Set any other field."),
)


def read_body(body: str | None, body_file: str | None) -> str | None:
    if body_file is None:
        return body
    if body is not None:
        raise click.UsageError("give the text once: with --body or with --body-file")
    name = "standard input" if body_file == "-" else body_file
    try:
        if body_file == "-":
            data = sys.stdin.buffer.read(files.MAX_FILE_SIZE + 1)
        else:
            # A plain read, since `--body-file <(command)` names a pipe.
            with open(os.path.join(start_folder(), body_file), "rb") as file:
                data = file.read(files.MAX_FILE_SIZE + 1)
    except OSError as error:
        raise FileError(name, f"can't be read: {error.strerror}", "check the path") from None
    return decode(files.check_size(data, name), name)
