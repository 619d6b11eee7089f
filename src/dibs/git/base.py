"""The base: the branch that this one will be merged into."""

from collections.abc import Mapping
from typing import NamedTuple

from dibs.core.errors import InvalidInputError
from dibs.git.command import Git
from dibs.git.home import Home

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


class _Candidate(NamedTuple):
    #: The one that the ref stands for.
    branch: str
    commit: str


def find_base(home: Home, chosen: str | None) -> Base | None:
    """The base named `chosen`, or the default one; None outside git, or if there is no default."""
    git = home.require_git("a base") if chosen else home.git
    candidates = _candidate_refs(git) if home.in_git and not chosen else {}
    name = chosen or _default_among(home, candidates)
    if not name:
        return None
    # In full, or a tag with the default branch's name would stand in for it.
    ref = f"{'remotes' if '/' in name else 'heads'}/{name}"
    commit = candidates[ref].commit if ref in candidates else git.commit(chosen or f"refs/{ref}")
    if not commit:
        raise InvalidInputError(
            f"the base {name!r} is not a branch or commit in this clone",
            f"choose one of `git branch --all`, or fetch them all: git fetch {_EVERY_BRANCH}",
        )
    return _base(git, name, commit, current_heads(home))


def find_bases(home: Home, named: str | None, *, but_not: str | None = None) -> list[Base]:
    """A base is often both local and remote. This is the one that is further on, or else both.

    The remote one comes first, since it is the one that others can see.
    """
    base = find_base(home, named)
    if base is None:
        return []
    form = "--format=%(objectname) %(refname:lstrip=1)"
    twins = (f"heads/{base.name.removeprefix('origin/')}", f"remotes/origin/{base.name}")
    rows = home.git.text("for-each-ref", form, *(f"refs/{twin}" for twin in twins)).split("\n")
    for commit, _, ref in (row.partition(" ") for row in rows):
        if ref in twins and commit != base.commit:
            twin = _base(home.git, ref.partition("/")[2], commit, base.heads)
            pair = [
                b for b in ([base, twin] if ref == twins[0] else [twin, base]) if b.name != but_not
            ]
            tips = home.git.text("merge-base", "--independent", *(b.commit for b in pair)).split()
            return [each for each in pair if each.commit in tips]
    return [base]


def comparable_bases(home: Home, flag: str | None, setting: str | None) -> list[Base]:
    """What this branch's ids could clash with: exactly `flag`, or else as `find_bases` has it.

    Empty if a shallow clone has too little history to compare with.
    """
    exact = find_base(home, flag) if flag else None
    bases = [exact] if exact else find_bases(home, setting, but_not=home.branch())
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
    return home.heads()


def default_base_name(home: Home) -> str | None:
    """origin/HEAD, else main, else master, else what stands for them in this clone."""
    return _default_among(home, _candidate_refs(home.git))


def _default_among(home: Home, candidates: Mapping[str, _Candidate]) -> str | None:
    refs = {ref: each.branch for ref, each in candidates.items()}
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

    names = [
        *map(named, _USUAL_NAMES),
        *(refs.get(f"remotes/{remote}/HEAD") for remote in remotes),
        *map(named, ("trunk", "develop")),
    ]
    return next(filter(None, names), None)


def _candidate_refs(git: Git) -> dict[str, _Candidate]:
    """The refs that could be the default branch."""
    names = (*_USUAL_NAMES, "trunk", "develop", "HEAD")
    patterns = (f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in names)
    form = "--format=%(refname:lstrip=1) %(symref:lstrip=2) %(objectname)"
    rows = (row.split(" ") for row in git.text("for-each-ref", form, *patterns).split("\n") if row)
    return {ref: _Candidate(to or ref.partition("/")[2], commit) for ref, to, commit in rows}
