r"""The plan that a command left when it was cut short, and where it may be finished.

    o---A---B   topic: the plan was made at A, and may be finished at A or B
     \
      o         main: refused, with the way back to topic

If the files on `topic` show none of the plan's work, and none is stashed, it was reset away, and
is made anew.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from dibs.core import files
from dibs.core.errors import DibsError, FileError, shell_word
from dibs.core.paths import DiskPath
from dibs.git.home import Home, path_key
from dibs.model.steps import PlanWork, Step

_PREFIX = "plan-"


class Origin(NamedTuple):
    #: None for a detached HEAD, and outside git.
    branch: str | None
    #: HEAD, and MERGE_HEAD in the middle of a merge.
    heads: tuple[str, ...]

    @classmethod
    def of(cls, home: Home) -> "Origin":
        return cls(home.branch(), home.heads())


@dataclass(frozen=True)
class SavedPlan:
    home: Home
    command: str
    report: dict[str, Any]
    steps: list[Step]
    #: None if version 0.1.0 saved it.
    origin: Origin | None

    @classmethod
    def load(cls, home: Home) -> "SavedPlan | None":
        # Naming this worktree's plan loads the hash, and there is seldom any plan at all.
        if not any(name.startswith(_PREFIX) for name in files.names_in(home.state_path(""))):
            return None
        path = _path(home)
        if not (data := files.read_state(path)):
            return None
        try:
            saved = json.loads(data)
            steps = [Step(**step) for step in saved["steps"]]
            origin = Origin(saved["branch"], tuple(saved["heads"])) if "heads" in saved else None
            return cls(home, saved["command"], saved["report"], steps, origin)
        except (ValueError, KeyError, TypeError):
            raise FileError(
                path, "is a saved plan that can't be read", f"remove it: rm {shell_word(path)}"
            ) from None

    def save(self) -> None:
        origin = self.origin._asdict() if self.origin else {}
        steps = [asdict(step) for step in self.steps]
        record = {"command": self.command, "report": self.report, "steps": steps, **origin}
        files.write(_path(self.home), json.dumps(record).encode())

    def forget(self) -> None:
        files.remove(_path(self.home))

    @property
    def work(self) -> PlanWork:
        return PlanWork(self.home, self.steps)

    def was_begun_by(self, command: str) -> bool:
        # Version 0.1.0 saved `refresh` and `migrate` without their arguments.
        return self.command == command or (not self.origin and self.command == command.split()[0])

    def was_undone(self) -> bool:
        on_its_branch = self.origin is not None and self.origin.branch == self.home.branch()
        return on_its_branch and not self.work.has_begun() and not self._may_be_stashed()

    def _may_be_stashed(self) -> bool:
        """Work that is only stashed can come back, and would then need the rest of its plan."""
        if not self.home.in_git:
            return False
        args = ("log", "--walk-reflogs", "--format=%ct %P", "refs/stash", "--")
        rows = map(str.split, self.home.git.text(*args, ok=(0, 128)).splitlines())
        saved_at = 0
        with suppress(FileNotFoundError):  # `check` takes no lock, so the plan may just have ended
            saved_at = int(os.path.getmtime(_path(self.home)))
        heads = (*self.origin.heads, *self.home.heads()) if self.origin else ()
        return any(int(time) >= saved_at and parent in heads for time, parent, *_ in rows)

    def refusal(self) -> DibsError:
        """What to tell somebody who can't go on until this plan is finished."""
        cut_short, finish = f"`dibs {self.command}` was cut short", f"dibs {self.command}"
        if elsewhere := self.way_back():
            give_up = f"or leave it half done: rm {shell_word(_path(self.home))}"
            hint = f"finish it there: {elsewhere.command} && {finish} ({give_up})"
            details = ["if you stashed its changes, bring them back there first: git stash pop"]
            return DibsError(f"{cut_short} {elsewhere.place}", hint, details)
        return DibsError(f"{cut_short} in this worktree", f"finish it first: {finish}")

    def way_back(self) -> "WayBack | None":
        """None if the plan may be finished here."""
        if self.origin is None:
            # It doesn't say where it began, so the files have to.
            return WayBack("on another branch", "git switch -") if self.work.lacks_files() else None
        branch, heads = self.origin
        here = Origin.of(self.home)
        if here == self.origin or not self.home.in_git:
            return None
        start = heads[0][:12] if heads else ""
        if branch and branch != here.branch:
            name = shell_word(branch)
            exists = self.home.git.commit(f"refs/heads/{branch}")
            switch = f"git switch {name}" if exists else f"git switch -c {name} {start}".rstrip()
            return WayBack(f"on the branch {branch}", switch)
        if branch == here.branch and self._is_in_history_of(heads, here.heads):
            return None
        if heads[1:] and heads[:1] == here.heads[:1] and branch == here.branch:
            return WayBack("in a merge that was given up", f"git merge --no-commit {heads[1][:12]}")
        go = "git reset --soft" if branch else "git switch --detach"
        return WayBack(f"at the commit {start}", f"{go} {start}")

    def _is_in_history_of(self, commits: tuple[str, ...], heads: tuple[str, ...]) -> bool:
        if not commits:
            return True
        missing = self.home.git.attempt("rev-list", "-1", *commits, "--not", *heads, "--")
        return missing.returncode == 0 and not missing.stdout


class WayBack(NamedTuple):
    place: str
    command: str


def _path(home: Home) -> DiskPath:
    name = f"{_PREFIX}{path_key(home.root)}.json"
    former = home.former_state_path(name)
    return former if former and os.path.exists(former) else home.state_path(name)
