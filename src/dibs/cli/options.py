"""Options that several commands share, and the decorators that hand a command its workspace."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

import dibs
from dibs.cli.output import Output
from dibs.cli.plain import safe_line
from dibs.core.later import Later
from dibs.core.text import split_commas
from dibs.workspace.api import stores_of

if TYPE_CHECKING:
    from click import shell_completion
else:
    shell_completion = Later("click.shell_completion")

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


def complete_id(ctx: click.Context, _: click.Parameter | None, typed: str) -> list[Any]:
    """The ids that start with what was typed. Only a shell that completes loads click's part."""
    places = {name: value for name in PLACE_OPTIONS if (value := ctx.params.get(name))}
    try:
        workspace = dibs.open(ctx.find_root().params.get("folder") or ".", **places)
        stores, project = stores_of(workspace)
        # Unlike `list`, this goes on while two cards share an id.
        cards = [card for board in stores.boards(project) for card in board.scan()]
    except dibs.DibsError:
        return []
    # A shell only adds to what was typed, so a bare start gets the bare id.
    prefix = "T-" if typed[:1].isdigit() else ""
    return [
        shell_completion.CompletionItem(card_id, help=safe_line(card.title))
        for card in cards
        if (card_id := card.id.removeprefix(prefix)).isprintable()
        and card_id.casefold().startswith(typed.casefold())
    ]


def _commas(_: click.Context, __: click.Parameter, values: Sequence[str]) -> tuple[str, ...]:
    return tuple(split_commas(",".join(values)))


def list_option(*names: str, metavar: str, help: str) -> Decorator:
    """An option that can be repeated, or given several values between commas."""
    return click.option(*names, multiple=True, callback=_commas, metavar=metavar, help=help)


def key_value_pairs(texts: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise click.BadParameter(f"{text!r} is not KEY=VALUE")
        pairs.append((key.strip(), value))
    return pairs


id_argument = click.argument("id", shell_complete=complete_id)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_option = click.option("--base", metavar="REF", help="The branch that this one merges into.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan, and change nothing.")
local_option = click.option("--local", is_flag=True, help="Leave the remote's claims out of it.")
force_option = click.option("--force", is_flag=True, help="Take over another's claim.")

#: What `dibs.open` takes, under the names that it has there.
PLACE_OPTIONS = ("tickets_dir", "vault", "project", "exclude", "require")
place_options = combined(
    click.option("--dir", "tickets_dir", metavar="DIR", help="Use another ticket folder."),
    click.option("--vault", metavar="DIR", help="Use a folder of notes instead of the tickets."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these notes out."),
    click.option("--require", metavar="KEY", help="Admit only notes that have this key, or #tag."),
)
_project_option = click.option("-p", "--project", metavar="NAME", help="Use one project.")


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
boardless_options = combined(json_option, _with_workspace)
