"""The base: the branch that this one will be merged into."""

import os
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import InvalidInputError
from dibs.core.git import Git
from dibs.core.home import Home

_USUAL_NAMES = ("main", "master")


class Base(NamedTuple):
    name: str
    commit: str
    #: This side's commits: HEAD, and MERGE_HEAD in the middle of a merge.
    heads: tuple[str, ...]
    #: Empty if the two share no history, or a shallow clone has cut it off.
    merge_bases: tuple[str, ...]


def find_base(home: Home, chosen: str | None) -> Base | None:
    """The base named `chosen`, or the default one; None outside git, or if there is no default."""
    git = home.require_git("a base") if chosen else home.git
    name = chosen or (default_base_name(home) if home.in_git else None)
    if not name:
        return None
    commit = git.commit(name)
    if not commit:
        raise InvalidInputError(
            f"the base {name!r} is not a branch or commit in this clone",
            "fetch it (git fetch), or choose one of these: git branch --all",
        )
    return _base(git, name, commit, current_heads(home))


def find_base_and_twin(home: Home, chosen: str | None) -> list[Base]:
    """The base and, where they differ, the same branch on the other side: `main`, `origin/main`."""
    base = find_base(home, chosen)
    if base is None:
        return []
    branch = base.name.partition("/")[2] or base.name
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}", f"refs/remotes/*/{base.name}")
    rows = home.git.text("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", *patterns)
    twins = dict(row.split(" ") for row in rows.split("\n") if row)
    twins.pop(base.commit, None)
    return [base, *(_base(home.git, name, commit, base.heads) for commit, name in twins.items())]


def _base(git: Git, name: str, commit: str, heads: tuple[str, ...]) -> Base:
    if commit in heads:
        return Base(name, commit, heads, (commit,))
    shared = git.text("merge-base", "--all", commit, *heads, ok=(0, 1)) if heads else ""
    return Base(name, commit, heads, tuple(shared.split()))


def current_heads(home: Home) -> tuple[str, ...]:
    head = home.git.commit("HEAD")
    merging = files.read_state(os.path.join(home.git_dir, "MERGE_HEAD")).decode().split()
    return (head, *merging) if head else ()


def default_base_name(home: Home) -> str | None:
    """origin/HEAD, else main, else master, else what stands for them in this clone."""
    refs = _candidate_refs(home.git)
    if "remotes/origin/HEAD" in refs:
        return refs["remotes/origin/HEAD"]
    remotes = sorted({ref.split("/")[1] for ref in refs if ref.startswith("remotes/")})
    remotes.sort(key=lambda remote: remote != "origin")

    def named(name: str) -> str | None:
        remote = next((f"{r}/{name}" for r in remotes if f"remotes/{r}/{name}" in refs), None)
        # A branch can't clash with itself, so on the default branch its remote is the base.
        if f"heads/{name}" in refs and not (remote and home.branch() == name):
            return name
        return remote

    candidates = [
        *map(named, _USUAL_NAMES),
        *(refs.get(f"remotes/{remote}/HEAD") for remote in remotes),
        *map(named, ("trunk", "develop")),
    ]
    return next(filter(None, candidates), None)


def _candidate_refs(git: Git) -> dict[str, str]:
    """The refs that could be the default branch, each with the branch that it stands for."""
    names = (*_USUAL_NAMES, "trunk", "develop", "HEAD")
    patterns = (f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in names)
    form = "--format=%(refname:lstrip=1) %(symref:lstrip=2)"
    rows = (row.partition(" ") for row in git.text("for-each-ref", form, *patterns).split("\n"))
    return {ref: target or ref.partition("/")[2] for ref, _, target in rows if ref}
