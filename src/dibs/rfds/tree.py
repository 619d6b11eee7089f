"""One look at the working tree, and at which of its folders holds the documents."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core import files
from dibs.core.config import Config
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath, confined, is_inside, relative
from dibs.core.text import decode
from dibs.git.home import Home
from dibs.rfds import names, numbers
from dibs.rfds.names import MAIN_NAMES, Entry, join
from dibs.rfds.places import ADR_DIR, LOG4BRAINS, Places, awaits_documents

if TYPE_CHECKING:
    from dibs.formats.yaml import frontmatter
else:
    frontmatter = Later("dibs.formats.yaml.frontmatter")

#: These come before all other places, and in this order.
FIRST_PLACES = ("docs/rfd", "rfd", "doc/adr", "docs/adr", "docs/decisions")


def is_register_name(name: str) -> bool:
    return name == "SERIALS.usda" or (name.startswith("SERIALS-") and name.endswith(".usda"))


class Tree:
    """Take another after a write."""

    def __init__(self, home: Home, config: Config, places: Places) -> None:
        self.root = home.root
        self._config = config
        self._places = places
        #: The folder of the settings: a new register goes here.
        self.top = self._inside(config.folder)
        chosen = config.rfds.get("dir")
        self.chosen_folder = self._inside(config.path(chosen)) if chosen else None
        inner = join(self.top, "rfd") if self.chosen_folder is None else self.chosen_folder
        self.register_folders = list(dict.fromkeys([self.top, inner]))
        self._names: dict[str, list[str]] = {}
        self._subfolders: dict[str, list[str]] = {}
        self.registers = [
            join(folder, name)
            for folder in self.register_folders
            for name in self.names_in(folder)
            if name[0] == "S" and is_register_name(name)
        ]
        self.plain = not self.registers
        self.folder = self._plain_folder() if self.plain else self.site_folder()

    def absolute(self, path: TreePath) -> DiskPath:
        return f"{self.root}/{path}" if os.sep == "/" else os.path.join(self.root, *path.split("/"))

    def names_in(self, folder: TreePath) -> list[str]:
        if folder not in self._names:
            absolute = self.absolute(folder)
            is_folder = os.path.isdir(absolute)
            held = files.names_in(confined(absolute, self.root)) if is_folder else []
            self._names[folder] = sorted(held)
        return self._names[folder]

    def subfolders(self, folder: TreePath) -> list[str]:
        if not self.names_in(folder):
            return []
        if folder not in self._subfolders:
            with os.scandir(self.absolute(folder)) as listing:
                found = (item.name for item in listing if item.is_dir(follow_symlinks=False))
                self._subfolders[folder] = sorted(found)
        return self._subfolders[folder]

    def read(self, path: TreePath) -> str:
        """A file's clean text. A missing one raises FileNotFoundError."""
        return decode(files.read(self.absolute(path), self.root), path)

    def exists(self, path: TreePath) -> bool:
        return os.path.lexists(self.absolute(path))

    def numbered_folders(self, folder: TreePath) -> list[Entry]:
        """The subfolders named like `1015-slug`, whether or not the number is well formed."""
        return [
            Entry(*parts, join(folder, name))
            for name in self.subfolders(folder)
            if (parts := numbers.split_name(name))
        ]

    def main_file(self, entry: Entry) -> TreePath:
        """The document itself; `README.md` if the folder has neither name."""
        if entry.is_file and (self.plain or not os.path.isdir(self.absolute(entry.path))):
            return entry.path
        paths = [f"{entry.path}/{name}" for name in MAIN_NAMES]
        return next((path for path in paths if self.exists(path)), paths[0])

    def is_rfd(self, entry: Entry) -> bool:
        """Whether a folder at the top, where `3d-models` may be too, says that it is an RFD."""
        try:
            return "RFD" in self.read(self.main_file(entry))[:4096]
        except (FileNotFoundError, FileError):
            return False

    def site_folder(self) -> TreePath:
        """Where the folders of a site's RFDs are: `rfd/`, unless they are at the top."""
        if self.chosen_folder is not None:
            return self.chosen_folder
        usual = join(self.top, "rfd")
        if any(map(numbers.split_name, self.names_in(usual))):
            return usual
        return self.top if self._has_rfds_at_top() else usual

    def rivals(self) -> list[TreePath]:
        """The other folders that hold documents, unless a setting says which one is meant."""
        if not self.plain or self._named_folder is not None:
            return []
        return [folder for folder in self._places.everywhere() if folder != self.folder]

    @property
    def is_in_use(self) -> bool:
        return not self.plain or os.path.isdir(self.absolute(self.folder))

    @property
    def is_first_place(self) -> bool:
        return self.folder in self._first_places

    @cached_property
    def log4brains_folder(self) -> TreePath | None:
        if LOG4BRAINS not in self.names_in(self.top):
            return None
        path = join(self.top, LOG4BRAINS)
        before, opening, after = f"\n{self.read(path)}".partition("\n---\n")
        try:
            project = frontmatter.read(f"---\n{after if opening else before}---\n")[0].get(
                "project"
            )
        except FileError as error:
            raise FileError(
                path, "is not valid YAML", "mend it, or set `dir` under [rfds]"
            ) from error
        named = project.get("adrFolder") if isinstance(project, dict) else None
        return self._from_settings(named) if named and isinstance(named, str) else None

    @cached_property
    def _named_folder(self) -> TreePath | None:
        if self.chosen_folder is None and ADR_DIR in self.names_in(self.top):
            named = self.read(join(self.top, ADR_DIR)).strip().partition("\n")[0]
            return self._from_settings(named) if named else None
        return self.chosen_folder

    @property
    def _first_places(self) -> list[TreePath]:
        return [join(self.top, folder) for folder in FIRST_PLACES]

    def _plain_folder(self) -> TreePath:
        if self._named_folder is not None:
            return self._named_folder
        for folder in self._first_places:
            found = (names.plain_file(folder, name) for name in self.names_in(folder))
            if any(entry and entry.is_usual for entry in found):
                return folder
        if self.log4brains_folder is not None:
            return self.log4brains_folder
        present = [folder for folder in self._first_places if os.path.isdir(self.absolute(folder))]
        used = self._places.with_documents()
        if present and (present[0] in used or awaits_documents(self.names_in(present[0]))):
            return present[0]
        if used:
            return next((folder for folder in present if folder in used), used[0])
        if not self._places.is_apart(self.absolute(self.top)) and self._has_rfds_at_top():
            return self.top
        return next(iter(present or self._places.awaiting_documents() or self._first_places))

    def _has_rfds_at_top(self) -> bool:
        return any(map(self.is_rfd, self.numbered_folders(self.top)))

    def _from_settings(self, named: str) -> TreePath:
        return self._inside(os.path.join(self._config.folder, named))

    def _inside(self, path: DiskPath) -> TreePath:
        real = os.path.realpath(path)
        if not is_inside(real, self.root):
            raise FileError(
                path,
                f"is the folder for RFDs, but is outside {self.root}",
                f"name a folder inside it, in `dir` under [rfds], {ADR_DIR} or {LOG4BRAINS}",
            )
        return "" if real == self.root else relative(real, self.root)
