"""`dibs show`, which an id alone runs too."""

from typing import TYPE_CHECKING, Any

import click

import dibs
from dibs import FullCard, NotFoundError, Workspace
from dibs.cli.filters import lines_options
from dibs.cli.options import base_option, board_options, examples, id_argument
from dibs.cli.output import Output, paint
from dibs.cli.plain import card_page, safe_line
from dibs.core.errors import did_you_mean
from dibs.core.later import Later
from dibs.model.card import standing

if TYPE_CHECKING:
    from dibs.cli.terminal import page as terminal
else:
    terminal = Later("dibs.cli.terminal.page")


@click.command(epilog=examples("dibs show T-02wt0kx --history", "dibs 02wt0kx"))
@id_argument
@click.option("--history", is_flag=True, help="Add its commits, and when it was closed.")
@click.option(
    "--related/--no-related",
    default=None,
    help="Add its children, and what it blocks. On a terminal, this is the default.",
)
@lines_options
@base_option
@board_options
def show(
    workspace: Workspace, out: Output, id: str, history: bool, related: bool | None, **lines: Any
) -> None:
    """Show a card with its thread."""
    if id[:2].lower() == "t-" and id[9:10] == "#":  # a comment's citation, pasted as it is
        id = id[:9]
    try:
        card = workspace.show(id, **lines)
    except NotFoundError:
        _refuse_mistyped_command(id)
        raise
    past = workspace.history(id) if history and card.is_here else None
    is_wanted = out.is_terminal if related is None else related
    reach = {"all_branches": bool(card.on_lines), "base": lines["base"]}
    around = workspace.related(card, **reach) if is_wanted else None
    if out.as_json:
        more = (around.to_json() if around else {}) | (past.to_json() if past else {})
        out.json(card.to_json() | more)
    else:
        print_card(out, card)
        _print_relatives(out, card, around)
        out.lines(_history_lines(past) if past else ())
    out.problems(card.warnings)


def print_card(out: Output, card: FullCard) -> None:
    if out.is_terminal:
        terminal.print_page(card)
    else:
        out.write(card_page(card))


def _print_relatives(out: Output, card: FullCard, around: "dibs.Related | None") -> None:
    sections = {"Blockers": card.blockers}
    if around:
        done, total = around.progress
        sections = {
            "Part of": (around.parent,) if around.parent else (),
            **sections,
            f"Children ({done} of {total} closed)": around.children,
            "Blocks": around.blocks,
        }
    for heading, relatives in sections.items():
        if relatives:
            width = max(len(standing(each)) for each in relatives)
            rows = (
                f"  {paint(safe_line(each.id), 'cyan')}  "
                + safe_line(f"{standing(each):{width}}  {each.title}")
                for each in relatives
            )
            out.write("\n".join(["", paint(f"{heading}:", "dim"), *rows]))


def _refuse_mistyped_command(word: str) -> None:
    context = click.get_current_context()
    commands = context.meta.get("commands")
    if commands is None or word[:2].lower() == "t-":
        return
    nearest = did_you_mean(word, commands)
    if nearest or not any(map(str.isdigit, word)):
        suggestion = f" Did you mean {nearest!r}?" if nearest else ""
        raise click.UsageError(
            f"No command or card is called {word!r}.{suggestion}", context.parent
        )


def _history_lines(past: "dibs.History") -> list[str]:
    commits = [f"  {c.commit[:9]}  {c.date}  {c.author}  {c.subject}" for c in past.commits]
    closed = [f"Closed: {past.closed}"] if past.closed else []
    return ["", *closed, "History:", *(commits or ["  not committed yet"])]
