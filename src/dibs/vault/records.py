"""Tasks as `check`, `refresh` and the merge driver see them: files in any commit."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from dibs.core import clock
from dibs.core.errors import FileError, NotFoundError
from dibs.core.later import Later
from dibs.core.paths import confined, relative
from dibs.core.text import decode, restyle
from dibs.formats.citations import Citation
from dibs.git.home import Home
from dibs.model.plan import Plan, raw_bytes
from dibs.model.records import Gist, Merged, Renumbering, Sides
from dibs.vault import ids
from dibs.vault.attachments import attachments_folder
from dibs.vault.declared import declared_id
from dibs.vault.index_file import IndexFile
from dibs.vault.issuing import issue_id, slugs_in_use
from dibs.vault.layout import ORDER_FILE, VaultTree, join, stem_of
from dibs.vault.notes import Note, NoteFolder
from dibs.vault.task import Task

if TYPE_CHECKING:
    from dibs.formats.yaml import editor as yaml_editor
    from dibs.vault import links, order_file
    from dibs.vault import merge as task_merge
else:
    yaml_editor = Later("dibs.formats.yaml.editor")
    links = Later("dibs.vault.links")
    order_file = Later("dibs.vault.order_file")
    task_merge = Later("dibs.vault.merge")


class TaskRecords:
    """Implements `RecordKind`. A record's id is its folder in the vault, a slash and its id."""

    noun = "task"
    id_in_text = True
    id_only_in_name = False

    def __init__(self, layout: VaultTree, home: Home, settings: Mapping[str, Any]) -> None:
        self.home = home
        self.folder = "" if layout.root == home.root else relative(layout.root, home.root)
        self._layout = layout
        self._settings = settings
        self._prefix = join(self.folder, "")
        self._links: dict[Renumbering, tuple[bool, bool]] = {}
        #: The attachments that go along with each renumbered note.
        self._moved: dict[str, list[str]] = {}

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix) and self._layout.admits_note(self._in_vault(path))

    def record_id(self, path: str, text: str) -> str | None:
        folder, _, name = self._in_vault(path).rpartition("/")
        if required := self._settings.get("require"):
            dialect = self._layout.dialect
            try:
                outcome: Task | FileError = Task(text, stem_of(name), date.min, dialect)
            except FileError as error:
                outcome = error
            if not Note(name, path, raw_bytes(text), outcome).meets(required, dialect):
                return None
        return ids.composed(join(folder, declared_id(text) or stem_of(name)))

    def folder_of(self, path: str) -> str | None:
        return None

    def stated_id(self, text: str) -> str | None:
        return declared_id(text)

    def slug(self, path: str, text: str) -> str:
        """The title, since a note's name may be its id and nothing else."""
        return self.gist(path, text).title

    def gist(self, path: str, text: str) -> Gist:
        stem = stem_of(posixpath.basename(path))
        try:
            task = Task(text, stem, date.min, self._layout.dialect)
        except FileError:
            return Gist(stem, text)
        return Gist(task.title, task.body, task.details["created_at"] or "", status=task.status)

    def working_records(self) -> dict[str, list[str]]:
        records: dict[str, list[str]] = {}
        for folder in self._layout.project_folders():
            for note in self._notes_in(folder):
                key = ids.composed(join(folder, note.id))
                records.setdefault(key, []).append(self._prefix + note.path)
        return {key: sorted(paths) for key, paths in records.items()}

    def renumber(
        self, plan: Plan, path: str, taken: Collection[str], *, dry_run: bool, to: str | None = None
    ) -> Renumbering:
        folder, _, name = self._in_vault(path).rpartition("/")
        raw = plan.read(path)
        if raw is None:
            raise NotFoundError(f"{path} is not there", "name a note of the vault")
        try:
            text = decode(raw_bytes(raw), path)
            task = Task(text, stem_of(name), clock.today(), self._layout.dialect)
            given = to and to.rpartition("/")[2]
            new = given or self._fresh_id(plan, folder, task, taken, dry_run=dry_run)
            # A file with a name of its own keeps it, and so do the links to it.
            named_by_id = ids.composed(stem_of(name)) == ids.composed(task.id)
            renames = named_by_id or self._settings.get("file_names") == "id"
            editor = yaml_editor.Editor(text)
            if "id" in task.values:
                editor.set("id", new)
            if renames and not task.raw("title") and task.title == stem_of(name):
                # The old name was all the title that it had.
                editor.set(self._layout.dialect.spellings("title")[0], task.title)
        except FileError as error:
            raise error.at(path) from None
        plan.write(path, restyle(raw, editor.text))
        new_path = self._prefix + join(folder, new + ids.SUFFIX) if renames else path
        plan.move(path, new_path)
        twins = self._twins(folder, name, task.id)
        self._moved[path] = self._plan_attachments(plan, folder, task, new, twins)
        return Renumbering(task.id, new, path, new_path)

    def reindex(self, plan: Plan, change: Renumbering, is_ours: bool, shared: str | None) -> None:
        """A vault has no file that lists its tasks."""

    def is_index(self, path: str) -> bool:
        return False

    def index_pathspecs(self) -> Sequence[str]:
        return []

    def needles(self, change: Renumbering) -> Sequence[str]:
        # A link may encode, or decompose, all but the plain letters and digits of a name.
        names = (_old_id(change), stem_of(posixpath.basename(change.path)))
        runs = (re.findall(r"[-.\w]+", ids.composed(name), re.ASCII) for name in names)
        longest = {max(found, key=len, default="") for found in runs}
        return ["[[", ids.SUFFIX, *self._blocker_keys()] if "" in longest else sorted(longest)

    def citations(self, change: Renumbering, path: str, text: str) -> Iterable[Citation]:
        if posixpath.dirname(path) == posixpath.dirname(change.path) and self.holds(path):
            yield from _blockers(change, text, self._blocker_keys())
        exact, unique = self._how_links_lead(change)
        moved = self._moved.get(change.path, ())
        for link in links.links_in(text, path, self.folder):
            if change.new_path != change.path and link.leads_to(change.path, unique=unique):
                yield link.with_name(posixpath.basename(change.new_path), exact=exact)
            elif any(link.leads_to(file, unique=False) for file in moved):
                yield from filter(None, [link.with_folder(change.new, exact=exact)])

    def settle(self, plan: Plan, kept: str, given_up: Collection[str]) -> None:
        """A vault has no file that lists its tasks."""

    def merge_patterns(self) -> Sequence[str]:
        folder = re.sub(r"[*?[\\]", r"\\\g<0>", self._prefix)
        return [f"{folder}**/*{ids.SUFFIX}", f"{folder}**/{ORDER_FILE}"]

    def merge(self, path: str, sides: Sides) -> Merged | None:
        folder, _, name = self._in_vault(path).rpartition("/")
        if (
            name == ORDER_FILE
            and path.startswith(self._prefix)
            and self._layout.admits_folder(folder)
        ):
            return order_file.merge_orders(sides)
        if not self.holds(path):
            return None
        dialect = self._layout.dialect
        manifest, _ = IndexFile(self._layout, folder).read()
        stated = [column for column in manifest.columns if column.name in manifest.stages]
        return task_merge.merge_tasks(sides, dialect, [*stated, *dialect.columns])

    def _blocker_keys(self) -> list[str]:
        names = ("blocked_by", "blocking", "parent", "duplicate_of")
        return [key for name in names for key in self._layout.dialect.spellings(name)]

    def _in_vault(self, path: str) -> str:
        return path.removeprefix(self._prefix)

    def _notes_in(self, folder: str) -> Iterator[Note]:
        try:
            return NoteFolder(
                self._layout, folder, self._settings.get("require"), memo=False
            ).read_all()
        except FileError:  # `check` names the folder
            return iter(())

    def _twins(self, folder: str, name: str, task_id: str) -> list[Note]:
        """The other notes in the working tree that have the id."""
        notes = NoteFolder(self._layout, folder, self._settings.get("require"), memo=False)
        return [note for note in notes.find(task_id) if note.name != name]

    def _fresh_id(
        self, plan: Plan, folder: str, task: Task, taken: Collection[str], *, dry_run: bool
    ) -> str:
        here = NoteFolder(self._layout, folder, None, memo=False).index()
        planned = (stem_of(self._in_vault(step.new_path or "")) for step in plan.steps())
        used = {ids.caseless(key) for key in (*taken, *planned)}
        used.update(ids.caseless(join(folder, key)) for key in (*here, task.id))

        scheme = self._settings.get("new_ids")
        used.update(slugs_in_use(self._layout) if scheme == "slug" else ())

        def is_taken(new: str) -> bool:
            return ids.caseless(join(folder, new)) in used or ids.caseless(new) in used

        return issue_id(self.home, scheme, task.title, is_taken, keep=not dry_run)

    def _plan_attachments(
        self, plan: Plan, folder: str, task: Task, new: str, twins: list[Note]
    ) -> list[str]:
        """Move the task's attachments, and name them. One that a twin lists too is copied."""
        old_folder, new_folder = (
            self._prefix + attachments_folder(folder, task_id) for task_id in (task.id, new)
        )
        if not os.path.isdir(os.path.join(self.home.root, old_folder)):
            return []
        confined(os.path.join(self.home.root, old_folder), self._layout.root)
        theirs = {name for twin in twins if twin.task for name in twin.task.details["attachments"]}
        moved = []
        for path in plan.files_below(old_folder):
            name = path.removeprefix(old_folder + "/")
            if twins and name not in task.details["attachments"]:
                continue
            if name in theirs:
                plan.write(f"{new_folder}/{name}", plan.read(path) or "")
            else:
                plan.move(path, f"{new_folder}/{name}")
                moved.append(path)
        return moved

    def _how_links_lead(self, change: Renumbering) -> tuple[bool, bool]:
        """Whether the id's other task has another file, and whether this file's name is unique."""
        if change not in self._links:
            folder, _, name = self._in_vault(change.path).rpartition("/")
            namesakes = (
                other
                for other, entries in self._layout.walk()
                for entry in entries or ()
                if other != folder and ids.caseless(entry.name) == ids.caseless(name)
            )
            exact = bool(self._twins(folder, name, _old_id(change)))
            self._links[change] = exact, next(namesakes, None) is None
        return self._links[change]


def _old_id(change: Renumbering) -> str:
    """The id as a note has it, also where the caller gave the record's, with its folder."""
    return change.old.rpartition("/")[2]


def _blockers(change: Renumbering, text: str, naming: Sequence[str]) -> Iterator[Citation]:
    """The old id under any of the keys that name other tasks, in a note's raw text."""
    head = re.match(r"\ufeff?---[ \t]*+\r?\n(?:(?!---\s).*+\n)*", text)
    entries = rf"(?m)^(?:{'|'.join(map(re.escape, naming))}):.*+\n(?:(?: |- ).*+\n)*"
    before, after = r"""(?:(?<=[:,\["'])|(?<=\s-))[ \t]*+""", r"""[ \t]*+(?=[]},"'#\r\n])"""
    item = re.compile(f"{before}({re.escape(_old_id(change))}){after}")
    for entry in re.finditer(entries, head[0] if head else ""):
        for match in item.finditer(text, entry.start(), entry.end()):
            yield Citation(match.start(1), match.end(1), change.new)
