"""Which file of a vault a link leads to. Blockers, pages and moves all ask here.

The rules are Obsidian's. Case doesn't matter, and `.md` may be left out. A path from the vault's
top comes first. Then comes any file whose path ends that way: those in or below the linking note's
folder before the others, and of those the one with the shortest path.
"""

import os
import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property

from dibs.core.paths import TreePath
from dibs.vault.ids import SUFFIX, caseless, composed
from dibs.vault.layout import Contents, VaultTree, join


class Resolver:
    """Sees each folder as it was when it first looked. With `moves`, as it will be after them."""

    def __init__(self, tree: VaultTree, moves: Mapping[TreePath, TreePath] = {}) -> None:
        self._tree = tree
        self._moves = moves
        self._seen: dict[TreePath, Contents] = {}

    def resolve(self, target: str, folder: TreePath, *, relative: bool = False) -> TreePath | None:
        """The file that a link in `folder` names. `relative` is for Markdown's own links."""
        target = target.strip()
        forms = [target] if "." in target.rpartition("/")[2] else []
        found = (
            path
            for form in (*forms, target + SUFFIX)
            for path in self._matches(form, folder, relative or form.startswith(("./", "../")))
        )
        return next(found, None) if target else None

    def shortest_link(self, path: TreePath, folder: TreePath) -> str:
        """What to put between `[[` and `]]` in a note of `folder`."""
        name, whole = (each.removesuffix(SUFFIX) for each in (posixpath.basename(path), path))
        is_unique = len(self.namesakes(posixpath.basename(path))) == 1
        return name if is_unique and self.resolve(name, folder) == path else whole

    def namesakes(self, name: str) -> list[TreePath]:
        """Every file with this name, in any case."""
        key = caseless(name)
        return [join(f, each) for f in self.folders for each in self.contents(f).files.get(key, ())]

    @cached_property
    def folders(self) -> list[TreePath]:
        found = [""]
        for folder in found:
            inner = self.contents(folder).folders.values()
            found += (join(folder, name) for names in inner for name in names)
        return found

    def contents(self, folder: TreePath) -> Contents:
        if folder not in self._seen:
            contents = self._tree.contents(folder)
            self._seen[folder] = self._after_moves(folder, contents) if self._moves else contents
        return self._seen[folder]

    def _matches(self, wanted: str, folder: TreePath, relative: bool) -> Iterator[TreePath]:
        if wanted.startswith("/"):
            yield from self._at(wanted.lstrip("/"))
            return
        for start in (folder, "") if relative else ("", folder):
            yield from self._at(posixpath.normpath(posixpath.join(start, wanted)))
        tail, near = caseless("/" + wanted), join(folder, "")
        alike = self.namesakes(wanted.rpartition("/")[2])
        # The vault may be a folder of Obsidian's, whose links then start further up.
        top = self._tree.root.replace(os.sep, "/")
        ending = (path for path in alike if caseless(f"{top}/{path}").endswith(tail))
        yield from sorted(ending, key=lambda path: (not path.startswith(near), len(path), path))

    def _at(self, path: str) -> Iterator[TreePath]:
        *parents, name = path.split("/")
        folder = ""
        for parent in parents:
            if not (inner := _best(self.contents(folder).folders, parent)):
                return
            folder = join(folder, inner)
        if found := _best(self.contents(folder).files, name):
            yield join(folder, found)

    def _after_moves(self, folder: TreePath, contents: Contents) -> Contents:
        files = {n for names in contents.files.values() for n in names}
        files = {name for name in files if join(folder, name) not in self._moves}
        folders = {name for names in contents.folders.values() for name in names}
        for path in self._moves.values():
            if path.startswith(join(folder, "")):
                name, slash, _ = path.removeprefix(join(folder, "")).partition("/")
                (folders if slash else files).add(name)
        return Contents.of(files, folders)


def _best(by_key: Mapping[str, list[str]], name: str) -> str | None:
    """Where two names differ only in case, the one that was typed."""
    names = by_key.get(caseless(name), ())
    return max(names, key=lambda each: composed(each) == composed(name), default=None)
