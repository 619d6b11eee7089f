"""The notes that one project's blockers and parents name, by id or by link."""

import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property

from dibs.core.paths import TreePath
from dibs.vault.ids import SUFFIX, composed
from dibs.vault.keys import Reference
from dibs.vault.layout import VaultTree, join, stem_of
from dibs.vault.notes import Note
from dibs.vault.resolver import Resolver
from dibs.vault.spellings import BEANS_SEPARATOR


class Targets:
    """`with_id` gives the path of the project's note that has an id."""

    def __init__(
        self,
        tree: VaultTree,
        folder: TreePath,
        with_id: Callable[[str], TreePath | None],
        resolver: Resolver | None = None,
    ) -> None:
        self.folder = folder
        self.resolver = resolver or Resolver(tree)
        self._tree = tree
        self._with_id = with_id
        self._paths: dict[Reference, TreePath | None] = {}

    def path_of(self, reference: Reference) -> TreePath | None:
        if reference not in self._paths:
            self._paths[reference] = self._find(reference)
        return self._paths[reference]

    def path_named(self, name: str) -> TreePath | None:
        """The note behind a name that `name_of` gave, or that a user typed."""
        return self.path_of(Reference(name))

    def name_of(self, reference: Reference) -> str:
        """What a card calls a note: its id or its file's name, or its path if those are taken."""
        path = self.path_of(reference)
        if path is None:
            is_taken = reference.form != "id" and self.path_named(reference.name)
            return reference.target if is_taken else reference.name
        stem = posixpath.basename(path).removesuffix(SUFFIX)
        is_typed_stem = composed(stem) == composed(reference.name)
        if not is_typed_stem and self._with_id(composed(reference.name)) == path:
            return reference.name
        if self.path_named(stem) == path:
            return stem
        return ("" if "/" in path else "/") + path.removesuffix(SUFFIX)

    def blocked_by_others(self, notes: Iterable[Note]) -> dict[TreePath, list[str]]:
        """For each note that some of `notes` say they are `blocking`, the ids of those."""
        found: dict[TreePath, list[str]] = {}
        for note in sorted(notes, key=lambda note: note.id):
            for reference in note.task.references("blocking") if note.task else ():
                if (path := self.path_of(reference)) and path != note.path:
                    found.setdefault(path, []).append(note.id)
        return found

    def _find(self, reference: Reference) -> TreePath | None:
        target = composed(reference.target)
        if reference.form != "id" or "/" in target:
            relative = reference.form == "markdown"
            path = self.resolver.resolve(target, self.folder, relative=relative)
            whole = reference.whole and self.resolver.resolve(reference.whole, self.folder)
            return whole or path or self._with_id(target)
        if path := self._with_id(target):
            return path
        # Each project has its own ids, so one from another must be the only one of its name.
        here = self._named(self.folder, target)
        found = here or [path for each in self._projects for path in self._named(each, target)]
        if not found and target.endswith(SUFFIX):
            return self.resolver.resolve(target, self.folder, relative=True)
        return found[0] if len(found) == 1 else None

    def _named(self, folder: TreePath, name: str) -> list[TreePath]:
        return [join(folder, each) for each in self.resolver.contents(folder).notes_named(name)]

    @cached_property
    def _projects(self) -> list[TreePath]:
        return list(filter(self._tree.admits_folder, self.resolver.folders))


def bean_id(name: str) -> str:
    """The id that beans has for the note with this file's name."""
    return stem_of(name).partition(BEANS_SEPARATOR)[0]
