"""The only code that starts git."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from dibs.core import files
from dibs.core.errors import GitError

# A hook's environment names its own repository, which may not be the one that dibs was given.
_REPOSITORY_VARIABLES = {
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
}
# Settings of the user's that would change the output that dibs reads.
_PLAIN_OUTPUT = tuple(
    word
    for setting in (
        "color.ui=never",
        "log.diffMerges=separate",
        "log.follow=false",
        "log.showSignature=false",
    )
    for word in ("-c", setting)
)


class Git:
    """git, run at the top of one worktree."""

    def __init__(self, root: str) -> None:
        self.root = root

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> "subprocess.CompletedProcess[bytes]":
        """Run git, and leave its exit code to the caller."""
        inherited = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
        try:
            return subprocess.run(
                ["git", *_PLAIN_OUTPUT, *args],
                cwd=self.root,
                input=stdin,
                capture_output=True,
                env={**inherited, "GIT_OPTIONAL_LOCKS": "0", **(env or {})},
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise GitError(
                f"git {args[0]} gave no answer in {timeout} seconds", "try it again"
            ) from None
        except OSError as error:
            raise GitError(
                f"git can't be started: {error.strerror}", "install git 2.39 or later"
            ) from None

    def run(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode not in ok:
            raise GitError(
                f"git {args[0]} failed in {self.root}",
                "mend what git reports, then try again: git status",
                os.fsdecode(done.stderr).splitlines(),
            )
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).rstrip("\n")

    def fields(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        output = os.fsdecode(self.run(*args, stdin=stdin, ok=ok))
        return output.removesuffix("\0").split("\0") if output else []

    def config(self, key: str) -> str:
        return self.text("config", "--get", key, ok=(0, 1))

    def commit(self, ref: str) -> str | None:
        """The commit that `ref` names, if it names one."""
        args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.text(*args, ok=(0, 1, 128)) or None

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def branches(self) -> dict[str, str]:
        """The commit of every local and remote-tracking branch, by short name."""
        form = "--format=%(objectname) %(refname:lstrip=2) %(symref)"
        rows = self.text("for-each-ref", form, "refs/heads", "refs/remotes").split("\n")
        parts = (row.split(" ") for row in rows if row)
        return {name: commit for commit, name, symbolic in parts if not symbolic}

    def tree(self, ref: str, folder: str = "") -> dict[str, str]:
        """The blob of every file below `folder` at `ref`, by path from the repository's top."""
        rows = self.fields("ls-tree", "-r", "-z", ref, "--", pathspec(folder))
        entries = (row.partition("\t") for row in rows)
        return {path: meta[12:] for meta, _, path in entries if meta[7:11] == "blob"}

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The bytes of many objects (ids, or `REF:PATH`) from one process, less those missing."""
        wanted = list(dict.fromkeys(name for name in names if "\n" not in name))
        if not wanted:
            return {}
        request = os.fsencode("\n".join(wanted) + "\n")
        output = self.run("cat-file", "--batch", "--buffer", stdin=request)
        found, position = {}, 0
        for name in wanted:
            end = output.index(b"\n", position)
            size = output[position:end].rpartition(b" ")[2]
            position = end + 1
            if size.isdigit():
                found[name] = output[position : position + int(size)]
                position += int(size) + 1
        return found

    def files_holding(
        self,
        needles: Iterable[str],
        paths: Sequence[str] = (),
        *,
        untracked: bool = True,
        commit: str = "",
    ) -> list[str]:
        """The files of the working tree, or a commit, that hold any needle in any case.

        Binary ones too, since an attribute such as `-diff` makes git take text for binary.
        """
        patterns = os.fsencode("\n".join(needles))
        if not patterns:
            return []
        args = ["grep", "--text", "-l", "-z", "-i", "-F", "--no-recurse-submodules", "-f", "-"]
        if commit:
            found = self.fields(*args, commit, "--", *paths, stdin=patterns, ok=(0, 1))
            return [name.partition(":")[2] for name in found]
        found = self.fields(*args, "--", *paths, stdin=patterns, ok=(0, 1))
        if untracked:
            # This search alone would skip files that are tracked although they are ignored.
            found += self.fields(*args, "--untracked", "--", *paths, stdin=patterns, ok=(0, 1))
        return sorted(set(found))

    def blame(self, path: str, data: bytes) -> dict[int, str]:
        """The commit that wrote each line of a file holding `data`, less uncommitted lines."""
        # The empty list of revisions to ignore overrides the user's, which hides who wrote what.
        args = ("blame", "--incremental", "--ignore-revs-file=", "--contents", "-", "--", path)
        output = self.text(*args, stdin=data, ok=(0, 128))
        return {
            line: commit
            for commit, first, count in re.findall(r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)$", output)
            if commit.strip("0")
            for line in range(int(first), int(first) + int(count))
        }

    def changed_lines(self, old: str, new: str) -> tuple[set[int], set[int]]:
        """The numbers of the lines that went from `old`, and of those that came in `new`."""
        with _as_files(old, new) as paths:
            flags = (
                "--unified=0",
                "--inter-hunk-context=0",
                "--text",
                "--no-ext-diff",
                "--no-textconv",
                "--no-color",
            )
            output = self.text("diff", "--no-index", *flags, *paths, ok=(0, 1))
        hunks = re.findall(r"(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", output)
        went, came = (
            {int(hunk[at]) + n for hunk in hunks for n in range(int(hunk[at + 1] or 1))}
            for at in (0, 2)
        )
        return went, came

    def merge_text(
        self, base: str, ours: str, theirs: str, marker_size: int = 7
    ) -> tuple[str, bool]:
        """git's three-way merge of text, and whether it holds conflicts."""
        if base == ours or ours == theirs:
            return theirs, False
        if base == theirs:
            return ours, False
        with _as_files(ours, base, theirs) as paths:
            labels = ("-L", "ours", "-L", "base", "-L", "theirs")
            done = self.attempt("merge-file", "-p", f"--marker-size={marker_size}", *labels, *paths)
        if not 0 <= done.returncode <= 127:
            raise GitError(
                "git can't merge this text",
                "merge the file by hand",
                os.fsdecode(done.stderr).splitlines(),
            )
        return done.stdout.decode(errors="surrogateescape"), done.returncode > 0


@contextmanager
def _as_files(*texts: str) -> Iterator[list[str]]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        paths = [os.path.join(folder, str(n)) for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            files.write_unsynced(path, text.encode(errors="surrogateescape"))
        yield paths


def pathspec(path: str) -> str:
    """A path for git to take as it is, even if it holds `*` or starts with `:`."""
    return f":(literal){path}" if path not in ("", ".") else "."


def pattern_starting(prefix: str) -> str:
    """A pathspec for every path that starts with `prefix`."""
    return ":(top)" + glob_escape(prefix) + "*"


def glob_escape(text: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", text)
