"""The `[[wiki links]]` and Markdown links in a text that lead to one file."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from dibs.core.citations import Citation
from dibs.vault.ids import SUFFIX, caseless

_WIKI_LINK = r"\[\[([^\[\]|#\\\r\n]++)(?=[|#\\]|\]\])"
_MARKDOWN_LINK = (
    r"(?m)(?:\]\(|^ {0,3}\[[^\[\]\r\n]++\]:)[ \t]*+"
    r"(?:<([^<>#\r\n]++)|((?:[^\s()<>#]|\([^\s()]*+\))++))"
)


class Rename:
    """A file's old path and new name. Every path starts at the worktree's top."""

    def __init__(self, path: str, new_name: str, vault: str, *, exact: bool, unique: bool) -> None:
        """`unique` says that no other note of the vault has the file's name."""
        self._path = caseless(path)
        self._new_name = new_name
        self._vault = vault
        self._exact = exact
        self._unique = unique

    def citations(self, source: str, text: str) -> Iterator[Citation]:
        """The links to the file in `text`, which is the file at `source`."""
        folder = posixpath.dirname(source)
        if not self._vault or source.startswith(self._vault + "/"):
            for link in re.finditer(_WIKI_LINK, text):
                target = link[1].strip()
                suffix = "" if target.lower().endswith(SUFFIX) else SUFFIX
                if self._leads_here(folder, target + suffix, by_name=True):
                    end = link.start(1) + len(link[1].rstrip())
                    yield self._citation(target, end, self._new_name.removesuffix(suffix))
        for link in re.finditer(_MARKDOWN_LINK, text):
            target = link[1] or link[2]
            if self._leads_here(folder, unquote(target), by_name=False):
                yield self._citation(target, link.end(), quote(self._new_name))

    def _leads_here(self, folder: str, target: str, *, by_name: bool) -> bool:
        starts = (self._vault, "") if target.startswith("/") else (folder, self._vault)
        for start in starts:
            if (
                caseless(posixpath.normpath(posixpath.join(start, target.lstrip("/"))))
                == self._path
            ):
                return start == folder or "/" in target or self._unique
        # Obsidian writes only as much of the path as tells the note from its namesakes.
        ends_so = self._path.endswith("/" + caseless(target))
        return by_name and ends_so and (self._unique or "/" in target)

    def _citation(self, target: str, end: int, new_name: str) -> Citation:
        return Citation(end - len(target.rpartition("/")[2]), end, new_name, self._exact)
