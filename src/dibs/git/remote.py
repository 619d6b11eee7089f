"""Compare-and-swap on the refs of a remote, which is the one place that all clones share."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from dibs.core.errors import GitError
from dibs.git.command import Git

_NAMELESS = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "dibs"), ("EMAIL", "dibs@localhost"))
}


class Swap(NamedTuple):
    """The commit that a ref must have now, and the one that it gets. "" is no ref."""

    old: str
    new: str


class Swapped(NamedTuple):
    done: frozenset[str]
    #: The refs that didn't have their `old` commit.
    outdated: frozenset[str]
    said: bytes


def shared_remote(git: Git) -> str | None:
    """origin, or else the only remote."""
    remotes = git.text("remote").split()
    return "origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else None


def swap_refs(git: Git, remote: str, swaps: Mapping[str, Swap], timeout: float) -> Swapped:
    """Try each swap, all in one trip. This uses the network, so never call it under the lock."""
    done = git.attempt(
        *("push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"),
        *(f"--force-with-lease={ref}:{swap.old}" for ref, swap in swaps.items()),
        *("--", remote, *(f"{swap.new}:{ref}" for ref, swap in swaps.items())),
        timeout=timeout,
    )
    rows = [row.split("\t") for row in os.fsdecode(done.stdout).splitlines() if row[1:2] == "\t"]
    refused = {row[1].rpartition(":")[2]: row[-1] for row in rows if row[0] == "!"}
    answered = {row[1].rpartition(":")[2] for row in rows}
    return Swapped(
        frozenset(answered - refused.keys()),
        frozenset(ref for ref, reason in refused.items() if "(stale info)" in reason),
        done.stderr + done.stdout,
    )


def unique_commit(git: Git, message: str) -> str:
    """A commit with no files and no parent, which only carries `message`."""
    # git reports success when two clones push the same object, so each swap needs its own.
    text = f"{message}\n\nNonce: {os.urandom(16).hex()}\n".encode()
    args = ("commit-tree", "--no-gpg-sign", git.text("mktree"))
    try:
        return git.text(*args, stdin=text)
    except GitError:  # git may not know who the user is
        return git.text(*args, stdin=text, env=_NAMELESS)
