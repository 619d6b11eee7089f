"""A simulated team: 3 clones with 3 worktrees each, working at random with one frozen clock.

Each worktree has its own habit (merge, rebase or squash), and uses `check` and `refresh` as the
manual says. At the end, what landed is compared with what each writer meant.
"""

import os
import random
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import dibs
from bench import measure
from bench.generate import prose
from bench.team_git import EXPECTED_CONFLICTS, Worktree
from bench.team_intent import Intent
from dibs.tickets.edit import render

HABITS = ("merge", "rebase", "squash")
NOW = "2026-12-01T09:15:00Z"
FIRST_TICKET = "docs/ticket/1vsc400-the-first.md"
ACTIONS = {"add": 20, "comment": 30, "edit": 16, "move": 18, "retitle": 6, "note": 7, "delete": 3}


class Team:
    def __init__(self, root, seed):
        self.chance = random.Random(seed)
        self.intent = Intent()
        self.counts = Counter()
        self.origin = Path(root, "origin.git")
        self._found(Path(root, "founder"))
        self.worktrees = []
        for name in "abc":
            clone = Path(root, name)
            measure.git(root, "clone", "--quiet", self.origin, clone)
            dibs.open(clone).init()
            for habit in HABITS:
                self.worktrees.append(Worktree(clone, f"{name}-{habit}", habit, self))

    def _found(self, founder):
        # Every clone shares this ticket of the frozen bucket, so all draw the same next id.
        fields = {"Status": "Todo", "Kind": "Bug", "Authors": "Ada", "Date": NOW[:10]}
        (founder / FIRST_TICKET).parent.mkdir(parents=True)
        (founder / FIRST_TICKET).write_text(render("The first", fields.items(), "ticket-0"))
        measure.git(founder, "init", "--quiet")
        dibs.open(founder).init()
        measure.git(founder, "add", "--all")
        measure.git(founder, "commit", "--quiet", "--message", "Start")
        measure.git(founder, "clone", "--quiet", "--bare", ".", self.origin)

    def work(self, operations, between_syncs):
        for n in range(1, operations + 1):
            worktree = self.chance.choice(self.worktrees)
            [action] = self.chance.choices(list(ACTIONS), ACTIONS.values())
            getattr(self, action)(worktree, n)
            if self.chance.random() < 1 / between_syncs:
                worktree.sync(land=self.chance.random() < 0.75)
            elif self.chance.random() < 0.1:
                worktree.commit()
        for worktree in self.worktrees:
            worktree.sync(land=True)
        return self.intent.faults(self.worktrees[-1])

    def _pick(self, worktree):
        """A ticket, and most often a recent one, since that is where work meets."""
        names = sorted(os.listdir(worktree.path / "docs/ticket"))
        names = [name for name in names if name.endswith(".md")][
            -self.chance.choice((8, 40, 10**6)) :
        ]
        return worktree.dibs.show(self.chance.choice(names))

    def add(self, worktree, n):
        cited = self.intent.cite(n, self._pick(worktree))
        # git pairs the files of short tickets wrongly, and those of long ones well.
        length = self.chance.choice((0, 400, 400, 400))
        body = f"{self.intent.add(n)}\n\n{prose(self.chance, length)}\n\n{cited}"
        worktree.dibs.add(f"Job {n}", body=body, author=worktree.name)

    def comment(self, worktree, n):
        card = self._pick(worktree)
        target = self.chance.choice([None, *card.comments])
        text = f"{self.intent.say(n, card, target)} {self.intent.cite(n, self._pick(worktree))}"
        worktree.dibs.comment(card.id, text, re=target and target.n, author=worktree.name)

    def edit(self, worktree, n):
        card, other = self._pick(worktree), self._pick(worktree)
        change = self.chance.choice(
            [
                {"tags": f"tag{n % 5}"},
                {"untag": f"tag{n % 5}"},
                {"kind": self.chance.choice(("bug", "feature", "chore"))},
                {"fields": {"Assignee": worktree.name}},
                {"blocked_by": [*card.blocked_by, other.id]},
            ]
        )
        if "blocked_by" in change:
            if other.id == card.id or card.id in card.blocked_by:
                return
            self.intent.block(card, other)
        worktree.dibs.edit(card.id, **change)

    def move(self, worktree, _):
        status = self.chance.choice(("todo", "in-progress", "done"))
        worktree.dibs.move(
            self._pick(worktree).id, status, top=self.chance.random() < 0.3, force=True
        )

    def retitle(self, worktree, n):
        worktree.dibs.edit(self._pick(worktree).id, title=f"Renamed {n}")

    def note(self, worktree, n):
        with open(worktree.path / f"note-{n}.md", "w") as notes:
            print(self.intent.cite(n, self._pick(worktree)), file=notes)

    def delete(self, worktree, _):
        card = self._pick(worktree)
        if self.intent.delete(card):
            for place in worktree.dibs.cited_by(card.id):
                self.intent.was_listed(worktree.path, place.path, place.line)
            worktree.dibs.delete(card.id)


def main(operations=10_000, seed=1):
    with TemporaryDirectory() as scratch:
        measure.seal(scratch)
        os.environ["DIBS_NOW"] = NOW
        started = time.perf_counter()
        team = Team(scratch, seed)
        faults = team.work(operations, between_syncs=25)
        print(f"{operations:,} operations by 9 worktrees, in {time.perf_counter() - started:.0f} s")
        for name, count in sorted((team.counts + team.intent.counts).items()):
            print(f"  {count:>6}  {name}")
        print("\n".join(faults), end="\n" if faults else "")
        unexpected = [
            name
            for name in team.counts
            if name.startswith("conflict") and name not in EXPECTED_CONFLICTS
        ]
        return all(
            [
                measure.report(
                    "ids, citations, comments or replies gone wrong", len(faults), 0, ""
                ),
                measure.report(
                    "kinds of conflict that the driver should have merged", len(unexpected), 0, ""
                ),
            ]
        )


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
