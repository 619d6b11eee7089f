"""The base: the branch that this one will be merged into."""

import os
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import InvalidInputError
from dibs.core.git import Git
from dibs.core.home import Home

_USUAL_NAMES = ("main", "master")
_EVERY_BRANCH = "origin '+refs/heads/*:refs/remotes/origin/*'"
TOO_SHALLOW = "this clone is too shallow to compare with its base, so clashes were not looked for"
DEEPEN = f"fetch the history: git fetch --unshallow {_EVERY_BRANCH}"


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
    # In full, or a tag with the default branch's name would stand in for it.
    commit = git.commit(chosen or f"refs/{'remotes' if '/' in name else 'heads'}/{name}")
    if not commit:
        raise InvalidInputError(
            f"the base {name!r} is not a branch or commit in this clone",
            f"choose one of `git branch --all`, or fetch them all: git fetch {_EVERY_BRANCH}",
        )
    return _base(git, name, commit, current_heads(home))


def find_base_and_twin(home: Home, chosen: str | None) -> list[Base]:
    """The base and, if it differs, the same branch on the other side: `main`, `origin/main`."""
    base = find_base(home, chosen)
    if base is None:
        return []
    branch = base.name.partition("/")[2] or base.name
    form = "--format=%(objectname) %(refname:lstrip=2)"
    refs = (f"refs/heads/{branch}", f"refs/remotes/origin/{base.name}")
    rows = (row.split(" ") for row in home.git.text("for-each-ref", form, *refs).split("\n") if row)
    twins = [(name, commit) for commit, name in rows if name in (branch, f"origin/{base.name}")]
    return [base, *(_base(home.git, *twin, base.heads) for twin in twins if twin[1] != base.commit)]


def comparable_bases(home: Home, chosen: str | None) -> list[Base]:
    """The chosen base, or else the local or the remote default, whichever is further on, or both.

    Empty if a shallow clone has too little history to compare with.
    """
    bases = (
        [b for b in [find_base(home, chosen)] if b] if chosen else find_base_and_twin(home, None)
    )
    if bases[1:]:
        others = [base for base in bases if base.name != home.branch()]
        tips = home.git.text("merge-base", "--independent", *(b.commit for b in others)).split()
        # Between two that have parted ways, the one that others can see has the last word.
        bases = sorted((b for b in others if b.commit in tips), key=lambda b: "/" not in b.name)
    cut_off = not all(base.merge_bases for base in bases) and home.git.is_shallow()
    return [] if cut_off else bases


def why_not_compared(home: Home) -> str:
    """What to tell a user when there are no `comparable_bases`."""
    if home.git.is_shallow():
        return f"{TOO_SHALLOW}; {DEEPEN}"
    return "no base branch was found to compare with; name one with --base REF"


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
