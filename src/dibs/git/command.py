"""The only code that starts git."""

import os
import posixpath
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dibs.core import files
from dibs.core.errors import GitError
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath
from dibs.git import settings

if TYPE_CHECKING:
    import tempfile
else:
    # Slow to load, and few commands need it.
    tempfile = Later("tempfile")

_FATAL = 128


class Git:
    """git, run at the top of one worktree."""

    def __init__(self, root: DiskPath, common_dir: DiskPath = "") -> None:
        self.root = root
        self._common_dir = common_dir

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        stdout: int = subprocess.PIPE,
    ) -> "subprocess.CompletedProcess[bytes]":
        """Run git, and leave its exit code to the caller."""
        try:
            return subprocess.run(
                ["git", *settings.options_for(args), *args],
                cwd=self.root,
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                env={**settings.environment(), **(env or {})},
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

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        ok: Sequence[int] = (0,),
        env: Mapping[str, str] | None = None,
    ) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        self._require_success(args[0], done, ok)
        return done.stdout

    def text(
        self,
        *args: str,
        stdin: bytes = b"",
        ok: Sequence[int] = (0,),
        env: Mapping[str, str] | None = None,
    ) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok, env=env)).rstrip("\n")

    def fields(
        self,
        *args: str,
        stdin: bytes = b"",
        ok: Sequence[int] = (0,),
        env: Mapping[str, str] | None = None,
    ) -> list[str]:
        """The output of a command that was given `-z`."""
        output = os.fsdecode(self.run(*args, stdin=stdin, ok=ok, env=env))
        return output.removesuffix("\0").split("\0") if output else []

    def _require_success(
        self, command: str, done: "subprocess.CompletedProcess[bytes]", ok: Sequence[int]
    ) -> None:
        if done.returncode in ok and done.returncode != _FATAL:
            return
        said = os.fsdecode(done.stderr)
        if done.returncode not in ok and command in ("config", "grep"):
            # In a repository that git distrusts, these two only say that there is none.
            said = os.fsdecode(self.attempt("rev-parse", "--git-dir").stderr) or said
        # These two are raised even if the caller expects a failure, which it would misread.
        if remedy := re.search(r"git config --global --add safe\.directory .*", said):
            raise GitError(
                f"git won't use {self.root}, which belongs to another user",
                f"if you trust it: {remedy[0]}",
                said.splitlines()[:1],
            )
        if "promisor" in said.lower():
            raise GitError(
                "this is a partial clone, and its remote can't be reached for the files it lacks",
                "try again once this works: git fetch",
                dict.fromkeys(filter(None, said.splitlines())),
            )
        if done.returncode not in ok:
            raise GitError(
                f"git {command} failed in {self.root}",
                "mend what git reports, then try again: git status",
                said.splitlines(),
            )

    def is_partial(self) -> bool:
        """Whether git fetches the contents of files only when they are asked for."""
        packs = os.path.join(self._common_dir, "objects", "pack")
        return bool(self._common_dir) and any(
            name.endswith(".promisor") for name in files.names_in(packs)
        )

    def prefetch(self, names: Iterable[str]) -> None:
        """In a partial clone, get the missing blobs (ids, or `REF:PATH`) in one fetch.

        Left to itself, git would fetch each one as it came to it.
        """
        if self.is_partial() and (blobs := self._blob_ids(names)):
            # Only packing asks for all that it lacks at once. The pack itself is not wanted.
            args = ("pack-objects", "--stdout", "--quiet", "--window=0")
            request = "".join(f"{blob}\n" for blob in blobs).encode()
            done = self.attempt(*args, stdin=request, stdout=subprocess.DEVNULL)
            # A name that is no object is for whoever reads it to find.
            self._require_success(args[0], done, ok=(0, _FATAL))

    def _blob_ids(self, names: Iterable[str]) -> set[str]:
        blobs: set[str] = set()
        paths_at: dict[str, list[TreePath]] = {}
        for name in names:
            ref, _, path = name.partition(":")
            if ref and path:
                paths_at.setdefault(ref, []).append(path)
            elif re.fullmatch(r"[0-9a-f]{40,}", name) and name.strip("0"):
                blobs.add(name)
        for ref, paths in paths_at.items():
            tree = self.tree(ref, posixpath.commonpath(paths), ok=(0, _FATAL))
            blobs.update(tree[path] for path in paths if path in tree)
        return blobs

    def config(self, key: str) -> str:
        return self.text("config", "--get", key, ok=(0, 1))

    def commit(self, ref: str) -> str | None:
        """The commit that `ref` names, if it names one."""
        args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.text(*args, ok=(0, 1, _FATAL)) or None

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def branches(self) -> dict[str, str]:
        """The commit of every local and remote-tracking branch, by short name."""
        form = "--format=%(objectname) %(refname:lstrip=2) %(symref)"
        rows = self.text("for-each-ref", form, "refs/heads", "refs/remotes").split("\n")
        parts = (row.split(" ") for row in rows if row)
        return {name: commit for commit, name, symbolic in parts if not symbolic}

    def tree(
        self, ref: str, folder: TreePath = "", ok: Sequence[int] = (0,)
    ) -> dict[TreePath, str]:
        """The blob of every file below `folder` at `ref`, by path from the repository's top."""
        rows = self.fields("ls-tree", "-r", "-z", ref, "--", pathspec(folder), ok=ok)
        entries = (row.partition("\t") for row in rows)
        return {path: meta[12:] for meta, _, path in entries if meta[7:11] == "blob"}

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The bytes of many objects (ids, or `REF:PATH`) from one process, less those missing."""
        wanted = list(dict.fromkeys(name for name in names if "\n" not in name))
        if not wanted:
            return {}
        self.prefetch(wanted)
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

    def blame(self, path: TreePath, data: bytes) -> dict[int, str]:
        """The commit that wrote each line of a file holding `data`, less uncommitted lines."""
        if self.is_partial():
            log = ("log", "--format=", "--raw", "--no-abbrev", "--no-renames", "-m", "--")
            self.prefetch(self.text(*log, pathspec(path), ok=(0, _FATAL)).split())
        # The user's list of revisions to ignore would hide who wrote what.
        args = ("blame", "--incremental", "--no-ignore-revs-file", "--no-textconv", "--contents")
        output = self.text(*args, "-", "--", path, stdin=data, ok=(0, _FATAL))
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
def _as_files(*texts: str) -> Iterator[list[DiskPath]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, str(n)) for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            files.write_unsynced(path, text.encode(errors="surrogateescape"))
        yield paths


def pathspec(path: TreePath) -> str:
    """A path for git to take as it is, even if it holds `*` or starts with `:`."""
    return f":(literal){path}" if path not in ("", ".") else "."


def pattern_starting(prefix: TreePath) -> str:
    """A pathspec for every path that starts with `prefix` in any case, as ids are read."""
    return ":(top,icase)" + glob_escape(prefix) + "*"


def glob_escape(text: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", text)
