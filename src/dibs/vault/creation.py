"""The files of new tasks, written as their project's others are."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core import clock, files
from dibs.core.errors import FileError, InvalidInputError, shell_word
from dibs.core.later import Later
from dibs.model.board import Patch
from dibs.model.columns import TODO
from dibs.vault import changes
from dibs.vault.ids import SUFFIX
from dibs.vault.layout import join
from dibs.vault.notes import Note, NoteFolder
from dibs.vault.ordering import STEP
from dibs.vault.statuses import Statuses
from dibs.vault.task import Task
from dibs.vault.usage import Usage

if TYPE_CHECKING:
    from dibs.vault import repeating
else:
    repeating = Later("dibs.vault.repeating")


class NewNotes:
    """Each task goes to the end of its column, after those that were made before it."""

    def __init__(self, notes: NoteFolder, statuses: Statuses, usage: Usage, require: str) -> None:
        self._notes = notes
        self._statuses = statuses
        self._usage = usage
        self._require = require

    def data(self, patch: Patch, task_id: str) -> bytes:
        patch, name = changes.lift_fields(patch), task_id + SUFFIX
        path = join(self._notes.folder, name)
        status, position = self._place(patch.status)
        patch = patch._replace(status=status, add_tags=[*patch.add_tags, *self._required_tags()])
        try:
            text = changes.new_note(task_id, patch, position, self._usage)
            if patch.repeat:
                text = repeating.with_rule(text, patch.repeat, self._usage)
        except FileError as error:
            raise error.at(path) from None
        data = files.check_size(text.encode(), path)
        task = Task(text, task_id, clock.today(), self._usage.dialect)
        if not self._notes.admits(Note(name, path, data, task)):
            raise InvalidInputError(
                f"only notes with the key {self._require} are on this board",
                f"give the task that key: --set {shell_word(self._require + '=VALUE')}",
            )
        return data

    def _place(self, typed: str | None) -> tuple[str, float]:
        last, statuses = self._last_positions, self._statuses
        status = statuses.first() if typed is None else statuses.named(typed)
        ends = [end for other, end in last.items() if statuses.is_same(other, status)]
        last[status] = max(ends, default=0.0) + STEP or STEP
        return status, last[status]

    @cached_property
    def _last_positions(self) -> dict[str, float]:
        """By status. The same reading of the notes tells which statuses are in use."""
        used: Counter[str] = Counter()
        last: dict[str, float] = {}
        for task in (note.task for note in self._notes.read_all() if note.task):
            used[task.status] += task.status != TODO or task.raw("status") is not None
            last[task.status] = max(task.position, last.get(task.status, task.position))
        self._statuses.used = +used
        return last

    def _required_tags(self) -> list[str]:
        """Without these, this board or TaskNotes wouldn't take a new note for a task."""
        tags = [self._require] if self._require.startswith("#") else []
        tag = self._usage.dialect.tasknotes.tag
        return [*tags, tag] if tag and self._usage.is_tasknotes() else tags
