"""One folder of notes as a board."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dibs.core import clock, files
from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, shell_word
from dibs.core.later import Later
from dibs.core.paths import DiskPath, confined
from dibs.core.problems import unreadable
from dibs.core.text import decode, fold, typed_title
from dibs.git.home import Home
from dibs.model.board import Overlay, Patch, Place, redone, require_version
from dibs.model.card import Card, FullCard, Listing, copy_with, version_of, with_text
from dibs.model.columns import (
    CANCELLED,
    CLOSED,
    Column,
    Stage,
    column_for,
    main_column,
)
from dibs.model.ties import WONT_FIX, cleared
from dibs.vault import ids, listing, titles
from dibs.vault.index_file import IndexFile
from dibs.vault.keys import TASK_FIELDS
from dibs.vault.layout import VaultTree, join, stem_of
from dibs.vault.manifest import Manifest
from dibs.vault.notes import Note, NoteFolder, not_found
from dibs.vault.spellings import TK
from dibs.vault.statuses import Statuses, columns_of
from dibs.vault.targets import Targets, bean_id
from dibs.vault.task import Task
from dibs.vault.usage import Usage

# Writing needs the YAML parser, which reading most notes does not.
if TYPE_CHECKING:
    from dibs.vault import changes, creation, finishing, issuing, note_edit, ordering
else:
    changes, note_edit = Later("dibs.vault.changes"), Later("dibs.vault.note_edit")
    creation, finishing = Later("dibs.vault.creation"), Later("dibs.vault.finishing")
    issuing = Later("dibs.vault.issuing")
    ordering = Later("dibs.vault.ordering")


class TaskBoard:
    """Implements `Board`."""

    noun = "task"
    supports = frozenset({"attachments", "positions", "projects", "repeats"})
    fields = TASK_FIELDS
    kinds = ()

    def __init__(
        self,
        name: str,
        folder: str,
        layout: VaultTree,
        home: Home,
        settings: Mapping[str, Any],
        *,
        memo: bool,
    ) -> None:
        self.name = name
        #: From the vault's root, with `/`; empty for the root itself.
        self.folder = folder
        self.home = home
        self.root = layout.root
        self.path: DiskPath = os.path.normpath(layout.absolute(folder))
        self.notes = NoteFolder(layout, folder, settings.get("require"), memo=memo)
        self.index_file = IndexFile(layout, folder)
        self.dialect = layout.dialect
        self._layout = layout
        self._settings = settings

    def manifest(self) -> Manifest:
        return self.index_file.read()[0]

    @property
    def title(self) -> str:
        return self.manifest().title

    @property
    def description(self) -> str:
        return self.manifest().description

    @property
    def archived(self) -> bool:
        return self.manifest().archived

    def columns(self) -> Sequence[Column]:
        return columns_of(self.manifest(), self.dialect)

    def status_for(self, stage: Stage) -> str:
        return self._statuses().word_for(stage) or main_column(self.columns(), stage).name

    def require_order(self) -> None:
        self.lister().order()

    def lister(self) -> listing.Lister:
        return listing.Lister(self._layout, self.notes, self.name, self.columns())

    def targets(self) -> Targets:
        return Targets(self._layout, self.folder, self.notes.paths_by_id())

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        _, broken = self.index_file.read()
        try:
            notes = self.notes.read_all()
        except FileError as error:
            return Listing([], [unreadable(error)])
        lister = self.lister()
        found = lister.all(notes, words, full=full)
        found.read_elsewhere = [self._layout.absolute(path) for path in lister.read_elsewhere]
        if broken:
            found.problems.insert(0, unreadable(broken))
        return found

    def naming(self, cards: Sequence[Card]) -> list[Card]:
        names = {name for c in cards for name in (c.id, bean_id(c.path.rpartition("/")[2]))}
        # YAML or a link may escape, wrap or decompose all but a name's ASCII letters and digits.
        plain = [" ".join(re.findall("[A-Za-z0-9]+", ids.composed(name))) for name in names]
        if not all(plain) or any(self.dialect.key_in(card.extra, "blocking") for card in cards):
            return self.scan().cards
        # These cards are read too, since a link may go by a file's name and a blocker by an id.
        own = (self.notes.read(card.path.rpartition("/")[2]) for card in cards)
        notes = {note.path: note for note in (*self.notes.mentioning(plain), *own) if note}
        return self.lister().all(notes.values()).cards

    def with_files(self, overlay: Overlay) -> "TaskBoard":
        board = TaskBoard(
            self.name, self.folder, self._layout, self.home, self._settings, memo=False
        )
        board.notes = self.notes.with_files(overlay)
        return board

    def card_in(self, name: str, data: bytes) -> FullCard:
        note = self.notes.with_files({name: data}).read(name)
        assert note
        task = note.readable()
        card = listing.card_of(note, task, self.name, column_for(self.columns(), task.status))
        return with_text(card, task.body, (), data)

    def has(self, card_id: str) -> bool:
        try:
            return bool(self.notes.find(card_id, ask_again=True))
        except FileError:  # one folder that can't be listed mustn't hide the others' tasks
            return False

    def titled(self, title: str) -> list[Note]:
        return titles.notes_titled(self.notes, title)

    def missing(self, card_ids: Sequence[str]) -> list[str]:
        targets = self.targets()
        return [card_id for card_id in card_ids if not targets.path_named(card_id)]

    def get(self, card_id: str) -> FullCard:
        return self._card(self._find(card_id))

    def create(self, patch: Patch, card_id: str | None = None) -> FullCard:
        title = typed_title(changes.lift_fields(patch).title or "")
        with self._writing():
            return self.create_all({self._new_ids([title], card_id)[0]: patch})[0]

    def fresh_ids(self, titles: Sequence[str]) -> list[str]:
        return self._new_ids(titles, None)

    def rehearsing(self) -> Callable[[Patch, str], bytes]:
        usage, require = self._usage(), self._settings.get("require", "")
        statuses = Statuses(self.manifest(), self.notes, usage)
        return creation.NewNotes(self.notes, statuses, usage, require).data

    def create_all(self, patches: Mapping[str, Patch]) -> list[FullCard]:
        new_data = self.rehearsing()
        new = {card_id + ids.SUFFIX: new_data(patch, card_id) for card_id, patch in patches.items()}
        confined(self._layout.absolute(self.folder), self.root)
        new_folder = "" if os.path.isdir(self.path) else self.folder
        files.create_all({self.notes.absolute(name): data for name, data in new.items()})
        return [
            copy_with(card, warnings=ids.windows_warnings(card.path, join(new_folder, card.id)))
            for card in self._cards(map(self._written, new))
        ]

    @redone
    def update(self, card_id: str, patch: Patch, if_version: str | None = None) -> FullCard:
        with self._writing():
            draft = self._draft(card_id, if_version)
            self._apply(draft, patch)
            return self._save(draft)

    def rehearse(self, card_id: str, patch: Patch) -> None:
        """Raise what `update` would, and write nothing."""
        self._apply(self._draft(card_id, None), patch)

    def comment(self, card_id: str, body: str, re: int | None, author: str | None) -> FullCard:
        raise _no_comments()

    def redact(self, card_id: str, n: int, reason: str) -> FullCard:
        raise _no_comments()

    @redone
    def place(
        self, card_id: str, status: str | None, place: Place, if_version: str | None = None
    ) -> FullCard:
        with self._writing():
            draft = self._draft(card_id, if_version)
            task = draft.note.readable()
            column, others, at = self._gap(self.scan().cards, draft.note, status, place)
            if not self._statuses().is_same(column, task.status):
                self._apply(draft, Patch(status=column))
            if draft.next_date:  # it has not left its column
                return self._save(draft)
            order = self.lister().order()
            places = order.places()

            def rank(position: float, task_id: str) -> "ordering.Rank":
                key = ids.composed(task_id)
                return ordering.Rank(position, places.get((fold(column), key), 0), key)

            ranks = [rank(card.details["position"], card.id) for card in others]
            position, listed = ordering.placed(ranks, at, rank(task.position, task.id))
            if position != task.position:
                draft.set_position(position)
            if listed:
                # Twins would be listed as one, and so both be moved.
                counts = Counter(each.id for each in ranks)
                for twin in (task_id for task_id in listed if counts[task_id] > 1):
                    self._find(twin)  # refuses, and names both files
                order.save(column, listed)
            return self._save(draft)

    def replace_file(self, card_id: str, data: bytes, if_version: str | None = None) -> FullCard:
        """Save a note as an editor left it, unless that would break it or change its id."""
        with self._writing():
            note = self._find(card_id)
            require_version(note.id, version_of(note.data), if_version)
            try:
                text = decode(files.check_size(data, note.path), note.path)
                task = Task(text, stem_of(note.name), clock.today(), self.dialect)
            except FileError as error:
                raise error.at(note.path) from None
            if ids.composed(task.id) != ids.composed(note.id):
                raise FileError(note.path, "would get another id", f"keep the id {note.id}")
            if data == note.data:
                return self._card(note)
            name = self._name_for(note)
            path, new_path = self.notes.absolute(note.name), self.notes.absolute(name)
            files.replace(path, data, seen=note.data, new_path=new_path)
            return self._reread(name)

    def delete(self, card_id: str, if_version: str | None = None) -> None:
        with self._writing():
            note = self._find(card_id)
            note.readable()
            require_version(note.id, version_of(note.data), if_version)
            files.remove(self.notes.absolute(note.name), seen=note.data)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.home.lock():
            folder = confined(self._layout.absolute(self.folder), self.root)
            files.sweep(folder, files.names_in(folder))
            yield

    @property
    def where(self) -> str:
        """The options that lead a command in a hint to this project."""
        return f"--vault {shell_word(self.root)} -p {shell_word(self.name)}"

    def _find(self, card_id: str) -> Note:
        notes = self.notes.find(card_id) or titles.only_one(self.titled(card_id))
        if not notes:
            raise not_found(
                self.name, card_id, [self.notes], f"see its tasks: dibs list {self.where}"
            )
        if len(notes) > 1:
            paths = listing.original_first(ids.composed(card_id), (note.path for note in notes))
            message = f"{card_id} names {'two' if len(paths) == 2 else len(paths)} tasks"
            raise DuplicateIdError(message, listing.refresh_hint(self.root, paths[-1]), paths)
        return notes[0]

    def _usage(self, path: str = "", task_id: str = "") -> Usage:
        return Usage(self.dialect, self.notes.mentioning, self.targets(), path, task_id)

    def _statuses(self) -> Statuses:
        return Statuses(self.manifest(), self.notes, self._usage())

    def _draft(self, card_id: str, if_version: str | None) -> "note_edit.NoteEdit":
        note = self._find(card_id)
        draft = note_edit.NoteEdit(
            note, self.notes.absolute(note.name), self._usage(note.path, note.id)
        )
        require_version(note.id, version_of(note.data), if_version)
        return draft

    def _apply(self, draft: "note_edit.NoteEdit", patch: Patch) -> None:
        task = draft.note.readable()
        patch = self._checked(patch, task)
        if patch.status and self._is_closed(task.status) and not self._is_closed(patch.status):
            patch = patch._replace(fields={**cleared(task.extra), **patch.fields})
        # Most tasks have no rule, and need not wait for dateutil to load.
        if _may_repeat(task, patch):
            finishing.apply(draft, patch, self.columns(), self.where)
        else:
            draft.apply(patch)

    def _is_closed(self, status: str) -> bool:
        return column_for(self.columns(), status).stage == CLOSED

    def _save(self, draft: "note_edit.NoteEdit") -> FullCard:
        self._finish(draft)
        name = self._name_for(draft.note) if draft.changed else draft.note.name
        draft.save(name)
        return draft.reported(self._reread(name))

    def _finish(self, draft: "note_edit.NoteEdit") -> None:
        """Keep the note's own times."""
        both = (draft.note.readable().status, draft.status())
        was, now = (column_for(self.columns(), status).stage == CLOSED for status in both)
        if was != now:
            draft.stamp_completion(is_completed=now)
        draft.touch()

    def _name_for(self, note: Note) -> str:
        """The name to save a note under: its id's, if the settings ask for that and it is free."""
        name = note.id + ids.SUFFIX
        if self._settings.get("file_names") != "id" or ids.composed(name) == ids.composed(
            note.name
        ):
            return note.name
        others = set(files.names_in(self._layout.absolute(self.folder))) - {note.name}
        taken = ids.caseless(name) in map(ids.caseless, others)
        return note.name if taken or self._id_fault(note.id) else name

    def _reread(self, name: str) -> FullCard:
        return self._card(self._written(name))

    def _written(self, name: str) -> Note:
        note = self.notes.read(name)
        if note is None:
            raise FileError(join(self.folder, name), "was removed by another program", "try again")
        return note

    def _card(self, note: Note) -> FullCard:
        return self._cards([note])[0]

    def _cards(self, notes: Iterable[Note]) -> list[FullCard]:
        lister, statuses = self.lister(), self._statuses()
        return [lister.one(note, statuses.column_of(note.readable().status)) for note in notes]

    def _id_fault(self, card_id: str) -> str | None:
        hidden = self._layout.excludes(join(self.folder, card_id + ids.SUFFIX))
        return ids.id_fault(card_id) or ("would be hidden by `exclude`" if hidden else None)

    def _new_ids(self, titles: Sequence[str], chosen: str | None) -> list[str]:
        if chosen is not None:
            ids.refuse_name("id", chosen, self._id_fault(chosen))
        taken = {ids.caseless(key): names[0] for key, names in self.notes.index().items()}
        if chosen is not None and (name := taken.get(ids.caseless(chosen))):
            raise DuplicateIdError(
                f"the id {chosen!r} is taken by {join(self.folder, name)}",
                "choose one that differs in more than case, or leave it to dibs",
            )
        new_ids, scheme = [] if chosen is None else [chosen], self._settings.get("new_ids")
        if scheme == "slug" and chosen is None:  # Jotter's ids are unique across projects
            taken |= dict.fromkeys(issuing.slugs_in_use(self._layout), "")
        for title in titles[len(new_ids) :]:
            new_id = issuing.issue_id(
                self.home, scheme, title, lambda new: ids.caseless(new) in taken
            )
            ids.refuse_name("id", new_id, self._id_fault(new_id))
            taken[ids.caseless(new_id)] = new_id
            new_ids.append(new_id)
        return new_ids

    def _checked(self, patch: Patch, task: Task) -> Patch:
        """`patch` with its status as the project writes it, and none if the task has it already."""
        patch, statuses = changes.lift_fields(patch), self._statuses()
        if patch.status is None:
            return patch
        status = patch.status
        if status != task.status:
            status = statuses.named(status, or_new=patch.any_status)
        is_given_up = patch.fields.get("resolution") == WONT_FIX and self._is_closed(status)
        if is_given_up and (word := statuses.word_for(CANCELLED)):  # which says it all
            status, patch = word, patch._replace(fields={**patch.fields, "resolution": None})
        # `in-progress` is the column's name, but tk knows only `in_progress`.
        if not self.manifest().places and not task.values.keys().isdisjoint(TK.marks):
            status = next((w for w in TK.statuses.values() if fold(w) == fold(status)), status)
        return patch._replace(status=None if statuses.is_same(status, task.status) else status)

    def _standing_in(self, column: str) -> list[Card]:
        return [card for card in self.scan() if card.column == column]

    def _gap(
        self, cards: list[Card], note: Note, status: str | None, place: Place
    ) -> tuple[str, list[Card], int]:
        """The column that `place` is in, the other cards there, and how many come first."""
        if place.before is not None and place.after is not None:
            raise InvalidInputError("a task can't go both before and after", "give only one")
        other_id = place.after if place.before is None else place.before
        other = note if other_id is None else self._find(other_id)
        if other_id is not None and other.path == note.path:
            raise InvalidInputError(f"{note.id} can't be put next to itself", "name another task")
        beside = self._statuses().column_of(other.readable().status).name
        column = (
            beside
            if status is None or fold(status) == fold(beside)
            else self._statuses().named(status)
        )
        others = [
            card for card in cards if fold(card.column) == fold(column) and card.path != note.path
        ]
        if other_id is None:
            return column, others, 0
        paths = [card.path for card in others]
        if other.path not in paths:
            raise InvalidInputError(
                f"{other.id} is in {beside}, not in {column}",
                "leave the status out to join it there",
            )
        return column, others, paths.index(other.path) + (place.before is None)


def _may_repeat(task: Task, patch: Patch) -> bool:
    has_rule = patch.fields or task.raw("repeat") or task.raw("recurrence")
    return patch.repeat is not None or bool(patch.status and has_rule)


def _no_comments() -> InvalidInputError:
    return InvalidInputError(
        "tasks have no comments", "add to the note's text instead: dibs edit ID"
    )
