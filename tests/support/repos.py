"""Folders and git repositories that tests drive as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

DIBS = str(Path(sys.executable).with_name("dibs"))


class Folder:
    """A folder in which the installed `dibs` command runs."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def __fspath__(self):
        return str(self.path)

    def run(self, *command, code=0, input="", env=None, timeout=120):
        """Run a program, and check its exit code unless `code` is None."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **(env or {})},
            timeout=timeout,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def dibs(self, *args, **options):
        return self.run(DIBS, *args, **options)

    def json(self, *args, **options):
        return json.loads(self.dibs(*args, "--json", **options).stdout)

    def refused(self, *args, code=1, **options):
        """What dibs says when it refuses; checks that it gives a hint and changes nothing."""
        before = self.snapshot()
        message = self.dibs(*args, code=code, **options).stderr
        assert self.snapshot() == before
        assert code == 2 or "hint: " in message, message
        return message

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def snapshot(self):
        """Every file's bytes, outside `.git`."""
        return {
            file.relative_to(self.path).as_posix(): file.read_bytes()
            for file in self.path.rglob("*")
            if file.is_file() and ".git" not in file.relative_to(self.path).parts
        }


class Repo(Folder):
    @classmethod
    def init(cls, path, branch="main"):
        """A repository with one empty commit."""
        repo = cls(path)
        repo.git("init", "--quiet", "--initial-branch", branch)
        repo.commit("Start")
        return repo

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def commit(self, message="Work", **options):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, **options)

    def worktree(self, branch):
        path = self.path.with_name(f"{self.path.name}-{branch}")
        self.git("worktree", "add", "--quiet", "-b", branch, path)
        return Repo(path)

    def clone(self, name, *flags):
        path = self.path.with_name(name)
        self.git("clone", "--quiet", *flags, self.path.as_uri(), path)
        return Repo(path)
