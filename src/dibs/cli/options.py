"""Options that several commands share, and the decorators that hand a command its workspace."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

import dibs
from dibs.cli.output import Output
from dibs.core.text import split_commas

Function = Callable[..., None]
Decorator = Callable[[Function], Function]


def examples(*lines: str) -> str:
    """A help page's epilog. `\\b` keeps click from wrapping the lines."""
    title = "Examples:" if lines[1:] else "Example:"
    return "\n".join(["\b", title, *(f"  {line}" for line in lines)])


def combined(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def start_folder() -> str:
    """The folder that `-C` names, or the current one."""
    return click.get_current_context().find_root().params.get("folder") or "."


def complete_id(ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
    from dibs.cli.completion import card_ids

    return card_ids(ctx, param, incomplete)


def _commas(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
    return list(split_commas(",".join(values)))


def _pairs(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise click.BadParameter(f"{text!r} is not KEY=VALUE")
        pairs.setdefault(key.strip(), []).append(value)
    return pairs


def list_option(*names: str, metavar: str, help: str) -> Decorator:
    """An option that can be repeated, or given several values between commas."""
    return click.option(*names, multiple=True, callback=_commas, metavar=metavar, help=help)


def pairs_option(*names: str, help: str) -> Decorator:
    """An option that gives each key's values, in the order that they were typed."""
    return click.option(*names, multiple=True, callback=_pairs, metavar="KEY=VALUE", help=help)


id_argument = click.argument("id", shell_complete=complete_id)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_option = click.option("--base", metavar="REF", help="The branch that this one merges into.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan, and change nothing.")
force_option = click.option("--force", is_flag=True, help="Take over another worktree's claim.")

#: What `dibs.open` takes, under the names that it has there.
PLACE_OPTIONS = ("tickets_dir", "vault", "project", "exclude", "require")
place_options = combined(
    click.option("--dir", "tickets_dir", metavar="DIR", help="Use another ticket folder."),
    click.option("--vault", metavar="DIR", help="Use a folder of notes instead of the tickets."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these notes out."),
    click.option("--require", metavar="KEY", help="Admit only notes that have this key."),
)
_project_option = click.option("-p", "--project", metavar="NAME", help="Use one project.")

field_filters = combined(
    list_option("--status", metavar="STATUS", help="Only cards in one of these columns."),
    list_option("--kind", metavar="KIND", help="Only cards of one of these kinds."),
    list_option("--tag", "tags", metavar="TAG", help="Only cards with all these tags."),
    pairs_option("--where", help="Only cards with this value; KEY= means without the key."),
    list_option("--priority", metavar="LEVEL", help="Only cards with one of these priorities."),
    click.option("--due-before", metavar="DAY", help="Only cards due on this day or earlier."),
    click.option("--due-after", metavar="DAY", help="Only cards due on this day or later."),
    list_option("--sort", metavar="KEY", help="Order by these keys; -KEY reverses."),
)
filter_options = combined(
    field_filters,
    click.option("--open", is_flag=True, help="Leave out closed cards."),
    click.option("--ready", is_flag=True, help="Only cards that `dibs next` could choose."),
    click.option("--limit", type=click.IntRange(min=0), metavar="N", help="At most N cards."),
    base_option,
)


def _with_workspace(function: Function) -> Function:
    @wraps(function)
    def command(*, as_json: bool, **options: Any) -> None:
        places = {name: options.pop(name) for name in PLACE_OPTIONS if name in options}
        function(dibs.open(start_folder(), **places), Output(as_json), **options)

    return command


# Each goes directly above its function, which gets `workspace` and `out` before its own options.
#: For commands on cards.
board_options = combined(place_options, _project_option, json_option, _with_workspace)
#: For commands over every board.
workspace_options = combined(place_options, json_option, _with_workspace)
#: For commands that need no board.
plain_options = combined(json_option, _with_workspace)
