"""One step of a plan: what it does to a file, how far it has got, and doing the rest."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dibs.core import files
from dibs.core.errors import ChangedMeanwhileError, FileError
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath, absolute, confined
from dibs.core.text import raw_bytes, raw_text
from dibs.git.home import Home

if TYPE_CHECKING:
    import difflib
    import filecmp
else:
    difflib = Later("difflib")
    filecmp = Later("filecmp")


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

    @property
    def renames(self) -> bool:
        return self.new_path not in (None, self.path)

    def describe(self) -> Iterator[str]:
        if self.new_path is None:
            yield f"remove {self.path}"
            return
        if self.creates:
            yield f"create {self.new_path}"
            return
        if self.renames:
            yield f"rename {self.path} -> {self.new_path}"
        if self.before is not None and self.after is not None and self.before != self.after:
            yield f"edit {self.new_path}"
            old, new = self.before.split("\n"), self.after.split("\n")
            for line in list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]:
                if not line.startswith("@@"):
                    yield f"  {line[0]} {line[1:].rstrip()}"


def raw_text_at(home: Home, path: TreePath) -> str | None:
    data = files.read_if_present(absolute(path, home.root), home.root)
    return None if data is None else raw_text(data)


class PlanWork:
    """Steps, in their order, set against the files as they are now."""

    def __init__(self, home: Home, steps: Sequence[Step]) -> None:
        self._home = home
        self._steps = steps
        #: Names that one step vacates and another fills.
        self._refilled = {step.new_path for step in steps if step.renames}

    def refuse_overwrites(self) -> None:
        vacated, filled = set(), set()
        for step in self._steps:
            for path in filter(None, (step.path, step.new_path)):
                confined(os.path.dirname(self._absolute(path)), self._home.root)
            target = step.new_path
            if target != step.path:
                vacated.add(step.path)
            if target and (target != step.path or step.creates):
                if (self._exists(target) and target not in vacated) or target in filled:
                    raise FileError(
                        target,
                        f"is in the way of {step.path}, so nothing was changed",
                        "move that file away first",
                        code="exists",
                    )
                filled.add(target)

    def has_begun(self) -> bool:
        """Whether the files show any of the work. After a reset they don't."""
        return any(map(self._shows, self._steps))

    def lacks_files(self) -> bool:
        """Whether a file that is to be renamed or edited is under neither of its names."""
        needed = (step for step in self._steps if step.new_path and not step.creates)
        return not all(self._exists(s.path) or self._exists(s.new_path) for s in needed)

    def remove_leftovers(self) -> list[TreePath]:
        """`git reset --hard` brings a renamed file back, and leaves it under its new name too.

        Removes each such copy that holds nothing of its own, and returns the others.
        """
        kept = []
        for step in self._steps:
            if step.new_path and self._is_under_both_names(step):
                source, target = self._absolute(step.path), self._absolute(step.new_path)
                if _are_copies(source, target):
                    files.remove(target)
                elif step.after is not None and self._is_as_planned(step, step.new_path):
                    files.remove(target, seen=raw_bytes(step.after))
                else:
                    kept.append(step.new_path)
        return kept

    def carry_out(self) -> list[TreePath]:
        """Do what is left of each step. Returns the files whose step could not be done."""
        folders = {os.path.dirname(self._absolute(step.path)) for step in self._steps}
        targets = {os.path.dirname(self._absolute(s.new_path or s.path)) for s in self._steps}
        for folder in folders | targets:
            files.sweep(folder, files.names_in(folder))
        skipped: list[TreePath] = []
        for step in self._steps:
            if step.new_path is None:
                # A file is removed because its text has gone elsewhere, which a skip puts in doubt.
                if not self._remove(step, in_doubt=bool(skipped)):
                    skipped.append(step.path)
            elif not self._rename(step, step.new_path):
                skipped.append(step.path)
            elif not self._edit(step, step.new_path):
                skipped.append(step.new_path)
        for folder in sorted(folders, reverse=True):
            files.remove_empty_folders(folder, self._home.root)
        return skipped

    def _remove(self, step: Step, *, in_doubt: bool) -> bool:
        text = raw_text_at(self._home, step.path)
        if text is None or text != step.before:
            return text is None or step.path in self._refilled
        if in_doubt:
            return False
        try:
            files.remove(self._absolute(step.path), seen=raw_bytes(text))
        except ChangedMeanwhileError:
            return False
        return True

    def _rename(self, step: Step, new_path: TreePath) -> bool:
        if not step.renames or step.creates:
            return True
        if self._exists(step.path) and not self._exists(new_path):
            files.move(self._absolute(step.path), self._absolute(new_path))
        return self._shows(step)

    def _edit(self, step: Step, path: TreePath) -> bool:
        def edit(after: str) -> bool:
            text = raw_text_at(self._home, path)
            wanted = after if text in (step.before, after) else self._with_later_edits(step, text)
            if wanted is not None and wanted != text:
                seen = None if text is None else raw_bytes(text)
                files.replace(self._absolute(path), raw_bytes(wanted), seen=seen)
            return wanted is not None

        if (after := step.after) is None or after == step.before:
            return True
        try:
            return files.redoing(lambda: edit(after))
        except ChangedMeanwhileError:
            return False

    def _with_later_edits(self, step: Step, text: str | None) -> str | None:
        if text is None or step.before is None or step.after is None or not self._home.in_git:
            return None
        merged, conflicted = self._home.git.merge_text(step.before, text, step.after)
        return None if conflicted else merged

    def _shows(self, step: Step) -> bool:
        if step.new_path is None:
            return not self._exists(step.path)
        if step.creates or step.renames:
            return self._exists(step.new_path) and not self._is_under_both_names(step)
        text = raw_text_at(self._home, step.path)
        if text is None or text == step.before:
            return False
        # Text that was typed since may sit on top of the edit, or of the file without it.
        before, after, now = (set((t or "").split("\n")) for t in (step.before, step.after, text))
        return bool((after - before) & now or (before - after) - now) or text == step.after

    def _is_under_both_names(self, step: Step) -> bool:
        both = step.renames and self._exists(step.path) and self._exists(step.new_path)
        return both and step.path not in self._refilled

    def _is_as_planned(self, step: Step, new_path: TreePath) -> bool:
        old, new = (raw_text_at(self._home, path) for path in (step.path, new_path))
        return (old, new) == (step.before, step.after)

    def _exists(self, path: TreePath | None) -> bool:
        return path is not None and os.path.lexists(self._absolute(path))

    def _absolute(self, path: TreePath) -> DiskPath:
        return absolute(path, self._home.root)


def _are_copies(one: DiskPath, other: DiskPath) -> bool:
    """Two files with the same bytes, and not one file by two names."""
    try:
        return not os.path.samefile(one, other) and filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False
