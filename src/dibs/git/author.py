"""Who is writing."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from dibs.core.errors import GitError
from dibs.core.later import Later
from dibs.core.text import typed_line
from dibs.git.home import Home

if TYPE_CHECKING:
    import getpass

    from dibs.git import command
else:
    getpass = Later("getpass")
    command = Later("dibs.git.command")


def git_user_name(home: Home) -> str:
    try:
        return command.Git(home.root if home.in_git else os.curdir).config("user.name")
    except GitError:
        return ""


def find_author(
    home: Home, chosen: str | None = None, ask_git: Callable[[Home], str] = git_user_name
) -> str:
    """The chosen name, else `DIBS_AUTHOR`, else git's user name, else the login name."""
    return (
        typed_line(chosen or "", "author")
        or typed_line(os.environ.get("DIBS_AUTHOR", ""), "author in DIBS_AUTHOR")
        or typed_line(ask_git(home), "user name in git's settings")
        or _login_name()
    )


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
