"""Which folders of a vault are projects, and which files are notes."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate

from dibs.core.errors import FileError
from dibs.core.paths import is_inside, relative
from dibs.vault import obsidian
from dibs.vault.dialect import USUAL, Dialect
from dibs.vault.ids import SUFFIX, composed

ROOT_PROJECT = "_root"
ATTACHMENTS = "attachments"
MANIFEST_NAMES = ("index.md", "Index.md", "INDEX.md")

_SKIPPED_FOLDERS = (ATTACHMENTS, "node_modules")


def is_note_name(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(SUFFIX) and name[0] != "." and lower not in ("index.md", "readme.md")


def stem_of(name: str) -> str:
    return name[: -len(SUFFIX)]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def project_name(folder: str) -> str:
    return folder.replace("/", ":") or ROOT_PROJECT


class VaultTree:
    """A vault's folders. Paths have `/` and start at `root`, whose own path is empty."""

    def __init__(
        self,
        root: str,
        exclude: Sequence[str] | None,
        skip: Sequence[str] = (),
        dialect: Dialect = USUAL,
    ) -> None:
        self.root = root
        self.dialect = dialect
        self._skipped = {relative(path, root) for path in skip if is_inside(path, root)}
        self._excluded = _matcher(_template_folders(root) if exclude is None else exclude)

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/")) if path else self.root

    def excludes(self, path: str) -> bool:
        return bool(self._excluded and self._excluded.fullmatch(composed(path)))

    def admits_folder(self, folder: str) -> bool:
        """Whether notes may be in `folder`, going by its path alone."""
        while folder:
            if self._skips(folder):
                return False
            folder = folder.rpartition("/")[0]
        return True

    def admits_note(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return is_note_name(name) and not self.excludes(path) and self.admits_folder(folder)

    def note_names(self, folder: str) -> list[str]:
        """The notes in one folder. Raises a FileError if it can't be listed."""
        return self._notes_among(folder, self._entries(folder))

    def project_folders(self) -> list[str]:
        return [
            folder
            for folder, entries in self.walk()
            if (folder and "/" not in folder)
            or any(self._notes_among(folder, [entry]) for entry in entries or ())
            or entries is None
            or self._declares_project(folder, entries)
        ]

    def walk(self) -> Iterator[tuple[str, list[os.DirEntry[str]] | None]]:
        """Each folder that may hold notes, with its entries, or None if it can't be listed.

        No link to a folder is followed: it leads out, or to notes that are listed already.
        """
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            try:
                entries = self._entries(folder)
            except FileError:
                yield folder, None
                continue
            yield folder, entries
            inner = (join(folder, e.name) for e in entries if e.is_dir(follow_symlinks=False))
            waiting += (path for path in inner if not self._skips(path))

    def _skips(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        if name.startswith(".") or name.lower() in _SKIPPED_FOLDERS or folder in self._skipped:
            return True
        return self.excludes(folder) or self.excludes(folder + "/")

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.absolute(folder)) as entries:
                return list(entries)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise FileError(
                folder or ".",
                f"can't be listed: {error.strerror}",
                "check the folder's permissions",
            ) from None

    def _notes_among(self, folder: str, entries: Iterable[os.DirEntry[str]]) -> list[str]:
        names = [
            entry.name
            for entry in entries
            if is_note_name(entry.name) and not entry.is_dir(follow_symlinks=False)
        ]
        if self._excluded:
            return [name for name in names if not self.excludes(join(folder, name))]
        return names

    def _declares_project(self, folder: str, entries: Iterable[os.DirEntry[str]]) -> bool:
        """Whether a folder without notes has an `index.md` that is more than an ordinary note."""
        for entry in entries:
            if entry.name in MANIFEST_NAMES:
                data = obsidian.read_quietly(self.absolute(join(folder, entry.name)), self.root)
                return bool(re.search(rb"(?m)^(?:type: *project\s|buckets:)", data))
        return False


def _matcher(globs: Sequence[str]) -> re.Pattern[str] | None:
    """As in .gitignore, a glob with no slash before its end matches a name at any depth."""
    if not globs:
        return None
    forms: list[str] = []
    for glob in globs:
        path = composed(glob).rstrip("/")
        anywhere = "/" not in path or path.startswith("**/")
        path = path.removeprefix("**/").removeprefix("./").lstrip("/")
        for form in {path, path.replace("/**/", "/")} - {""}:
            forms += (form, f"*/{form}") if anywhere else (form,)
    return re.compile("|".join(map(translate, forms))) if forms else None


def _template_folders(root: str) -> list[str]:
    """Globs for the folders that Obsidian's settings name as holding templates."""
    return ["/" + re.sub(r"[*?[]", r"[\g<0>]", each) for each in obsidian.template_folders(root)]
