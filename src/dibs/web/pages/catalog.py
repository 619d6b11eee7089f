"""One look at everything that a page can link to, and at what cites what."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from dibs.core.errors import DibsError
from dibs.core.files import MAX_FILE_SIZE
from dibs.core.paths import DiskPath, TreePath, absolute, is_inside
from dibs.formats.citations import ticket_citations
from dibs.formats.links import markdown_targets, wiki_links, wiki_names
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.model.columns import ACTIVE
from dibs.rfds.citations import find_citations, numbers_in_field
from dibs.rfds.document.head import body_of
from dibs.rfds.document.relations import REVERSE
from dibs.rfds.layout import Layout
from dibs.rfds.sites.serials import Registers, all_registers
from dibs.rfds.sites.values import Serial
from dibs.rfds.values import Link, Results, Rfd
from dibs.tickets import old_ids
from dibs.vault.ids import caseless
from dibs.vault.project import Project
from dibs.vault.resolver import Resolver
from dibs.web.pages.published import Ignored
from dibs.web.snapshots import Snapshot, Snapshots

#: A ticket's id, an RFD's number, or the name of a note as `note_key` spells it.
_Cited = str | int


class Catalog:
    """Each part is read when it is first asked for, and only once."""

    def __init__(
        self,
        snapshots: Snapshots,
        registers: Registers | None = None,
        ignored: Ignored | None = None,
    ) -> None:
        """Without `registers` only the local ones are read, so that no page waits for a network."""
        self.stores = snapshots.stores
        self._snapshots = snapshots
        self._registers = registers
        #: What is left out, as if it weren't there.
        self.ignored = ignored or Ignored()
        self._read: dict[str, Snapshot] = {}
        self._beside: dict[TreePath, dict[TreePath, DiskPath]] = {}

    @cached_property
    def name(self) -> str:
        stores = self.stores
        return os.path.basename(stores.home.root if stores.vault_is_here else self._vault_root)

    @cached_property
    def boards(self) -> list[Board]:
        return [board for board in self.stores.all_boards() if board.path not in self.ignored]

    def snapshot(self, board: Board) -> Snapshot:
        if board.name not in self._read:
            whole = self._snapshots.of(board)
            kept = [card for card in whole.cards if self._has(card.path, board.root)]
            is_whole = len(kept) == len(whole.cards)
            self._read[board.name] = whole if is_whole else Snapshot(board, kept, None)
        return self._read[board.name]

    @cached_property
    def tickets(self) -> Mapping[str, FullCard]:
        boards = (board for board in self.boards if board.noun == "ticket")
        return next((self.snapshot(board).by_id for board in boards), {})

    @cached_property
    def old_ids(self) -> Mapping[str, str]:
        """The ids of imported tickets, by those that they had before, in lower case."""
        boards = (board for board in self.boards if board.noun == "ticket")
        return next((self.snapshot(board).once(_by_old_id) for board in boards), {})

    @cached_property
    def layout(self) -> Layout | None:
        """Where the RFDs are, if there are any."""
        with suppress(DibsError):  # the banner says what is wrong
            if self.stores.vault_is_here and self.stores.rfds.in_use():
                return self.stores.rfds.layout()
        return None

    @cached_property
    def rfds(self) -> Results[Rfd]:
        if not self.layout:
            return Results()
        started = (card for card in self.tickets.values() if card.stage == ACTIVE)
        numbers = {n for card in started for n in numbers_in_field(card.details["implements"])}
        found = self.stores.rfds.scan(numbers)
        return Results((rfd for rfd in found if self._has(rfd.path)), found.problems)

    @cached_property
    def relations(self) -> dict[str, dict[Link, Rfd | None]]:
        """By an RFD's number: those that it states, and those that only the other end does."""
        known = {rfd.number: rfd for rfd in self.rfds}
        found: dict[str, dict[Link, Rfd | None]] = defaultdict(dict)
        for rfd in self.rfds:
            for link in rfd.links:
                found[rfd.number][link] = known.get(link.number)
                found[link.number][Link(REVERSE[link.relation], rfd.number)] = rfd
        return found

    @cached_property
    def rfd_by_number(self) -> dict[int, Rfd]:
        return {int(rfd.number): rfd for rfd in self.rfds if rfd.number.isdecimal()}

    @cached_property
    def rfd_texts(self) -> dict[TreePath, dict[TreePath, str]]:
        """The text of each RFD's Markdown files, by its main file's path and then by theirs."""
        texts: dict[TreePath, dict[TreePath, str]] = defaultdict(dict)
        if layout := self.layout:
            for entry, path, text in self.stores.rfds.texts(layout):
                if self._has(path):
                    texts[layout.main_file(entry)][path] = text
        return texts

    def body(self, rfd: Rfd, text: str) -> str:
        """The text of one of an RFD's files, less its title."""
        entry = self.layout and self.layout.entry_holding(rfd.path)
        return body_of(text, rfd.number, entry.slug if entry else "")

    def files_beside(self, rfd: Rfd) -> dict[TreePath, DiskPath]:
        """The files that an RFD links to, in its folder or below it. Hidden ones stay hidden."""
        if rfd.path not in self._beside:
            root, folder = self.stores.home.root, posixpath.dirname(rfd.path)
            own = os.path.realpath(absolute(folder, root))
            found = self._beside[rfd.path] = {}
            for text in self.rfd_texts[rfd.path].values():
                for target in markdown_targets(text):
                    path = posixpath.normpath(posixpath.join(folder, unquote(target.of(text))))
                    file = absolute(path, root)
                    if file not in self.by_file and _is_plain_file(file, own) and self._has(path):
                        found[path] = file
        return self._beside[rfd.path]

    @cached_property
    def registers(self) -> Registers:
        if self._registers is None and self.layout and not self.layout.plain:
            with suppress(DibsError):
                return all_registers(self.stores.rfds, skip_missing=True, offline=True)
        return self._registers or Registers((), Results(), ())

    @cached_property
    def serials(self) -> dict[int, Serial]:
        return {int(serial.number): serial for serial in self.registers.serials}

    @cached_property
    def by_file(self) -> dict[str, FullCard | Rfd]:
        """Records by the absolute paths of their files and folders."""
        found: dict[str, FullCard | Rfd] = {
            posixpath.join(board.root, card.path): card
            for board in self.boards
            for card in self.snapshot(board).cards
        }
        for rfd in self.rfds:
            entry = self.layout and self.layout.entry_holding(rfd.path)
            for path in (*self.rfd_texts[rfd.path], entry.path if entry else rfd.path):
                found[posixpath.join(self.stores.home.root, path)] = rfd
        return found

    def note(self, target: str, project: str | None) -> FullCard | None:
        """The note that `[[target]]` means in `project`: by Obsidian's rules, or else by its id."""
        if path := self.vault_file(target, project):
            found = self.by_file.get(posixpath.join(self._vault_root, path))
            return found if isinstance(found, FullCard) else None
        by_project = self._notes.get(note_key(target), {})
        return by_project.get(project) or next(iter(by_project.values()), None)

    def vault_file(
        self, target: str, project: str | None, *, relative: bool = False
    ) -> TreePath | None:
        """The vault's file that a link in one of `project`'s cards leads to."""
        folder = self._projects[project].folder if project in self._projects else ""
        return self._resolver.resolve(target, folder, relative=relative) if self._resolver else None

    def files_of(self, card: FullCard) -> dict[str, DiskPath]:
        """By name, a task's attachments and the other files that it links to."""
        if not (self._resolver and card.project in self._projects):
            return {}
        root, paths = self._vault_root, self._projects[card.project].files_of(card, self._resolver)
        found = {name: os.path.join(root, path) for name, path in paths.items()}
        return {
            name: file
            for name, file in found.items()
            if file not in self.ignored and _is_plain_file(file, root)
        }

    @cached_property
    def _resolver(self) -> Resolver | None:
        return Resolver(self.stores.vault.layout) if self.stores.vault else None

    @cached_property
    def _projects(self) -> dict[str | None, Project]:
        return {board.name: board for board in self.boards if isinstance(board, Project)}

    def citing(self, record: FullCard | Rfd) -> list[FullCard | Rfd]:
        if isinstance(record, Rfd):
            citing = self._citers.get(int(record.number), []) if record.number.isdecimal() else []
            by_path = {
                other.path: other for other in (*citing, *self._naming.get(record.number, ()))
            }
            citing = list(by_path.values())
        elif is_ticket(record):
            citing = self._citers.get(record.id, [])
        else:
            citing = self._note_citers.get(record.path, [])
        return [other for other in citing if other.path != record.path]

    def _has(self, path: TreePath, root: DiskPath = "") -> bool:
        return os.path.join(root or self.stores.home.root, path) not in self.ignored

    @property
    def _vault_root(self) -> str:
        return self.stores.vault.root if self.stores.vault else ""

    @cached_property
    def _notes(self) -> dict[str, dict[str | None, FullCard]]:
        """Each project's first note with each id."""
        notes: dict[str, dict[str | None, FullCard]] = defaultdict(dict)
        for board in self.boards:
            for card in () if board.noun == "ticket" else self.snapshot(board).cards:
                notes[note_key(card.id)].setdefault(card.project, card)
        return notes

    @cached_property
    def _citers(self) -> dict[_Cited, list[FullCard | Rfd]]:
        citers: dict[_Cited, list[FullCard | Rfd]] = defaultdict(list)
        for snapshot in map(self.snapshot, self.boards):
            for card, cited in snapshot.once(_citing_cards):
                for key in cited:
                    citers[key].append(card)
        for rfd in self.rfds:
            for key in _cited_in("\n\n".join(self.rfd_texts[rfd.path].values())):
                citers[key].append(rfd)
        return citers

    @cached_property
    def _naming(self) -> dict[str, list[FullCard | Rfd]]:
        """By an RFD's number: the RFDs and tickets that link to it, or cite it by its name."""
        naming: dict[str, list[FullCard | Rfd]] = defaultdict(list)
        if layout := self.layout:
            texts: list[tuple[FullCard | Rfd, TreePath, str]] = [
                (rfd, *file) for rfd in self.rfds for file in self.rfd_texts[rfd.path].items()
            ]
            texts += ((card, card.path, _text_of(card)) for card in self.tickets.values())
            for record, path, text in texts:
                for number in layout.cited(text, path):
                    naming[number].append(record)
        return naming

    @cached_property
    def _note_citers(self) -> dict[str, list[FullCard | Rfd]]:
        citers: dict[str, dict[str, FullCard | Rfd]] = defaultdict(dict)
        for key, records in self._citers.items():
            for record in records if isinstance(key, str) and not key.startswith("T-") else ():
                if note := self.note(str(key), getattr(record, "project", None)):
                    citers[note.path][record.path] = record
        return {path: list(records.values()) for path, records in citers.items()}


def _is_plain_file(file: DiskPath, folder: DiskPath) -> bool:
    if not os.path.isfile(file) or os.path.getsize(file) > MAX_FILE_SIZE:
        return False
    real = os.path.realpath(file)
    return is_inside(real, folder) and f"{os.sep}." not in real[len(folder) :]


def is_ticket(card: FullCard) -> bool:
    return "promoted_to" in card.details


def note_key(target: str) -> str:
    return caseless(target.strip()).removesuffix(".md")


def _by_old_id(snapshot: Snapshot) -> dict[str, str]:
    return old_ids.index(snapshot.cards)


def _citing_cards(snapshot: Snapshot) -> list[tuple[FullCard, set[_Cited]]]:
    pairs = zip(snapshot.cards, snapshot.each(_cited_by_card), strict=True)
    return [(card, cited) for card, cited in pairs if cited]


def _text_of(card: FullCard) -> str:
    comments = (comment.body for comment in card.comments)
    return "\n\n".join([card.title, card.body, *card.blocked_by, *comments])


def _cited_by_card(card: FullCard) -> set[_Cited]:
    cited = _cited_in(_text_of(card))
    if not is_ticket(card):
        return cited | set(map(note_key, card.blocked_by))
    return cited.union(*(numbers_in_field(card.details[k]) for k in ("implements", "promoted_to")))


def _cited_in(text: str) -> set[_Cited]:
    cited: set[_Cited] = {int(found.digits) for found in find_citations(text, adr=True)}
    if "T-" in text:
        cited.update(ticket_id for ticket_id, _, _ in ticket_citations(text))
    for link in wiki_links(text):
        cited.update(map(note_key, wiki_names(link.inside.of(text))))
    return cited
