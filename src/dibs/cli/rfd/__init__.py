"""`dibs rfd`."""

from importlib import import_module

import click

from dibs.cli.options import examples

# Each command's module, which is imported only when that command runs.
_SECTIONS = {
    "Documents": {
        "new": "documents",
        "list": "documents",
        "show": "documents",
        "retitle": "changes",
        "state": "changes",
        "delete": "changes",
        "tickets": "changes",
    },
    "Sites and serials": dict.fromkeys(
        ("init", "adopt", "sites", "serials", "resolve", "freeze", "unfreeze", "upgrade"), "sites"
    ),
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        commands = vars(import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(c for c in commands if isinstance(c, click.Command) and c.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0][:1].isdigit():
            return "show", self.get_command(ctx, "show"), args
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<9}", c.get_short_help_str(80)) for c in commands])


@click.group(cls=_Commands, epilog=examples('dibs rfd new "Queue the uploads"', "dibs rfd 1015"))
def rfd() -> None:
    """Write and number RFDs and ADRs.

    With a register, numbers are serials of a site. Without one, dibs works on the numbered files
    that adr-tools, MADR and jp keep.
    """
