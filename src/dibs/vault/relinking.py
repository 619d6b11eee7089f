"""Keeping links, pictures and blockers right when a note moves to another project."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.paths import TreePath
from dibs.core.text import decode, encode_like
from dibs.formats.citations import Citation, rewrite
from dibs.formats.links import html_targets, markdown_targets, wiki_links
from dibs.formats.markdown import Fences, Span
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Raw
from dibs.vault import keys
from dibs.vault.ids import SUFFIX, caseless, composed
from dibs.vault.layout import VaultTree, join
from dibs.vault.lists import change_list
from dibs.vault.notes import Note, NoteFolder
from dibs.vault.resolver import Resolver
from dibs.vault.targets import Targets, bean_id

_ELSEWHERE = r"[A-Za-z][-+.\w]*+:|//"


class Rewritten(NamedTuple):
    path: TreePath
    old: bytes
    new: bytes


class Relinker:
    """`moves` has the new path of the note and of each of its attachments.

    A link is written anew only if it would lead somewhere else. One that has been written anew
    leads nowhere until the files have moved, so a second run leaves it alone.
    """

    def __init__(self, tree: VaultTree, note: Note, moves: Mapping[TreePath, TreePath]) -> None:
        self._tree = tree
        self._note = note
        self._moves = moves
        self._before, self._after = Resolver(tree), Resolver(tree, moves)
        self._targets: dict[tuple[TreePath, bool], Targets] = {}

    def others(self) -> list[Rewritten]:
        """The other notes that must change, with nothing written yet."""
        names = {self._note.id, bean_id(self._note.name), *map(posixpath.basename, self._moves)}
        names |= set(map(posixpath.basename, self._moves.values()))
        # A link may encode, or decompose, all but the plain letters and digits of a name.
        runs = (re.findall("[a-z0-9]+", caseless(name).removesuffix(SUFFIX)) for name in names)
        needles = {max(found, key=len, default="").encode() for found in runs}
        changed = []
        for path, data in self._markdown_files():
            if path != self._note.path and any(map(data.lower().__contains__, needles)):
                with suppress(FileError):  # a broken note is never written, and `check` names it
                    before = decode(data, path)
                    editor = Editor(before)
                    self.mend(editor, path)
                    if editor.text != before:
                        changed.append(Rewritten(path, data, encode_like(data, editor.text)))
        return changed

    def mend(self, editor: Editor, path: TreePath) -> None:
        """Make the edits that the note at `path` needs."""
        old, new = (posixpath.dirname(each) for each in (path, self._moves.get(path, path)))
        editor.replace_text(rewrite(editor.text, self._links(editor.text, old, new)))
        for name in ("blocked_by", "blocking"):
            for key in self._tree.dialect.spellings(name):
                for item in keys.items_of(name, editor.values.get(key)):
                    if keys.usable_item(name, item) and (link := self._for_id(item, old, new)):
                        change_list(editor, name, key, [], {keys.identity(name, item)})
                        entry = {**item, "uid": link} if isinstance(item, dict) else link
                        change_list(editor, name, key, [entry], set())
        for key in self._tree.dialect.spellings("parent"):
            parent = editor.values.get(key)
            if keys.usable_item("blocked_by", parent) and (link := self._for_id(parent, old, new)):
                editor.set(key, [link] if isinstance(parent, list) else link)

    def _links(self, text: str, old: TreePath, new: TreePath) -> Iterator[Citation]:
        fences = Fences(text)

        def is_live(span: Span) -> bool:
            line_start = text.rfind("\n", 0, span.start) + 1
            return span.start not in fences and text.count("`", line_start, span.start) % 2 == 0

        for span in filter(is_live, (link.target(text) for link in wiki_links(text))):
            if target := self._wiki_target(span.of(text), old, new):
                yield Citation(*span, target)
        for span in filter(is_live, (*markdown_targets(text), *html_targets(text))):
            if not re.match(_ELSEWHERE, typed := span.of(text)) and (
                target := self._address(unquote(typed), old, new)
            ):
                yield Citation(*span, quote(target))

    def _wiki_target(self, typed: str, old: TreePath, new: TreePath) -> str | None:
        path = self._before.resolve(typed, old)
        if not path or self._after.resolve(typed, new) == (path := self._moves.get(path, path)):
            return None
        return path if typed.lower().endswith(SUFFIX) else path.removesuffix(SUFFIX)

    def _address(self, typed: str, old: TreePath, new: TreePath) -> str | None:
        """A path from the note's folder stays one, since that is all that other readers follow."""
        beside, then = (posixpath.normpath(posixpath.join(each, typed)) for each in (old, new))
        if not typed.startswith("/") and os.path.lexists(self._tree.absolute(beside)):
            path = self._moves.get(beside, beside)
            return None if then == path else self._from(new, path)
        found = self._before.resolve(typed, old, relative=True)
        path = self._moves.get(found, found) if found else ""
        if not path or self._after.resolve(typed, new, relative=True) == path:
            return None
        return f"/{path}" if typed.startswith("/") else self._from(new, path)

    def _from(self, folder: TreePath, path: TreePath) -> str:
        return os.path.relpath(*map(self._tree.absolute, (path, folder))).replace(os.sep, "/")

    def _for_id(self, item: Raw, old: TreePath, new: TreePath) -> str | None:
        """A link in place of an id, or of a link to an id, that would name another note or none."""
        reference = keys.reference(item)
        path = self._targets_in(old, moved=False).path_of(reference)
        if not path:
            return None
        path = self._moves.get(path, path)
        if self._targets_in(new, moved=True).path_of(reference) == path:
            return None
        return f"[[{self._after.shortest_link(path, new)}]]"

    def _targets_in(self, folder: TreePath, *, moved: bool) -> Targets:
        if (folder, moved) not in self._targets:
            here = NoteFolder(self._tree, folder, None, memo=False).paths_by_id()
            new_path = self._moves[self._note.path]

            def after(task_id: str) -> TreePath | None:
                if posixpath.dirname(new_path) == folder and task_id == composed(self._note.id):
                    return new_path
                return None if (path := here(task_id)) in self._moves else path

            view = (after, self._after) if moved else (here, self._before)
            self._targets[folder, moved] = Targets(self._tree, folder, *view)
        return self._targets[folder, moved]

    def _markdown_files(self) -> Iterator[tuple[TreePath, bytes]]:
        """Those off the board too, such as a diary's, but none that `exclude` names."""
        for folder, entries in self._tree.walk():
            for entry in entries or ():
                path = join(folder, entry.name)
                is_note = entry.name.lower().endswith(SUFFIX) and not entry.name.startswith(".")
                if is_note and not entry.is_symlink() and not self._tree.excludes(path):
                    with suppress(FileError, FileNotFoundError):
                        yield path, files.read(entry.path, self._tree.root)
