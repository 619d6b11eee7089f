"""A group of commands, in sections, that imports each command only when it runs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    """`sections` has each heading of the help, with its commands' modules in `package`.

    A first word that names no command, and that `shows` accepts, is handed to `show`.
    """

    def __init__(
        self, *, package: str, sections: Mapping[str, Mapping[str, str]], **options: Any
    ) -> None:
        super().__init__(**options)
        self._sections = sections
        self._modules = {
            name: f"{package}.{module}"
            for section in sections.values()
            for name, module in section.items()
        }

    def shows(self, word: str) -> bool:
        return word[:1].isdigit()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        commands = vars(import_module(self._modules[cmd_name])).values()
        return next(c for c in commands if isinstance(c, click.Command) and c.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._modules and self.shows(args[0]):
            ctx.meta["commands"] = self.list_commands(ctx)
            return "show", self.get_command(ctx, "show"), args
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._modules))
        for title, names in self._sections.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [
                (f"{c.name:<{width}}", c.get_short_help_str(80)) for c in commands if not c.hidden
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


def repeated_options(
    command: click.Command, args: list[str], parent: click.Context | None = None
) -> Iterator[tuple[str, int]]:
    """Each option that takes one value and is given more, at any depth: click keeps the last."""
    # Click keeps the help option that it makes here, so the settings must be those of the real run.
    ctx = click.Context(command, parent, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            yield max(option.opts, key=len), times
    if isinstance(command, click.Group) and rest:
        _, subcommand, rest = command.resolve_command(ctx, rest)
        if subcommand:
            yield from repeated_options(subcommand, rest, ctx)
