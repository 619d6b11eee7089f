"""`--fetch`: the one way in which reading the lines of work uses the network."""

import os

from dibs.core.errors import GitError
from dibs.core.problems import Problem
from dibs.git.home import Home

_TIMEOUT_SECONDS = 60
_ONLY_BRANCHES = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")


def fetch_lines(home: Home) -> list[Problem]:
    """Fetch every remote's branches. A failure only warns, since what is here can be shown."""
    git = home.require_git("--fetch")
    try:
        done = git.attempt("fetch", "--all", "--quiet", *_ONLY_BRANCHES, timeout=_TIMEOUT_SECONDS)
    except GitError as error:
        said = error.message
    else:
        if not done.returncode:
            return []
        said = os.fsdecode(done.stderr).strip().partition("\n")[0]
    message = f"the fetch failed, so other clones' work may be out of date: {said}"
    return [Problem("fetch-failed", "warning", "", None, message, "see why: git fetch --all")]
