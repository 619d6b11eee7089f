"""One run of the team, which its seed decides entirely: choices, ids, clocks and commit hashes."""

import random
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.team import edits, habits
from bench.team.attempt import FaultError
from bench.team.history import History
from bench.team.oracle import Conflict
from bench.team.person import Person, Step
from bench.team.shell import KEEP_NAMES, CommandError, Shell

STEPS = 60
START = datetime(2026, 12, 1, tzinfo=UTC)
KINDS = (("ticket",), ("note",), ("ticket",), ("rfd",), ("ticket", "note", "rfd"))
#: What `file_names = "keep"` and the driver may leave. The setting concerns only tickets' names.
UNAVOIDABLE = {Conflict.TWO_WAYS, Conflict.DELETION, Conflict.CLASH, Conflict.MOVED}


class Setup(NamedTuple):
    """Any 20 seeds in a row have every setup."""

    driver: bool
    keeps_names: bool
    kinds: tuple[str, ...]

    @classmethod
    def of(cls, seed, dibs):
        keeps_names = bool(seed // 2 % 2) and dibs.can_keep_names
        return cls(bool(seed % 2), keeps_names, KINDS[seed % len(KINDS)])

    @property
    def name(self):
        return ("driver" if self.driver else "no driver") + ", keep" * self.keeps_names


class Finding(NamedTuple):
    rule: str
    detail: str
    step: int

    def __str__(self):
        return f'step {self.step} breaks "{self.rule}": {self.detail}'


class Run(NamedTuple):
    setup: Setup
    #: What ended the run early, if anything did.
    fault: Finding | None
    #: False errors and needless conflicts, which miss a target and lose nothing.
    misses: list[Finding]
    counts: Counter
    script: str
    #: Each person's last commit.
    heads: tuple[str, ...]

    @property
    def findings(self):
        return [*self.misses, self.fault] if self.fault else self.misses

    def finding(self, rule):
        return next((finding for finding in self.findings if finding.rule == rule), None)

    def told(self, finding):
        """A script for sh that takes the same steps, and ends by saying what was wrong."""
        return "\n".join([self.script, *(f"# {line}" for line in str(finding).splitlines())])


class Team:
    """Ada and Bo have worktrees of one clone, and Cy has another clone."""

    def __init__(self, root, dibs, seed):
        self.seed, self.setup, self.shell = seed, Setup.of(seed, dibs), Shell(root, dibs)
        self.counts, self.misses, self.step = Counter(), [], 0
        #: Records that a person's own resolution of a conflict has left wrong.
        self.spoiled = set()
        self.origin = root / "origin.git"
        self.people = ada, _, cy = [Person(self, name) for name in ("ada", "bo", "cy")]
        self._found(*self.people)
        self.history = History(self.origin, [ada.folder, cy.folder], self.shell.env)
        # Each run leans on a few kinds of step, so that rare ones also meet each other.
        leaning = random.Random(seed)
        self._weights = {
            **{edit: n * leaning.choice((0.3, 1, 2)) for edit, n in edits.WEIGHTS.items()},
            **{habit: n * leaning.choice((1, 2)) for habit, n in habits.WEIGHTS.items()},
        }

    def _found(self, ada, bo, cy):
        root, kinds = self.shell.root, self.setup.kinds
        self.set_clock(0)
        self.shell.git(root, "init", "-q", "--bare", "origin.git")
        self.shell.git(root, "init", "-q", "-b", "ada", "ada")
        settings = 'base = "origin/main"\n'
        if self.setup.keeps_names:
            settings += KEEP_NAMES
        if "note" in kinds:
            settings += '[vault]\ndir = "notes"\n'
            ada.write("notes/Home/.keep", "")
        ada.write("dibs.toml", settings)
        if "rfd" in kinds:
            ada.dibs("rfd", "init", "--site", "1", "--name", "acme", "--pen", "32473")
        for n in range(3):
            self.set_clock(n)
            edits.ADD[kinds[n % len(kinds)]](ada, Step(self.seed, n))
        ada.dibs("init")
        ada.commit("Start")
        ada.git("remote", "add", "origin", "../origin.git")
        ada.git("push", "-q", "origin", "HEAD:main")
        ada.git("worktree", "add", "-q", "-b", "bo", "../bo")
        self.shell.git(root, "clone", "-q", "origin.git", "cy")
        cy.git("switch", "-qc", "cy")
        if self.setup.driver:
            cy.dibs("init")
        else:
            ada.git("config", "--remove-section", "merge.dibs")

    def set_clock(self, n):
        self.shell.set_clock(START + n * timedelta(minutes=10))

    def take(self, n):
        self.step, step = n, Step(self.seed, n)
        person = step.choice(self.people)
        [action] = step.choices(list(self._weights), list(self._weights.values()))
        self.shell.remark(f"--- step {n}: {person.name}, {action.__name__}")
        self.set_clock(n)
        if action in habits.WEIGHTS:
            action(person, step)
        else:
            commits = step.odds(0.8)
            edits.perform(action, person, step)
            if commits:
                person.commit(f"Step {n}")
            else:
                person.has_loose_edits = True

    def count_conflict(self, kind, refs):
        self.counts[f"conflicts ({self.setup.name}): {kind.value}"] += 1
        if self.setup.driver and self.setup.keeps_names and kind not in UNAVOIDABLE:
            detail = f"{kind.value}: {' '.join(sorted(refs))}"
            self.misses.append(Finding("no needless conflict", detail, self.step))

    def count_alarm(self, problem, is_true):
        truth = "true" if is_true else "false"
        self.counts[f"{truth} {problem.severity}s: {problem.code}"] += 1
        if not is_true and problem.severity == "error":
            self.misses.append(Finding("no false error", problem.text, self.step))


def all_steps(count=STEPS):
    return list(range(edits.RUSH, edits.RUSH + count))


def simulate(dibs, seed, steps):
    with TemporaryDirectory() as scratch:
        team, fault = Team(Path(scratch).resolve(), dibs, seed), None
        with closing(team.history):
            try:
                for n in steps:
                    team.take(n)
            except FaultError as error:
                fault = Finding(*error.args, team.step)
            except CommandError as error:
                fault = Finding("commands succeed", str(error), team.step)
        heads = tuple(person.sha() for person in team.people)
        script = "\n".join(team.shell.script)
        return Run(team.setup, fault, team.misses, team.counts, script, heads)


def shrink(dibs, seed, steps, finding):
    """Leave out as many steps as can go with the same rule still broken at the same step."""
    steps = [n for n in steps if n <= finding.step]
    size = len(steps) // 2
    while size:
        end = len(steps) - 1
        while end > 0:
            fewer = steps[: max(end - size, 0)] + steps[end:]
            again = simulate(dibs, seed, fewer).finding(finding.rule)
            if again and again.step == finding.step:
                steps = fewer
            end -= size
        size //= 2
    return steps
