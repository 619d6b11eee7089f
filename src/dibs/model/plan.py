"""A change to many files, saved before the first write so that a second run can finish it."""

import os
from collections.abc import Callable
from typing import Any

from dibs.core.errors import FileError, shell_word
from dibs.core.paths import TreePath, absolute, relative
from dibs.core.problems import Problem
from dibs.core.text import raw_bytes as raw_bytes
from dibs.core.text import raw_text as raw_text
from dibs.git.home import Home
from dibs.model.saved_plan import Origin, SavedPlan
from dibs.model.steps import Step, raw_text_at


class Plan:
    """Renames and edits below `home.root`. Paths name files as they are now."""

    def __init__(self, home: Home, command: str) -> None:
        self.home = home
        self.command = command
        #: What the command reports, as JSON, so that a resumed run can report the same.
        self.report: dict[str, Any] = {}
        #: Files left alone, because they can't be read or changed after the plan was made.
        self.skipped: list[TreePath] = []
        self._steps: dict[TreePath, Step] = {}
        self._seen: dict[TreePath, str | None] = {}
        self._resumed: SavedPlan | None = None

    def read(self, path: TreePath) -> str | None:
        """A file's raw text with the plan's edits so far, or None if there is no such file."""
        step = self._steps.get(path)
        if step and step.new_path is None:
            return None
        return step.after if step and step.after is not None else self._on_disk(path)

    def read_text_file(self, path: TreePath) -> str:
        """`read`, for a file found by searching: empty if it is binary, a link or too large."""
        if os.path.islink(absolute(path, self.home.root)):
            return ""
        try:
            text = self.read(path) or ""
        except FileError:
            self.skipped.append(path)
            return ""
        if "\0" in text:
            self._seen.pop(path, None)
            return ""
        return text

    def write(self, path: TreePath, text: str) -> None:
        """Plan to give a file this raw text, making it if need be."""
        step = self._step(path)
        if step.after is None:
            step.before = self._on_disk(path)
        step.after = text

    def move(self, path: TreePath, new_path: TreePath) -> None:
        self._step(path).new_path = new_path

    def move_folder(self, folder: TreePath, new_folder: TreePath) -> None:
        for path in self.files_below(folder):
            self.move(path, new_folder + path.removeprefix(folder))

    def remove(self, path: TreePath) -> None:
        step = self._step(path)
        step.new_path = None
        step.before = step.after = self._on_disk(path)

    def leave_behind(self, path: TreePath, text: str) -> None:
        """Turn a planned move into a copy, and give the file that stays this raw text."""
        moved = self._steps.pop(path)
        self.write(moved.new_path or path, moved.after or "")
        self.write(path, text)

    def files_below(self, folder: TreePath) -> list[TreePath]:
        return sorted(
            relative(os.path.join(parent, name), self.home.root)
            for parent, folders, names in os.walk(absolute(folder, self.home.root))
            for name in names + [f for f in folders if os.path.islink(os.path.join(parent, f))]
        )

    def final_path(self, path: TreePath) -> TreePath:
        """Where a file will be once the plan is applied."""
        step = self._steps.get(path)
        return step.new_path or path if step else path

    def steps(self) -> list[Step]:
        """The steps that change something: removals last, and a name vacated before it is used."""
        waiting = {
            path: step
            for path, step in self._steps.items()
            if step.new_path != path or step.before != step.after
        }
        targets = {step.new_path for step in waiting.values()}
        ordered: list[Step] = []
        for path in sorted(waiting, key=lambda p: waiting[p].new_path is None and p not in targets):
            chain = []
            while step := waiting.pop(path, None):
                chain.append(step)
                path = step.new_path or ""
            ordered += reversed(chain)
        return ordered

    def preview(self) -> list[str]:
        """What `--dry-run` prints."""
        return [line for step in self.steps() for line in step.describe()]

    def apply(self) -> None:
        """Save the plan, carry it out, and forget it. The caller holds the lock."""
        saved = self._resumed
        if saved is None:
            if not (steps := self.steps()):
                return
            saved = SavedPlan(self.home, self.command, self.report, steps, Origin.of(self.home))
            saved.work.refuse_overwrites()
            saved.save()
        else:
            saved.work.remove_leftovers()
        self.skipped += saved.work.carry_out()
        saved.forget()

    @classmethod
    def resuming(cls, saved: SavedPlan) -> "Plan":
        plan = cls(saved.home, saved.command)
        plan.report = saved.report
        plan._steps = {step.path: step for step in saved.steps}
        plan._resumed = saved
        return plan

    def _step(self, path: TreePath) -> Step:
        return self._steps.setdefault(path, Step(path, path))

    def _on_disk(self, path: TreePath) -> str | None:
        # Read once, or a save between reading a file and planning its new text would go unseen.
        if path not in self._seen:
            self._seen[path] = raw_text_at(self.home, path)
        return self._seen[path]


def command_line(*words: object) -> str:
    """What follows `dibs` in the command that makes a plan, and so in the one that finishes it."""
    return " ".join(shell_word(str(word)) for word in words)


def run_plan(home: Home, command: str, make: Callable[[Plan], None], *, dry_run: bool) -> Plan:
    """Finish the plan that an earlier `command` left, or else have `make` fill one and apply it."""
    with home.lock():
        plan = plan_to_finish(home, command)
        if plan is None:
            plan = Plan(home, command)
            if not dry_run and (undone := SavedPlan.load(home)):
                plan.skipped += undone.work.remove_leftovers()
                undone.forget()
            make(plan)
        if not dry_run:
            plan.apply()
    return plan


def plan_to_finish(home: Home, command: str) -> Plan | None:
    """The plan that `command` left here. Refuses if another command, or branch, has left one."""
    saved = _waiting(home)
    if saved and (not saved.was_begun_by(command) or saved.way_back()):
        raise saved.refusal()
    return Plan.resuming(saved) if saved else None


def unfinished_plan(home: Home) -> Plan | None:
    """The plan that may be finished here, whichever command left it."""
    saved = _waiting(home)
    return Plan.resuming(saved) if saved and not saved.way_back() else None


def plan_problems(home: Home) -> list[Problem]:
    if not (saved := _waiting(home)):
        return []
    refusal = saved.refusal()
    return [Problem("unfinished-plan", "error", "", None, refusal.message, refusal.hint)]


def _waiting(home: Home) -> SavedPlan | None:
    saved = SavedPlan.load(home)
    return None if saved is None or saved.was_undone() else saved
