"""Where a repository keeps its registers and documents."""

import os
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from dibs.core import files
from dibs.core.config import Config
from dibs.core.errors import FileError
from dibs.core.paths import DiskPath, TreePath, confined, is_inside, relative
from dibs.core.text import decode, slugify
from dibs.git.home import Home
from dibs.rfds import numbers

MAIN_NAMES = ("README.md", "index.md")
DETAILS, SKILL = "DETAILS.md", "SKILL.md"
PLAIN_FOLDERS = ("docs/rfd", "rfd", "doc/adr", "docs/adr", "docs/decisions")


class Entry(NamedTuple):
    """An RFD's folder or, with plain numbering, its file."""

    digits: str
    slug: str
    path: TreePath

    @property
    def number(self) -> int:
        return int(self.digits)

    @property
    def id(self) -> str:
        """What an `Rfd` has for its `number`."""
        return self.digits


def is_register_name(name: str) -> bool:
    return name == "SERIALS.usda" or (name.startswith("SERIALS-") and name.endswith(".usda"))


def join(folder: TreePath, name: str) -> TreePath:
    return f"{folder}/{name}" if folder else name


def parent(path: TreePath) -> TreePath:
    return path.rpartition("/")[0]


class Layout:
    """One look at the working tree. Take another after a write."""

    def __init__(self, home: Home, config: Config) -> None:
        self.root = home.root
        self._config = config
        #: The folder of the settings: a new register goes here.
        self.top = self._inside(config.folder)
        chosen = config.rfds.get("dir")
        self.chosen_folder = self._inside(config.path(chosen)) if chosen else None
        inner = join(self.top, "rfd") if self.chosen_folder is None else self.chosen_folder
        self.register_folders = list(dict.fromkeys([self.top, inner]))
        self._names: dict[str, list[str]] = {}
        self.registers = [
            join(folder, name)
            for folder in self.register_folders
            for name in self.names_in(folder)
            if name[0] == "S" and is_register_name(name)
        ]
        self.plain = not self.registers
        self.folder = self.plain_folder() if self.plain else self.site_folder()

    def absolute(self, path: TreePath) -> DiskPath:
        return f"{self.root}/{path}" if os.sep == "/" else os.path.join(self.root, *path.split("/"))

    def names_in(self, folder: TreePath) -> list[str]:
        if folder not in self._names:
            absolute = self.absolute(folder)
            is_folder = os.path.isdir(absolute)
            names = files.names_in(confined(absolute, self.root)) if is_folder else []
            self._names[folder] = sorted(names)
        return self._names[folder]

    def read(self, path: TreePath) -> str:
        """A file's clean text. A missing one raises FileNotFoundError."""
        return decode(files.read(self.absolute(path), self.root), path)

    def exists(self, path: TreePath) -> bool:
        return os.path.lexists(self.absolute(path))

    def entry(self, digits: str, title: str) -> Entry:
        """Where a document with this number and title belongs."""
        slug = slugify(title)
        if numbers.split_plain_name(f"{digits}-{slug}.md") != (digits, slug):
            slug = f"on-{slug}"  # `2026-03-04-outage` would read as a date
        return Entry(digits, slug, join(self.folder, f"{digits}-{slug}" + ".md" * self.plain))

    def entries(self) -> list[Entry]:
        """The documents with a well-formed number, in order."""
        if self.plain:
            return self.plain_entries(self.folder)
        found = self.numbered_folders(self.folder)
        found = [entry for entry in found if numbers.is_site_number(entry.digits)]
        # When git renames a folder, ignored files such as .DS_Store keep the old one in being.
        shared = {one.digits for one, other in pairwise(found) if one.digits == other.digits}
        return [entry for entry in found if entry.digits not in shared or self.markdown_in(entry)]

    def plain_entries(self, folder: TreePath, *, hexadecimal: bool = False) -> list[Entry]:
        found = [
            Entry(*parts, path)
            for name in self.names_in(folder)
            if (parts := numbers.split_plain_name(name, hexadecimal=hexadecimal))
            and not os.path.isdir(self.absolute(path := join(folder, name)))
        ]
        return sorted(found, key=lambda entry: int(entry.digits, 16))

    def strays(self) -> dict[TreePath, int]:
        """What has a number in a plain folder, under a name that dibs doesn't read."""
        names = self.names_in(self.folder) if self.plain else []
        return {join(self.folder, name): n for name in names if (n := numbers.stray_number(name))}

    def numbered_folders(self, folder: TreePath) -> list[Entry]:
        """The subfolders named like `1015-slug`, whether or not the number is well formed."""
        if not self.names_in(folder):
            return []
        with os.scandir(self.absolute(folder)) as listing:
            names = [item.name for item in listing if item.is_dir(follow_symlinks=False)]
        return [
            Entry(*parts, join(folder, name))
            for name in sorted(names)
            if (parts := numbers.split_name(name))
        ]

    def main_file(self, entry: Entry) -> TreePath:
        """The document itself; `README.md` if the folder has neither name."""
        if entry.path.endswith(".md") and not os.path.isdir(self.absolute(entry.path)):
            return entry.path
        paths = [f"{entry.path}/{name}" for name in MAIN_NAMES]
        return next((path for path in paths if self.exists(path)), paths[0])

    def read_main(self, entry: Entry) -> tuple[TreePath, str]:
        """The path and text of the document itself."""
        for path in [entry.path] if self.plain else [f"{entry.path}/{n}" for n in MAIN_NAMES]:
            try:
                return path, self.read(path)
            except FileNotFoundError:
                continue
        raise self.missing_readme(entry)

    def markdown_in(self, entry: Entry) -> list[str]:
        """The names of the Markdown files in an RFD's folder."""
        names = [] if self.plain else files.names_in(self.absolute(entry.path))
        return sorted(name for name in names if name.endswith(".md") and name[0] != ".")

    @staticmethod
    def missing_readme(entry: Entry) -> FileError:
        return FileError(
            entry.path,
            "has no README.md",
            f"remove the folder if git left it behind, or write one: # RFD {entry.digits}: Title",
            code="missing-readme",
        )

    def site_folder(self) -> TreePath:
        """Where the folders of a site's RFDs are: `rfd/`, unless they are at the top."""
        if self.chosen_folder is not None:
            return self.chosen_folder
        usual = join(self.top, "rfd")
        if any(map(numbers.split_name, self.names_in(usual))):
            return usual
        at_top = (entry for entry in self.numbered_folders(self.top) if self.is_rfd(entry))
        return self.top if any(at_top) else usual

    def is_rfd(self, entry: Entry) -> bool:
        """Whether a folder at the top, where `3d-models` may be too, says that it is an RFD."""
        try:
            return "RFD" in self.read(self.main_file(entry))[:4096]
        except (FileNotFoundError, FileError):
            return False

    def unregistered(self) -> FileError | None:
        """Why a repository whose RFDs are folders seems to have none: it has no register."""
        if not self.plain or self.entries():
            return None
        found = next(filter(self.is_rfd, self.numbered_folders(self.site_folder())), None)
        if found is None:
            return None
        return FileError(
            found.path,
            "is an RFD's folder, but there is no register (SERIALS.usda) to number it",
            "bring the register back, or start one for these: dibs rfd adopt --help",
            code="missing-row",
        )

    def plain_folder(self) -> TreePath:
        if self.chosen_folder is not None:
            return self.chosen_folder
        if ".adr-dir" in self.names_in(self.top):
            named = self.read(join(self.top, ".adr-dir")).strip().partition("\n")[0]
            if named:
                return self._inside(os.path.join(self._config.folder, named))
        folders = [join(self.top, folder) for folder in PLAIN_FOLDERS]
        used = (f for f in folders if any(map(numbers.split_plain_name, self.names_in(f))))
        present = (folder for folder in folders if os.path.isdir(self.absolute(folder)))
        return next(used, None) or next(present, folders[0])

    @property
    def cites_adrs(self) -> bool:
        """Whether `ADR 7` is a citation here."""
        return self.plain and "rfd" not in self.folder.rpartition("/")[2].lower()

    @property
    def noun(self) -> str:
        """What the documents are called here."""
        return "ADR" if self.cites_adrs else "RFD"

    def width(self, entries: Iterable[Entry]) -> int:
        """How many digits a plain number is padded to."""
        widths = [len(entry.digits) for entry in entries]
        if not widths:
            templates = filter(numbers.is_template, self.names_in(self.folder))
            widths = [len(parts[0]) for name in templates if (parts := numbers.split_name(name))]
        usual = 4 if self.cites_adrs else 3
        return max(sorted(set(widths)), key=widths.count, default=usual)

    def _inside(self, path: DiskPath) -> TreePath:
        real = os.path.realpath(path)
        if not is_inside(real, self.root):
            raise FileError(
                path,
                f"is the folder for RFDs, but is outside {self.root}",
                "name a folder inside it, in `dir` under [rfds] or in .adr-dir",
            )
        return "" if real == self.root else relative(real, self.root)
