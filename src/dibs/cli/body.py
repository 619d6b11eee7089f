"""The options that give a card, a comment or an RFD its text."""

import os
import sys

import click

from dibs.cli.options import combined, start_folder
from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.text import decode

body_options = combined(
    click.option("--body", metavar="TEXT", help="The text, in Markdown."),
    click.option("--body-file", metavar="FILE", help="Read the text from a file; - is stdin."),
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
