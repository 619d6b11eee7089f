"""The files of a task, in `<project>/attachments/<id>/`. Writers hold the lock."""

import os

from dibs.core import files
from dibs.core.errors import FileError, InvalidInputError, NotFoundError
from dibs.core.paths import DiskPath, TreePath, confined
from dibs.vault import ids
from dibs.vault.layout import ATTACHMENTS, VaultTree, join


def safe_name(given: str) -> str:
    """The name under which an uploaded file is kept. Some browsers send its whole path."""
    name = ids.composed(given.replace("\\", "/").rpartition("/")[2].strip())
    control = any(char < " " or "\x7f" <= char <= "\x9f" for char in name)
    ids.refuse_name("file name", name, "holds a control character" if control else None)
    ids.refuse_name("file name", name, ids.name_fault(name))
    return name


def attachments_folder(project_folder: TreePath, task_id: str) -> TreePath:
    return join(project_folder, f"{ATTACHMENTS}/{task_id}")


class Attachments:
    def __init__(self, layout: VaultTree, project_folder: TreePath, task_id: str) -> None:
        self._root = layout.root
        self._task_id = task_id
        self._path = attachments_folder(project_folder, task_id)
        self._project = layout.absolute(project_folder)
        self._folder = layout.absolute(self._path)

    @property
    def path(self) -> TreePath:
        return self._path

    def names(self) -> list[str]:
        if not os.path.isdir(self._folder):
            return []
        return sorted(files.names_in(confined(self._folder, self._root)))

    def read(self, name: str) -> bytes:
        stored = self.stored_name(name)
        data = stored and files.read_if_present(self._file(stored), self._root)
        if not isinstance(data, bytes):
            raise self.missing(name)
        return data

    def stored_name(self, name: str) -> str | None:
        """The file that `name` means. Looking among those that exist keeps any name harmless."""
        wanted = ids.composed(name)
        return next((stored for stored in self.names() if ids.composed(stored) == wanted), None)

    def save(self, name: str, data: bytes) -> None:
        """Store a file, in place of any with this name."""
        files.check_size(data, name)
        names = self.names()
        files.sweep(self._folder, names)
        stored = self.stored_name(name)
        if not stored and ids.caseless(name) in map(ids.caseless, names):
            raise InvalidInputError(
                f"an attachment's name differs from {name!r} only in case", "choose another name"
            )
        file = self._file(stored or name)
        if os.path.islink(file):
            raise FileError(join(self._path, name), "is a symlink", "choose another name")
        (files.write if stored else files.create)(file, data)

    def remove(self, name: str) -> None:
        if stored := self.stored_name(name):
            files.remove(self._file(stored))
            files.remove_empty_folders(self._folder, self._project)

    def refuse_clashes(self, target: "Attachments") -> None:
        names = self.names()
        taken = set(map(ids.caseless, target.names())) if names else set()
        for name in names:
            target._file(name)
            if ids.caseless(name) in taken:
                raise FileError(
                    join(target._path, name),
                    "is in the way of an attachment, so nothing was changed",
                    "move that file away first",
                    code="exists",
                )

    def move_to(self, target: "Attachments") -> None:
        for name in self.names():
            files.move(self._file(name), target._file(name))
        files.remove_empty_folders(self._folder, self._project)

    def missing(self, name: str) -> NotFoundError:
        return NotFoundError(
            f"{self._task_id} has no attachment {name!r}",
            f"it has: {', '.join(self.names()) or 'none'}",
        )

    def _file(self, name: str) -> DiskPath:
        return os.path.join(confined(self._folder, self._root), name)
