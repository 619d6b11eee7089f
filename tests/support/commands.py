"""The command line, as click has it."""

import click

from dibs.cli.main import dibs


def all_commands(group=dibs, prefix=""):
    """Every command that a user can see, by its full name, such as `rfd new`."""
    found = {}
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            found |= all_commands(command, f"{prefix}{name} ")
        elif not command.hidden:
            found[prefix + name] = command
    return found
