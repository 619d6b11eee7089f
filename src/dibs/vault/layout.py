"""Which folders of a vault are projects, and which files are notes."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from typing import NamedTuple

from dibs.core.errors import FileError
from dibs.core.memo import FileMemo
from dibs.core.paths import is_inside, relative
from dibs.vault import obsidian
from dibs.vault.dialect import USUAL, Dialect
from dibs.vault.ids import SUFFIX, caseless, composed
from dibs.vault.spellings import BEANS_SEPARATOR

ROOT_PROJECT = "_root"
ATTACHMENTS = "attachments"
ORDER_FILE = ".board.json"
MANIFEST_NAMES = ("index.md", "Index.md", "INDEX.md")

_MEDIA = "avif bmp gif heic jpeg jpg png svg webp pdf flac m4a mp3 ogg wav mkv mov mp4 webm"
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


class Contents(NamedTuple):
    """The names in one folder that a link can lead to, by their caseless form."""

    files: dict[str, list[str]]
    folders: dict[str, list[str]]
    #: The notes that beans named, by its id for them.
    beans: dict[str, list[str]]

    @classmethod
    def of(cls, files: Iterable[str], folders: Iterable[str]) -> "Contents":
        contents = cls({}, {}, {})
        for name in sorted(files):
            contents.files.setdefault(caseless(name), []).append(name)
            if BEANS_SEPARATOR in name and is_note_name(name):
                contents.beans.setdefault(name.partition(BEANS_SEPARATOR)[0], []).append(name)
        for name in sorted(folders):
            contents.folders.setdefault(caseless(name), []).append(name)
        return contents

    def notes_named(self, name: str) -> list[str]:
        """The notes that a bare name means. As in an id, case matters."""
        alike = self.files.get(caseless(name + SUFFIX), ())
        exact = [each for each in alike if composed(stem_of(each)) == name and is_note_name(each)]
        return exact or self.beans.get(name, [])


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
        self._contents = FileMemo(_contents_of)
        self._skipped = {relative(path, root) for path in skip if is_inside(path, root)}
        self._excluded = _matcher(_template_folders(root) if exclude is None else exclude)

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/")) if path else self.root

    def excludes(self, path: str) -> bool:
        return bool(self._excluded and self._excluded.fullmatch(composed(path)))

    def hides(self, path: str) -> bool:
        """Whether `exclude` names a file, or a folder that it is in."""
        parts = path.split("/")
        above = ("/".join(parts[:n]) for n in range(1, len(parts) + 1))
        return any(self.excludes(each) or self.excludes(each + "/") for each in above)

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

    def contents(self, folder: str) -> Contents:
        """All that is in a folder, whether or not it is on a board."""
        return self._contents.get(self.absolute(folder))

    def project_folders(self) -> list[str]:
        """Those with notes, and each one at the top, unless it holds only pictures and the like."""
        found, for_notes, for_files = [], set(), set()
        for folder, entries in self.walk():
            top = folder.partition("/")[0]
            if entries is None or any(_is_shown_file(e) and not _is_media(e) for e in entries):
                for_notes.add(top)
            elif any(map(_is_shown_file, entries)):
                for_files.add(top)
            if (
                (folder and folder == top)
                or any(self._notes_among(folder, [entry]) for entry in entries or ())
                or entries is None
                or self._declares_project(folder, entries)
            ):
                found.append(folder)
        return [folder for folder in found if folder in for_notes or folder not in for_files]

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


def _is_shown_file(entry: os.DirEntry[str]) -> bool:
    return not entry.name.startswith(".") and not entry.is_dir(follow_symlinks=False)


def _is_media(entry: os.DirEntry[str]) -> bool:
    return entry.name.rpartition(".")[2].lower() in _MEDIA.split()


def _contents_of(folder: str) -> Contents:
    try:
        with os.scandir(folder) as entries:
            shown = [e for e in entries if not e.name.startswith(".") and e.name != "node_modules"]
    except OSError:
        return Contents.of((), ())
    folders = {entry.name for entry in shown if entry.is_dir(follow_symlinks=False)}
    return Contents.of((entry.name for entry in shown if entry.name not in folders), folders)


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
