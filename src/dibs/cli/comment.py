"""`dibs comment`."""

import click

from dibs import Workspace
from dibs.cli.body import body_options, read_body
from dibs.cli.fields import field_option
from dibs.cli.options import board_options, examples, id_argument
from dibs.cli.output import Output


def _number(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    digits = (value or "").removeprefix("#")
    if value is not None and not (digits.isdecimal() and len(digits) < 10):
        raise click.BadParameter(f"{value!r} is not a comment's number")
    return None if value is None else int(digits)


def _numbers(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[int]:
    return list(dict.fromkeys(_number(ctx, param, value) or 0 for value in values))


@click.command(
    epilog=examples(
        'dibs comment T-02wt0kx "Only with no rows at all" --re 1',
        "dibs comment T-02wt0kx --redact 2 --reason spam",
    )
)
@id_argument
@click.argument("text", required=False)
@body_options
@field_option("author")
@click.option("--re", metavar="N", callback=_number, help="Answer comment N.")
@click.option(
    "--redact",
    metavar="N",
    multiple=True,
    callback=_numbers,
    help="Replace comment N with a marker.",
)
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
    redact: list[int],
    reason: str | None,
) -> None:
    """Add to a ticket's thread, or redact a comment."""
    if sum(given is not None for given in (text, body, body_file, redact or None)) != 1:
        raise click.UsageError("give one of TEXT, --body, --body-file and --redact")
    if text == "-":
        text, body_file = None, "-"
    if redact and re is not None:
        raise click.UsageError("--re goes with a new comment, not with --redact")
    if redact:
        # Numbers that may name no comment go first, so that a refusal has changed nothing.
        for n in sorted(redact, key=lambda n: (n > 0, -n)):
            card = workspace.redact(id, n, reason=reason or "deleted")
        out.changed(card, f"{', '.join(f'#{n}' for n in redact)} redacted")
    elif reason:
        raise click.UsageError("--reason goes with --redact")
    else:
        card = workspace.comment(id, text or read_body(body, body_file) or "", re=re, author=author)
        out.changed(card, f"#{len(card.comments)} added")
