"""A project: a board, its `index.md`, and its tasks' attachments."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dibs.core import clock, files
from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, shell_word
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.problems import Problem
from dibs.core.text import decode
from dibs.formats.markdown import without_code
from dibs.formats.yaml import frontmatter
from dibs.model.board import Patch, redone
from dibs.model.card import FullCard
from dibs.vault import ids
from dibs.vault.attachments import Attachments, safe_name
from dibs.vault.board import TaskBoard
from dibs.vault.layout import ATTACHMENTS, ORDER_FILE, is_note_name, join
from dibs.vault.manifest import Bucket, Manifest
from dibs.vault.notes import Note
from dibs.vault.resolver import Resolver

if TYPE_CHECKING:
    from dibs.formats.yaml.editor import Editor
    from dibs.vault import links, manifest_changes, relinking
else:
    manifest_changes = Later("dibs.vault.manifest_changes")
    links, relinking = Later("dibs.vault.links"), Later("dibs.vault.relinking")

_SHOWN_NAMES = 10


class Project(TaskBoard):
    def create_manifest(self, values: Mapping[str, Any]) -> Manifest:
        """Make the project with an `index.md`. `values` are as for `update_manifest`."""

        def fill(editor: "Editor") -> None:
            manifest_changes.update_project(editor, {"title": self.title, **values})
            editor.set("created_at", clock.stamp(clock.now()))
            editor.set("buckets", manifest_changes.bucket_entries(self.manifest()))

        with self._writing():
            if self.index_file.data() is not None or self._layout.note_names(self.folder):
                raise DuplicateIdError(
                    f"there is already a project {self.name}", "choose another name"
                )
            self.index_file.edit(fill)
            return self.manifest()

    @redone
    def update_manifest(self, changes: Mapping[str, Any]) -> Manifest:
        """Set any of `title`, `description`, `done_clean_period` and `archived`; None clears."""
        with self._writing():
            self.index_file.edit(lambda editor: manifest_changes.update_project(editor, changes))
            return self.manifest()

    def delete_project(self) -> None:
        """Remove the folder, if it holds nothing but an `index.md` without text of its own."""
        with self._writing():
            folder = self._layout.absolute(self.folder)
            index = self.index_file.path.rpartition("/")[2]
            files.remove_empty_folders(self.notes.absolute("attachments"), folder)
            others = sorted(set(files.names_in(folder)) - {index, ORDER_FILE})
            if others:
                raise InvalidInputError(
                    f"the project {self.name} is not empty",
                    "move or delete its tasks and other files first, or archive it",
                    others[:_SHOWN_NAMES],
                )
            seen = self.index_file.data()
            self._refuse_losing_text()
            files.remove(self.notes.absolute(index), seen=seen)
            if os.path.lexists(order := self.notes.absolute(ORDER_FILE)):
                files.remove(order)
            if self.folder:
                files.remove_empty_folders(folder, os.path.dirname(folder))

    @redone
    def add_bucket(self, values: Mapping[str, Any]) -> Bucket:
        """Add a column. `values` has a Bucket's keys, of which only `title` or `name` is needed."""
        with self._writing():
            name = self.index_file.edit(lambda editor: manifest_changes.add_bucket(editor, values))
            return self.bucket(name)

    def bucket(self, name: str) -> Bucket:
        return manifest_changes.find_bucket(self.manifest(), name)

    @redone
    def update_bucket(self, name: str, changes: Mapping[str, Any]) -> Bucket:
        """Change any of a column's keys but its name; None clears one."""
        with self._writing():
            name = self.bucket(name).name
            self.index_file.edit(lambda edit: manifest_changes.update_bucket(edit, name, changes))
            return self.bucket(name)

    @redone
    def delete_bucket(self, name: str) -> None:
        with self._writing():
            name = self.bucket(name).name
            if cards := self._standing_in(name):
                raise InvalidInputError(
                    f"the column {name} is not empty",
                    "move its tasks to another column first",
                    [card.id for card in cards[:_SHOWN_NAMES]],
                )
            self.index_file.edit(lambda editor: manifest_changes.delete_bucket(editor, name))

    def read_attachment(self, card_id: str, name: str) -> bytes:
        return self._read_file(self._find(card_id), name)

    def files_of(self, card: FullCard, resolver: Resolver) -> dict[str, TreePath]:
        """By name, a task's attachments, and the vault's other files that its text links to.

        Other notes aren't among them, since one that is off the board may be private.
        """
        found: dict[str, TreePath] = {}
        if listed := card.details["attachments"]:
            own = self._own_attachments(card.id, listed)
            stored = {name: own.stored_name(name) for name in listed}
            found = {name: join(own.path, file) for name, file in stored.items() if file}
        has_links = "[[" in card.body or "](" in card.body
        for link in links.links_in(without_code(card.body), card.path, "") if has_links else ():
            path = link.resolve(resolver)
            name = (path or "").rpartition("/")[2]
            if path and not is_note_name(name) and not self._layout.hides(path):
                found.setdefault(name, path)
        return found

    def left_behind(self, card: FullCard) -> tuple[Problem, ...]:
        """What there is to say once a task has been deleted."""
        own = self._own_attachments(card.id, card.details["attachments"])
        if not (names := own.names()):
            return ()
        message = f"the attachments of {card.id} stay here: {', '.join(names[:_SHOWN_NAMES])}"
        hint = f"if nothing needs them: rm -r {shell_word(self._layout.absolute(own.path))}"
        return (Problem("attachments-kept", "warning", own.path, None, message, hint),)

    @redone
    def save_attachment(
        self, card_id: str, name: str, data: bytes, if_version: str | None = None
    ) -> FullCard:
        """Store a file under the last part of `name`, in place of any that has that name."""
        name = safe_name(name)
        with self._writing():
            draft = self._draft(card_id, if_version)
            draft.change_attachments([name], set())
            self._attachments_of(draft.note).save(name, data)
            return self._save(draft)

    @redone
    def delete_attachment(self, card_id: str, name: str, if_version: str | None = None) -> FullCard:
        with self._writing():
            draft = self._draft(card_id, if_version)
            attachments = self._attachments_of(draft.note)
            draft.change_attachments([], {name, ids.composed(name)})
            if not attachments.stored_name(name) and not draft.changed:
                raise attachments.missing(name)
            card = self._save(draft)
            attachments.remove(name)
            return card

    @redone
    def move_task(
        self, card_id: str, target: "Project", patch: Patch, if_version: str | None = None
    ) -> FullCard:
        if target.folder == self.folder:
            return self.update(card_id, patch, if_version)
        with self._writing(), target._writing():
            draft = self._draft(card_id, if_version)
            note = draft.note
            name = target._name_for(note)
            self._refuse_move(note, target)
            ours, theirs = self._attachments_of(note), target._attachments(note.id)
            target._apply(draft, patch)
            draft.set_project(target.name)
            target._finish(draft)
            moves = {join(ours.path, file): join(theirs.path, file) for file in ours.names()}
            moves[note.path] = join(target.folder, name)
            relinker = relinking.Relinker(self._layout, note, moves)
            with draft.editing() as editor:
                relinker.mend(editor, note.path)
            # The note moves last, so a run that is cut short can be given again as it was.
            for other in relinker.others():
                files.replace(self._layout.absolute(other.path), other.new, seen=other.old)
            draft.save()
            ours.move_to(theirs)
            files.move(self.notes.absolute(note.name), target.notes.absolute(name))
            return draft.reported(target._reread(name))

    def rehearse_move(self, card_id: str, target: "Project", patch: Patch) -> None:
        """Raise what `move_task` would, and write nothing."""
        draft = self._draft(card_id, None)
        if target.folder != self.folder:
            self._refuse_move(draft.note, target)
        target._apply(draft, patch)

    def _refuse_move(self, note: Note, target: "Project") -> None:
        target._refuse_arrival(note.id, target._name_for(note))
        if os.path.islink(self.notes.absolute(note.name)):
            raise FileError(note.path, "is a symlink", "move the note that it leads to instead")
        self._attachments_of(note).refuse_clashes(target._attachments(note.id))

    def _refuse_arrival(self, card_id: str, name: str) -> None:
        if self._layout.excludes(join(self.folder, name)):
            raise InvalidInputError(
                f"`exclude` would hide {join(self.folder, name)}", "choose another project"
            )
        wanted = {ids.caseless(card_id), ids.caseless(name[: -len(ids.SUFFIX)])}
        for key, names in self.notes.index().items():
            if ids.caseless(key) in wanted:
                raise DuplicateIdError(
                    f"{card_id} can't move to {self.name}: {join(self.folder, names[0])} has its "
                    "id or its file name",
                    "rename or delete that note first",
                )

    def _attachments(self, task_id: str) -> Attachments:
        return Attachments(self._layout, self.folder, task_id)

    def _attachments_of(self, note: Note) -> Attachments:
        return self._own_attachments(note.id, note.task.details["attachments"] if note.task else ())

    def _own_attachments(self, task_id: str, listed: Sequence[str]) -> Attachments:
        """A note with no `id` gets a new one when it is renamed, and its files keep the old.

        They are found if just one folder that belongs to no task has all that the note lists.
        """
        own = self._attachments(task_id)
        if not listed or own.names():
            return own
        folders = self._layout.contents(join(self.folder, ATTACHMENTS)).folders.values()
        in_use = self.notes.index()
        unowned = (n for names in folders for n in names if ids.composed(n) not in in_use)
        found = [
            each for each in map(self._attachments, unowned) if all(map(each.stored_name, listed))
        ]
        return found[0] if len(found) == 1 else own

    def _read_file(self, note: Note, name: str) -> bytes:
        own = self._attachments_of(note)
        if note.task and not own.stored_name(name):
            linked = self.files_of(self._card(note), Resolver(self._layout)).get(name)
            if linked:
                return files.read(self._layout.absolute(linked), self.root)
        return own.read(name)

    def _refuse_losing_text(self) -> None:
        manifest, broken = self.index_file.read()
        if broken:
            raise broken.at(broken.path)

        _, body = frontmatter.read(decode(self.index_file.data() or b"", self.index_file.path))
        # Jotter starts every index.md with the project's title as a heading.
        if body.strip() and not (body.startswith("# ") and "\n" not in body.strip()):
            raise InvalidInputError(
                f"{self.index_file.path} holds text, which would be lost",
                f"delete that file yourself, or archive {manifest.title}",
            )
