"""A change to many files, saved before the first write so that a second run can finish it."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from difflib import unified_diff
from typing import Any

from dibs.core import files
from dibs.core.errors import DibsError, FileError, shell_word
from dibs.core.paths import DiskPath, TreePath, absolute, confined, relative
from dibs.git.home import Home, path_key


@dataclass
class Step:
    """What happens to one file. Text is raw: it has the file's own BOM and line ends."""

    path: TreePath
    #: None removes the file.
    new_path: TreePath | None
    #: None if the file is new, or its text plays no part.
    before: str | None = None
    after: str | None = None

    @property
    def creates(self) -> bool:
        return self.before is None and self.after is not None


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

    def read(self, path: TreePath) -> str | None:
        """A file's raw text with the plan's edits so far, or None if there is no such file."""
        step = self._steps.get(path)
        if step and step.new_path is None:
            return None
        return step.after if step and step.after is not None else self._on_disk(path)

    def read_text_file(self, path: TreePath) -> str:
        """`read`, for a file found by searching: empty if it is binary, a link or too large."""
        try:
            text = "" if os.path.islink(self._absolute(path)) else self.read(path) or ""
        except FileError:
            self.skipped.append(path)
            return ""
        return "" if "\0" in text else text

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
            for parent, folders, names in os.walk(self._absolute(folder))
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
        return [line for step in self.steps() for line in _describe(step)]

    def apply(self) -> None:
        """Save the plan, carry it out, and forget it. The caller holds the lock."""
        steps = self.steps()
        if not steps:
            return
        saved = _saved_path(self.home)
        if not os.path.exists(saved):
            self._refuse_overwrites(steps)
            record = {"command": self.command, "report": self.report}
            files.write(saved, json.dumps({**record, "steps": list(map(asdict, steps))}).encode())
        folders = {os.path.dirname(self._absolute(step.path)) for step in steps}
        targets = {os.path.dirname(self._absolute(step.new_path or step.path)) for step in steps}
        for folder in folders | targets:
            files.sweep(folder, files.names_in(folder))
        for step in steps:
            self._carry_out(step)
        for folder in sorted(folders, reverse=True):
            files.remove_empty_folders(folder, self.home.root)
        files.remove(saved)

    def _refuse_overwrites(self, steps: list[Step]) -> None:
        vacated, filled = set(), set()
        for step in steps:
            for path in filter(None, (step.path, step.new_path)):
                confined(os.path.dirname(self._absolute(path)), self.home.root)
            target = step.new_path
            if target != step.path:
                vacated.add(step.path)
            if target and (target != step.path or step.creates):
                taken = os.path.lexists(self._absolute(target)) and target not in vacated
                if taken or target in filled:
                    raise FileError(
                        target,
                        f"is in the way of {step.path}, so nothing was changed",
                        "move that file away first",
                        code="exists",
                    )
                filled.add(target)

    def _carry_out(self, step: Step) -> None:
        """Do one step, or what is left of it."""
        source = self._absolute(step.path)
        if step.new_path is None:
            text = self._on_disk(step.path)
            if text == step.before:
                files.remove(source)
            elif text is not None and step.path not in self._targets():
                self.skipped.append(step.path)
            return
        target = self._absolute(step.new_path)
        if target != source and os.path.lexists(source) and not os.path.lexists(target):
            files.move(source, target)
        if step.after is None or step.after == step.before:
            return
        text = self._on_disk(step.new_path)
        if text == step.after:
            return
        if text == step.before:
            files.write(target, raw_bytes(step.after))
        elif (merged := self._with_later_edits(step, text)) is not None:
            files.write(target, raw_bytes(merged))
        else:
            self.skipped.append(step.new_path)

    def _with_later_edits(self, step: Step, text: str | None) -> str | None:
        if text is None or step.before is None or step.after is None or not self.home.in_git:
            return None
        merged, conflicted = self.home.git.merge_text(step.before, text, step.after)
        return None if conflicted else merged

    def _targets(self) -> set[str | None]:
        return {step.new_path for step in self._steps.values()}

    def _step(self, path: TreePath) -> Step:
        return self._steps.setdefault(path, Step(path, path))

    def _absolute(self, path: TreePath) -> DiskPath:
        return absolute(path, self.home.root)

    def _on_disk(self, path: TreePath) -> str | None:
        data = files.read_if_present(self._absolute(path), self.home.root)
        return None if data is None else raw_text(data)


def raw_text(data: bytes) -> str:
    """Any bytes as text that `raw_bytes` turns back into the same bytes."""
    return data.decode(errors="surrogateescape")


def raw_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def run_plan(home: Home, command: str, make: Callable[[Plan], None], *, dry_run: bool) -> Plan:
    """Finish the plan that an earlier `command` left, or else have `make` fill one and apply it."""
    with home.lock():
        plan = unfinished_plan(home)
        if plan and plan.command != command:
            raise DibsError(
                f"`dibs {plan.command}` was cut short in this worktree",
                f"finish it first: dibs {plan.command}",
            )
        if plan is None:
            plan = Plan(home, command)
            make(plan)
        if not dry_run:
            plan.apply()
    return plan


def unfinished_plan(home: Home) -> Plan | None:
    path = _saved_path(home)
    data = files.read_state(path)
    if not data:
        return None
    try:
        saved = json.loads(data)
        plan = Plan(home, saved["command"])
        plan.report = saved["report"]
        plan._steps = {step["path"]: Step(**step) for step in saved["steps"]}
    except (ValueError, KeyError, TypeError):
        raise FileError(
            path, "is a saved plan that can't be read", f"remove it: rm {shell_word(path)}"
        ) from None
    return plan


def _saved_path(home: Home) -> str:
    return home.state_path(f"plan-{path_key(home.root)}.json")


def _describe(step: Step) -> Iterator[str]:
    if step.new_path is None:
        yield f"remove {step.path}"
        return
    if step.creates:
        yield f"create {step.new_path}"
        return
    if step.new_path != step.path:
        yield f"rename {step.path} -> {step.new_path}"
    if step.before is not None and step.after is not None and step.before != step.after:
        yield f"edit {step.new_path}"
        changes = unified_diff(step.before.split("\n"), step.after.split("\n"), n=0, lineterm="")
        for line in list(changes)[2:]:
            if not line.startswith("@@"):
                yield f"  {line[0]} {line[1:].rstrip()}"
