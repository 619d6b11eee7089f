"""One member of the team, in one worktree."""

import random

from bench.team.reading import read_worktree


class Step(random.Random):
    """The chances of one step. They depend on no other step, so a failure can be shrunk."""

    def __init__(self, seed, n):
        super().__init__(f"{seed} {n}")
        self.n = n

    def pick(self, named):
        """One of a dict's values: most often the same one, when others are added or taken away."""
        salt = self.random()
        name = min(named, key=lambda name: random.Random(f"{salt} {name}").random(), default=None)
        return named.get(name)

    def odds(self, share):
        return self.random() < share


class Person:
    def __init__(self, team, name):
        self.team, self.name, self.shell = team, name, team.shell
        self.folder = team.shell.root / name
        #: For each edit that can be undone: the path, its text before, and its text after.
        self.edits = []
        self.has_loose_edits = False

    def dibs(self, *args, ok=(0,)):
        return self.shell.dibs(self.folder, *args, ok=ok)

    def git(self, *args, ok=(0,)):
        return self.shell.git(self.folder, *args, ok=ok)

    def write(self, path, text):
        self.shell.write(self.folder, path, text)

    def ask_git(self, *args, ok=(0,)):
        return self.shell.ask_git(self.folder, *args, ok=ok).out

    def sha(self, name="HEAD"):
        return self.ask_git("rev-parse", name)

    def tree(self):
        return read_worktree(self.folder)

    def commit(self, subject="Work"):
        self.git("add", "--all")
        self.git("commit", "-qm", subject, ok=(0, 1))
        self.has_loose_edits = False

    def commit_loose_edits(self):
        if self.has_loose_edits:
            self.commit()
