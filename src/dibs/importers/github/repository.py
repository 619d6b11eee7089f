"""Which repository to import from."""

import os
import re

from dibs.core.errors import InvalidInputError
from dibs.git.home import Home

_HINT = "name the repository: --repo OWNER/NAME"


def choose_repository(home: Home, given: str | None) -> str:
    """`OWNER/NAME`. An address may hold a password, so no message repeats one."""
    address = given or (home.git.config("remote.origin.url") if home.in_git else "")
    if not address:
        raise InvalidInputError("there is no remote named origin to import from", _HINT)
    host, name = split_address(address)
    what = "--repo" if given else "the remote origin"
    if not name or not (host or given):
        raise InvalidInputError(f"{what} is not a GitHub repository", _HINT)
    if host and not is_public_github(host) and not os.environ.get("GITHUB_API_URL"):
        raise InvalidInputError(
            f"{what} is on {host}, not on github.com",
            f"{_HINT}; or, for GitHub Enterprise, set GITHUB_API_URL=https://{host}/api/v3",
        )
    return name


def split_address(address: str) -> tuple[str, str | None]:
    """The host, if there is one, and the `OWNER/NAME` of a URL, an SSH address or a bare name."""
    if "://" in address:
        host, _, path = address.partition("://")[2].partition("/")
    else:
        host, _, path = address.rpartition(":")
    host = host.rpartition("@")[2].partition(":")[0].lower()
    name = (path.strip("/") if host else path.rstrip("/")).removesuffix(".git")
    valid = re.fullmatch(r"(?a)[\w-]++/[\w.-]++", name) and not name.endswith(("/.", "/.."))
    return host, name if valid else None


def is_public_github(host: str) -> bool:
    """People with two accounts give it SSH aliases, such as `work` or `github.com-work`."""
    return "." not in host or bool(re.fullmatch(r"(?:www\.|ssh\.)?github\.com(?:[-_][^.]*)?", host))
