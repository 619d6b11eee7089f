"""How many short tickets git still knows by their content, once they have been retitled."""

import random
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.team.edits import WORDS
from bench.team.shell import Shell
from bench.team.simulation import START

COUNT = 30


def paired_by_git(dibs, starts, comments):
    """Each has a four-word title and an eight-word description, and is changed on its own."""
    chance, paired = random.Random(0), 0

    def words(count):
        return " ".join(chance.choices(WORDS, k=count)).capitalize()

    with TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch).resolve(), dibs)
        repo = shell.root / "repo"
        shell.git(shell.root, "init", "-q", "repo")
        for n in range(COUNT):
            shell.set_clock(START + timedelta(hours=n))
            id = shell.dibs(repo, "add", words(4), "--body", f"{words(8)}.").out.split()[0]
            shell.git(repo, "add", "--all")
            shell.git(repo, "commit", "-qm", "Add")
            shell.dibs(repo, "edit", id, "--title", words(4))
            if starts:
                shell.dibs(repo, "start", id)
            if comments:
                shell.dibs(repo, "comment", id, f"{words(8)}.")
            shell.git(repo, "add", "--all")
            paired += shell.git(repo, "diff", "--cached", "--name-status", "-M").out.startswith("R")
    return paired


def report(dibs):
    print(f"Of {COUNT} short tickets, git pairs")
    for name, starts, comments in (
        ("retitled", False, False),
        ("retitled and started", True, False),
        ("retitled, started and commented on", True, True),
    ):
        print(f"  {paired_by_git(dibs, starts, comments):>6}  {name}")
