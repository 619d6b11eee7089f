"""A note being changed: every edit is made and checked in memory before anything is written."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dibs.core import files
from dibs.core.errors import FileError, InvalidInputError, shell_word
from dibs.core.problems import Problem
from dibs.core.text import encode_like, typed_title
from dibs.formats.yaml.editor import Editor
from dibs.model.board import Patch
from dibs.model.card import FullCard, as_texts
from dibs.model.columns import TODO
from dibs.vault import changes, keys
from dibs.vault.lists import change_list
from dibs.vault.notes import Note
from dibs.vault.usage import Usage


class NoteEdit:
    def __init__(self, note: Note, file: str, usage: Usage) -> None:
        self.usage = usage
        self.note = note
        self._task = note.readable()
        self._file = file
        self._before = note.text
        self._editor = Editor(self._before)
        #: For the card that the write returns.
        self.next_date: str | None = None
        self.warnings: list[Problem] = []

    @property
    def changed(self) -> bool:
        return self._editor.text != self._before

    @contextmanager
    def editing(self) -> Iterator[Editor]:
        try:
            yield self._editor
        except FileError as error:
            cause = re.sub("^has ", "would have ", error.cause)
            raise FileError(self.note.path, cause, error.hint, error.line, error.code) from None

    def key_for(self, name: str) -> str:
        """The key to write a field under: where the note has it, or else as its project would."""
        return self.usage.key(self._editor.values, name)

    def apply(self, patch: Patch) -> None:
        if patch.rename:
            raise InvalidInputError(
                "only a ticket's file is named after its title",
                "rename the note in your editor, which can keep the links to it",
            )
        # A form sends back what it was shown, which may be a default rather than the file's.
        if patch.title is not None and (
            patch.title == self._task.title or typed_title(patch.title) == self._task.title
        ):
            patch = patch._replace(title=None)
        shown = {"id": self._task.id, **self._task.details}
        given = {k: v for k, v in patch.fields.items() if not v or v != shown.get(k)}
        patch = patch._replace(fields=given)
        with self.editing() as editor:
            changes.apply_patch(editor, patch, self.usage)
        if "blocked_by" in given or patch.remove_blockers:
            self._warn_of_kept_blockers(patch)

    def _warn_of_kept_blockers(self, patch: Patch) -> None:
        wanted = as_texts(patch.fields.get("blocked_by"))
        for other in self.usage.blocked_by_others:
            if other in patch.remove_blockers or not (patch.remove_blockers or other in wanted):
                message = f"{other} still blocks {self._task.id}: its own note says so"
                hint = f"take it out of `blocking` there: dibs edit {shell_word(other)}"
                self.warnings.append(Problem("still-blocked", "warning", "", None, message, hint))

    def reported(self, card: FullCard) -> FullCard:
        """The saved card, with what there is to say about this edit."""
        return replace(card, next_date=self.next_date, warnings=(*card.warnings, *self.warnings))

    def stamp_completion(self, *, is_completed: bool) -> None:
        """For a change of stage, unless the edit set the day itself."""
        with self.editing() as editor:
            name = "completed_date"
            if self.usage.dialect.raw(editor.values, name) == self._task.raw(name):
                changes.stamp_completion(editor, self.usage, is_completed=is_completed)

    def status(self) -> str:
        """The status as the edits so far leave it."""
        raw = self.usage.dialect.raw(self._editor.values, "status")
        return keys.usable_item("status", raw) or TODO

    def set_position(self, position: float) -> None:
        if self._task.has_unusable("position"):
            raise FileError(
                self.note.path,
                "has text in `position`, which this move would replace with a number",
                "give that key another name in the note, or move the task without naming a place",
            )
        with self.editing() as editor:
            editor.set("position", changes.short_number(position))

    def set_project(self, name: str) -> None:
        with self.editing() as editor:
            key = self.key_for("project_id")
            if key in editor.values:
                editor.set(key, name)

    def change_attachments(self, add: list[str], remove: set[str]) -> None:
        with self.editing() as editor:
            change_list(editor, "attachments", self.key_for("attachments"), add, remove)

    def touch(self) -> None:
        """Note the time of an edit, if there was one and it didn't set the time itself."""
        if self._task.has_unusable("updated_at"):
            return
        with self.editing() as editor:
            key = self._task.key("updated_at")
            if key and self.changed and editor.values.get(key) == self._task.values[key]:
                changes.touch(editor, self.usage.dialect)

    def content(self) -> bytes:
        return files.check_size(encode_like(self.note.data, self._editor.text), self.note.path)

    def save(self, new_name: str | None = None) -> None:
        """Write the note, if it has changed. The caller holds the lock."""
        if self.changed:
            new_path = new_name and os.path.join(os.path.dirname(self._file), new_name)
            files.replace(self._file, self.content(), seen=self.note.data, new_path=new_path)
