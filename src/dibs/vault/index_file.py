"""A project's `index.md` on disk."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.memo import FileMemo
from dibs.core.paths import TreePath, confined
from dibs.core.text import decode, encode_like
from dibs.formats.yaml import frontmatter
from dibs.vault.layout import MANIFEST_NAMES, VaultTree, join
from dibs.vault.manifest import Manifest

if TYPE_CHECKING:
    from dibs.formats.yaml import editor as editing
    from dibs.formats.yaml.editor import Editor
else:
    # PyYAML is slow to load.
    editing = Later("dibs.formats.yaml.editor")

Result = TypeVar("Result")


class IndexFile:
    def __init__(self, layout: VaultTree, folder: TreePath) -> None:
        self._layout = layout
        self._paths = [join(folder, name) for name in MANIFEST_NAMES]
        self._folder_name = os.path.basename(layout.absolute(folder))
        self._memo = FileMemo(self._load)

    @property
    def path(self) -> TreePath:
        """Where the file is, or would be, from the vault's root."""
        found = (path for path in self._paths if os.path.lexists(self._layout.absolute(path)))
        return next(found, self._paths[0])

    def read(self) -> tuple[Manifest, FileError | None]:
        """The manifest or, if the file is broken, the defaults and what is wrong."""
        return self._memo.get(self._layout.absolute(self.path))

    def data(self) -> bytes | None:
        file = self._layout.absolute(self.path)
        confined(os.path.dirname(file), self._layout.root)
        return files.read_if_present(file, self._layout.root)

    def edit(self, change: Callable[["Editor"], Result]) -> Result:
        """Make a change in place, creating the file if need be. The caller holds the lock."""
        return files.redoing(lambda: self._edit(change))

    def _edit(self, change: Callable[["Editor"], Result]) -> Result:
        path, data = self.path, self.data()
        try:
            before = "---\ntype: project\n---\n" if data is None else decode(data, path)
            editor = editing.Editor(before)
            result = change(editor)
        except FileError as error:
            raise error.at(path) from None
        if editor.text != before:
            content = files.check_size(encode_like(data or b"", editor.text), path)
            files.replace(self._layout.absolute(path), content, seen=data)
        return result

    def _load(self, _file: str) -> tuple[Manifest, FileError | None]:
        try:
            values, _ = frontmatter.read(decode(self.data() or b"", ""))
        except FileError as error:
            return Manifest({}, self._folder_name), error.at(self.path)
        return Manifest(values, self._folder_name), None
