"""Links to documents that move, and links inside them. The text may be raw."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.paths import DiskPath, TreePath, relative
from dibs.core.text import unix_line_ends
from dibs.formats.citations import Citation, rewrite
from dibs.formats.links import html_targets, label_before, markdown_targets
from dibs.formats.markdown import Fences
from dibs.git import search
from dibs.git.home import Home
from dibs.rfds.document.head import padded_like
from dibs.rfds.layout import Entry, parent

_NAME = r"(?<![\w-])[0-9][0-9a-f]{0,8}+-[\w-]++"
_LABEL_NUMBER = r"(?:(?:RFD|ADR|RFC)[ -]?)?([0-9][0-9a-f]*+)(?![\w-])"
_BEFORE_TITLE = r"(?:(?:(?:RFD|ADR|RFC)[ -]?)?[0-9]++(?:[.:]| [-\u2013\u2014])? )?"
_DEFINITION = r"\[([^\[\]]++)\]:[ \t]*+<?\Z"
#: What a label can't hold as it is: anywhere, and in a table.
_ESCAPED_MARKS = (r"[][\\]", r"[][\\|<]")
_LONGEST_PATH = 500


class Renaming(NamedTuple):
    """A document's two names. `new.path` may be a file in a folder where `old.path` was a file."""

    old: Entry
    new: Entry


def spellings(entry: Entry) -> list[str]:
    """A document's name as it is, and as an editor writes it in a link."""
    return list(dict.fromkeys([entry.stem, _encoded(entry).stem]))


def _encoded(entry: Entry) -> Entry:
    encode = partial(quote, errors="surrogateescape")
    return entry._replace(
        slug=encode(entry.slug),
        path=encode(entry.path),
        prefix=encode(entry.prefix),
        gap=encode(entry.gap),
    )


class Relinker:
    """Rewrites every mention of some documents' names at once."""

    def __init__(self, moves: Iterable[Renaming], exists: Callable[[str], bool]) -> None:
        self._moves = {
            spelt.old.stem: spelt
            for move in moves
            for spelt in (Renaming(*map(_encoded, move)), move)
        }
        self._exists = exists
        odd = sorted((s for s in self._moves if not re.fullmatch(_NAME, s)), key=len, reverse=True)
        self._pattern = re.compile(
            "|".join([*(rf"(?<![\w-]){re.escape(s)}(?![\w-])" for s in odd), _NAME])
        )

    def mentions(self, text: str) -> Iterator[tuple[re.Match[str], Renaming]]:
        found = self._pattern.finditer(text)
        for match in found:
            move = self._moves.get(match[0])
            # A name with no slug, such as `0007`, is also a number: it counts only in a path.
            if move and (move.old.slug or _is_in_path(text, match)):
                yield match, move

    def links(self, text: str, path: TreePath) -> Iterator[int]:
        """Where each path starts that leads from the file at `path` to one of the documents."""
        for match, move in self.mentions(text):
            folder = _path_before(text, match.start())
            if not self._means_another(move, folder, path):
                yield match.start() - len(folder)

    def edits(self, text: str, path: TreePath, new_path: TreePath) -> Iterator[Citation]:
        """The changes to the file at `path`, which is to be at `new_path`."""
        for match, move in self.mentions(text):
            folder = _path_before(text, match.start())
            if self._means_another(move, folder, path):
                continue
            start = match.start() - len(folder)
            yield from _label_edit(text, start, move)
            # Two documents that clash have one name, if it has no slug to tell them apart.
            exact = bool(move.old.slug)
            if move.old.path.replace(match[0], move.new.stem) == move.new.path:
                yield Citation(*match.span(), move.new.stem, exact=exact)
            else:
                end = match.end() + 3 * text.startswith(".md", match.end())
                target = _new_target(move, folder, path, new_path)
                yield Citation(start, end, target, exact=exact)

    def _means_another(self, move: Renaming, folder: str, path: TreePath) -> bool:
        if "://" in folder:
            # A commit keeps its old names, and every project has an ADR 1 of the same name.
            return (
                move.old.is_file
                or not move.old.slug
                or bool(re.search(r"/[0-9a-f]{7,64}/", folder))
            )
        name = folder + move.old.path.rpartition("/")[2]
        places = [_resolve(name, path), _resolve(name, "")]
        return move.old.path not in places and (not move.old.slug or any(map(self._exists, places)))


def _is_in_path(text: str, name: re.Match[str]) -> bool:
    return text.startswith(("/", ".md"), name.end()) or text.endswith(("/", "]("), 0, name.start())


def title_edits(text: str, starts: Iterable[int], old: str, new: str) -> Iterator[Citation]:
    """In the links whose addresses are at `starts`, a label that is the title, or ends with it."""
    spellings = dict.fromkeys(re.sub(marks, r"\\\g<0>", old) for marks in _ESCAPED_MARKS)
    titles = "|".join(map(re.escape, [*spellings, old]))
    label = re.compile(rf"\[{_BEFORE_TITLE}({titles})\]\(<?\Z")
    for start in starts:
        labels = [label.search(text, max(start - 2 * len(old) - 40, 0), start)]
        # The address may be that of a definition, `[name]: …`, for links such as `[Title][name]`.
        if name := re.compile(_DEFINITION).search(text, max(start - 200, 0), start):
            labels += re.finditer(
                rf"\[{_BEFORE_TITLE}({titles})\]\[(?i:{re.escape(name[1])})\]", text
            )
        for found in filter(None, labels):
            in_table = text.startswith("|", text.rfind("\n", 0, found.start()) + 1)
            yield Citation(*found.span(1), re.sub(_ESCAPED_MARKS[in_table], r"\\\g<0>", new))


def _path_before(text: str, offset: int) -> str:
    """The folders, or the start of a URL, that lead up to the name at `offset`."""
    backwards = text[max(offset - _LONGEST_PATH, 0) : offset][::-1]
    lead = re.split(r"[^\w.:@%~+/-]", backwards, maxsplit=1)[0][::-1]
    if not lead.endswith("/"):
        return ""
    return lead if "://" in lead else lead.rpartition(":")[2]


def _label_edit(text: str, target_start: int, move: Renaming) -> Iterator[Citation]:
    """The number in `[5. Use queues](…)` or `[0005](…)`."""
    if move.old.digits == move.new.digits:
        return
    label = label_before(text, target_start)
    number = label and re.compile(_LABEL_NUMBER).match(text, *label)
    if number and number[1].lstrip("0") == move.old.digits.lstrip("0"):
        yield Citation(
            *number.span(1), padded_like(number[1], move.new.digits), exact=bool(move.old.slug)
        )


def _new_target(move: Renaming, folder: str, path: TreePath, new_path: TreePath) -> str:
    """The new path, written from where the old one was: the file itself, or the top."""
    name = folder + move.old.path.rpartition("/")[2]
    if folder.startswith("/"):
        return f"/{move.new.path}"
    if _resolve(name, path) != move.old.path and not folder.startswith("."):
        return move.new.path
    return _relative(move.new.path, new_path)


def outward_edits(text: str, path: TreePath, new_path: TreePath) -> Iterator[Citation]:
    """The changes that keep a moving file's relative links on their targets."""
    if parent(path) == parent(new_path):
        return
    # Each line end keeps its length, so that the offsets hold for the raw text.
    fences = Fences(unix_line_ends(text.replace("\r\n", " \n")))
    for start, end in (*markdown_targets(text), *html_targets(text)):
        target = text[start:end].partition("?")[0]
        if not target or ":" in target or target[0] in "/{$\"'" or start in fences:
            continue
        line = text[max(start - _LONGEST_PATH, 0) : start].rpartition("\n")[2]
        if line.count("`") % 2:
            continue
        new = _relative(_resolve(target, path), new_path) + "/" * target.endswith("/")
        if posixpath.normpath(new) != posixpath.normpath(target):
            yield Citation(start, start + len(target), new)


def rebased(text: str, path: TreePath, new_path: TreePath) -> str:
    return rewrite(text, outward_edits(text, path, new_path))


def _resolve(target: str, path: TreePath) -> str:
    start = "" if target.startswith("/") else parent(path)
    return posixpath.normpath(posixpath.join(start, target.lstrip("/")))


def _relative(target: str, path: TreePath) -> str:
    return posixpath.relpath(f"/top/{target}", f"/top/{parent(path)}")


def files_holding(home: Home, needles: list[str], among: Sequence[str] = ()) -> list[str]:
    """The text files that may hold one of `needles`, less what git ignores. `among` are globs."""
    if home.in_git:
        return search.files_holding(home.git, needles, among)
    paths = (p for p in _walk(home.root) if not among or any(fnmatch(p, glob) for glob in among))
    return [path for path in paths if _holds(home.root, path, needles)]


def _walk(root: DiskPath) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name[0] != "."]
        yield from (relative(os.path.join(folder, name), root) for name in names)


def _holds(root: DiskPath, path: TreePath, needles: list[str]) -> bool:
    try:
        data = files.read(os.path.join(root, path), root)
    except (FileError, FileNotFoundError):
        return False
    return b"\0" not in data and any(os.fsencode(needle) in data for needle in needles)
