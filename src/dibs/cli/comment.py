"""`dibs comment`."""

import click

from dibs import Workspace
from dibs.cli.content import body_options, read_body
from dibs.cli.options import board_options, examples, id_argument
from dibs.cli.output import Output


def _number(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    digits = (value or "").removeprefix("#")
    if value is not None and not (digits.isdecimal() and len(digits) < 10):
        raise click.BadParameter(f"{value!r} is not a comment's number")
    return None if value is None else int(digits)


@click.command(
    epilog=examples(
        'dibs comment T-02wt0kx "Only with no rows at all" --re 1',
        "dibs comment T-02wt0kx --redact 2 --reason spam",
    )
)
@id_argument
@click.argument("text", required=False)
@body_options
@click.option("--re", metavar="N", callback=_number, help="Answer comment N.")
@click.option("--redact", metavar="N", callback=_number, help="Replace comment N with a marker.")
@click.option(
    "--reason",
    type=click.Choice(["deleted", "off-topic", "spam"]),
    help="Why it is redacted; by default, deleted.",
)
@board_options
def comment(
    workspace: Workspace,
    out: Output,
    id: str,
    text: str | None,
    body: str | None,
    body_file: str | None,
    author: str | None,
    re: int | None,
    redact: int | None,
    reason: str | None,
) -> None:
    """Add to a ticket's thread, or redact a comment."""
    if sum(given is not None for given in (text, body, body_file, redact)) != 1:
        raise click.UsageError("give one of TEXT, --body, --body-file and --redact")
    if text == "-":
        text, body_file = None, "-"
    if redact is not None and re is not None:
        raise click.UsageError("--re goes with a new comment, not with --redact")
    if redact is not None:
        out.changed(workspace.redact(id, redact, reason=reason or "deleted"), f"#{redact} redacted")
    elif reason:
        raise click.UsageError("--reason goes with --redact")
    else:
        card = workspace.comment(id, text or read_body(body, body_file) or "", re=re, author=author)
        out.changed(card, f"#{len(card.comments)} added")
