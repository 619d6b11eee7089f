"""The folders in which teams keep their decisions, and the search for them.

Every `dibs search` asks whether there are any, so this loads and lists as little as it can.
"""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dibs.core.config import Config
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath, is_inside, relative
from dibs.core.text import fold
from dibs.git.home import Home

if TYPE_CHECKING:
    from dibs.rfds import names
else:
    names = Later("dibs.rfds.names")

ADR_DIR, LOG4BRAINS = ".adr-dir", ".log4brains.yml"
DRAFTS = ("draft", "drafts", "wip")

# All of these are compared as `fold` gives them.
_OWN_NAMES = frozenset(
    {"adr", "adrs", "rfd", "rfds", "rfc", "rfcs", "decisionrecords", "decisionlog"}
    | {"architecturedecisions", "architecturaldecisions", "designdecisions"}
    | {"architecturedecisionrecords", "architecturaldecisionrecords", "activerfcs"}
)
_USUAL_NAMES = _OWN_NAMES | {"decisions", "text"}
_USUAL_PARENTS = frozenset(
    {"doc", "docs", "documentation", "architecture", "design", "dev", "developer", "development"}
    | {"engineering", "internal", "contributing", "rfc", "rfcs", ".github"}
)
# Other people's documents, examples, and folders that are large and hold none.
_PASSED_OVER = frozenset(
    {"nodemodules", "vendor", "thirdparty", "sitepackages", "target", "build", "dist", "pycache"}
    | {"test", "tests", "testdata", "fixtures", "example", "examples", "templates"}
    | {"ticket", "tickets"}
)
_NOT_OURS = (".git", "pyvenv.cfg", "CACHEDIR.TAG")
# Outside git, the top may be a person's whole home folder.
_DEEPEST_OUTSIDE_GIT = 5


class Places:
    """`apart` are folders, such as a vault, whose files are something else."""

    def __init__(self, home: Home, config: Config, apart: Sequence[DiskPath] = ()) -> None:
        self._home = home
        self._config = config
        self._top = os.path.realpath(config.folder)
        self._apart = apart
        self._found_afar: list[DiskPath] = []

    def may_have_any(self) -> bool:
        """False if there is no setting and no register, and none of the nearest places fits."""
        if "dir" in self._config.rfds:
            return True
        for folder, held in self._walk(nearby=True):
            is_named = ADR_DIR in held or LOG4BRAINS in held or "SERIALS.usda" in held
            if is_named or _fits(folder, held):
                return True
        return False

    def with_documents(self) -> list[TreePath]:
        """The nearest places that fit or, if none does, those anywhere; the shallowest first."""
        if found := self._fitting(nearby=True):
            return self._in_tree(found)
        # A command looks several times, and the whole tree may be large.
        if not self._found_afar or not all(_fits(f, _listing(f)[0]) for f in self._found_afar):
            self._found_afar = self._fitting(nearby=False)
        return self._in_tree(self._found_afar)

    def everywhere(self) -> list[TreePath]:
        return self._in_tree(self._fitting(nearby=False))

    def awaiting_documents(self) -> list[TreePath]:
        """The nearest places that were made for documents, and have none yet."""
        return self._in_tree(
            [
                folder
                for folder, held in self._walk(nearby=True)
                if folder != self._top and _name(folder) in _OWN_NAMES and awaits_documents(held)
            ]
        )

    def is_apart(self, folder: DiskPath) -> bool:
        return any(is_inside(folder, other) for other in self._apart)

    def _fitting(self, *, nearby: bool) -> list[DiskPath]:
        found: list[DiskPath] = []
        for folder, held in self._walk(nearby=nearby):
            # Some teams sort theirs into `rfcs/accepted/` and the like, and keep none above.
            above = os.path.dirname(folder)
            is_sorted = folder != self._top and _name(above) in _OWN_NAMES and above not in found
            is_sorted = is_sorted and _name(folder) not in DRAFTS
            if _fits(folder, held) or (is_sorted and _has_documents(folder, held, fewest_digits=3)):
                found.append(folder)
        if nearby or not found or not self._home.in_git:
            return found
        paths = [f"./{path}" for path in self._in_tree(found)]
        asked = os.fsencode("\0".join(paths))
        ignored = self._home.git.fields("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1))
        return [folder for folder, path in zip(found, paths, strict=True) if path not in ignored]

    def _walk(self, *, nearby: bool) -> Iterator[tuple[DiskPath, list[str]]]:
        waiting = [(self._top, 0)]
        for folder, depth in waiting:
            if self.is_apart(folder):
                continue
            held, subfolders = _listing(folder)
            if depth and any(name in held for name in _NOT_OURS):
                continue
            yield folder, held
            if depth == _DEEPEST_OUTSIDE_GIT and not self._home.in_git:
                continue
            for name in subfolders:
                folded = fold(name)
                is_near = folded in _USUAL_PARENTS or folded in _USUAL_NAMES
                if is_near or not (nearby or name[0] == "." or folded in _PASSED_OVER):
                    waiting.append((os.path.join(folder, name), depth + 1))

    def _in_tree(self, folders: list[DiskPath]) -> list[TreePath]:
        root = self._home.root
        return ["" if folder == root else relative(folder, root) for folder in folders]


def awaits_documents(held: list[str]) -> bool:
    return all(name[0] == "." for name in held) or any(map(names.is_template, held))


def _name(folder: DiskPath) -> str:
    """Less any number that gives it a place in a site's menu, as in `03-adr`."""
    return fold(os.path.basename(folder)).lstrip("0123456789")


def _listing(folder: DiskPath) -> tuple[list[str], list[str]]:
    """All the names in a folder, and those of its subfolders."""
    try:
        with os.scandir(folder) as listing:
            items = list(listing)
        subfolders = sorted(item.name for item in items if item.is_dir(follow_symlinks=False))
    except OSError:  # nobody has said that the documents are here
        return [], []
    return [item.name for item in items], subfolders


def _fits(folder: DiskPath, held: list[str]) -> bool:
    name = _name(folder)
    if name not in _USUAL_NAMES:
        # Files such as `adr-001-x.md` say what they are, wherever they are.
        prefixed = (
            names.plain_file("", each) for each in held if each[:3].lower() in ("adr", "rfd")
        )
        return any(
            entry and entry.digits and (entry.slug or entry.digits[0] == "0") for entry in prefixed
        )
    if name in _OWN_NAMES and any("." in each and names.stray_number(each) for each in held):
        return True
    # The chapters of a book are numbered too, but with fewer digits.
    return _has_documents(folder, held, fewest_digits=4 * (name == "text"))


def _has_documents(folder: DiskPath, held: list[str], *, fewest_digits: int) -> bool:
    found = ((each, names.plain_file("", each) or names.plain_folder("", each)) for each in held)
    return any(
        entry and len(entry.digits) >= fewest_digits and (entry.is_file or _has_main(folder, each))
        for each, entry in found
    )


def _has_main(folder: DiskPath, name: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name, main)) for main in names.MAIN_NAMES)
