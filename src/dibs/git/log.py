"""Which files commits changed, read from git's raw diffs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dibs.core.later import Later
from dibs.git.command import Git

if TYPE_CHECKING:
    from concurrent import futures
else:
    futures = Later("concurrent.futures")

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff")
_COMMIT = "\x01"
_FORM = f"--format={_COMMIT}%H%x00%P%x00%at%x00%an%x00%s"


class Change(NamedTuple):
    path: str
    #: The blobs before and after; empty where there is no file.
    old: str
    new: str
    #: Differs from `path` only where renames were asked for, with `-M`.
    old_path: str
    similarity: int


class Commit(NamedTuple):
    id: str
    parents: list[str]
    #: The author's, in seconds since 1970.
    time: int
    author: str
    subject: str
    changes: list[Change]


def diff_changes(git: Git, old: str, new: str, paths: Sequence[str], *flags: str) -> list[Change]:
    fields = iter(git.fields("diff-tree", "-r", *_RAW, *flags, old, new, "--", *paths))
    return [_change(field, fields) for field in fields]


def working_changes(git: Git, old: str, paths: Sequence[str], *flags: str) -> list[Change]:
    """From a commit to the tracked files on disk. `new` is empty for those not yet staged.

    `git diff` would refresh the index, and so take its lock from the user.
    """
    fields = iter(git.fields("diff-index", *_RAW, *flags, old, "--", *paths))
    return [_change(field, fields) for field in fields]


def log_changes(
    git: Git, revisions: Iterable[str], paths: Sequence[str], *flags: str
) -> list[Commit]:
    """The commits that touch `paths`, newest first, from one process however many `revisions`.

    A merge has changes only with `-m`, which lists it once for each parent, or with `-c`.
    """
    args = ("log", _FORM, *_RAW, "--root", "--no-renames", "--full-history", *flags, "--stdin")
    return _commits(iter(git.fields(*args, "--", *paths, stdin="\n".join(revisions).encode())))


def commits_named(git: Git, commits: Iterable[str], paths: Sequence[str]) -> list[Commit]:
    """Exactly these commits, in one batch. A merge has what it took from no parent."""
    return _diffs(git, commits, paths, "-c", "--root")


def changes_since(
    git: Git, starts: Mapping[str, str], paths: Sequence[str]
) -> dict[str, list[Change]]:
    """How each commit differs from the one that `starts` gives for it, in one batch."""
    spans = (f"{commit} {start}" for commit, start in starts.items())
    return {commit.id: commit.changes for commit in _diffs(git, spans, paths)}


def _diffs(git: Git, rows: Iterable[str], paths: Sequence[str], *flags: str) -> list[Commit]:
    args = ("diff-tree", "--stdin", "-r", "--always", "--no-renames", _FORM, *_RAW, *flags)

    def ask(part: Sequence[str]) -> list[Commit]:
        request = "".join(f"{row}\n" for row in part).encode()
        return _commits(iter(git.fields(*args, "--", *paths, stdin=request)))

    # Each takes a millisecond in a folder of 10,000 files, so two processes share the work.
    if not (wanted := list(rows)):
        return []
    with futures.ThreadPoolExecutor(1) as thread:
        older = thread.submit(ask, wanted[len(wanted) // 2 :])
        return ask(wanted[: len(wanted) // 2]) + older.result()


def _commits(fields: Iterator[str]) -> list[Commit]:
    commits: list[Commit] = []
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith(_COMMIT):
            parents, time, author, subject = (next(fields, "") for _ in range(4))
            commits.append(Commit(field[1:], parents.split(), int(time or 0), author, subject, []))
        elif field:
            commits[-1].changes.append(_change(field, fields))
    return commits


def _change(meta: str, fields: Iterator[str]) -> Change:
    *_, old, new, status = meta.split(" ")
    old_path = path = next(fields)
    renamed = status[0] in "RC" and not meta.startswith("::")
    if renamed:
        path = next(fields)
    old, new = (blob if blob.strip("0") else "" for blob in (old, new))
    return Change(path, old, new, old_path, int(status[1:]) if renamed else 0)
