"""The `[[wiki links]]` and Markdown links in a text. Every path starts at the worktree's top."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from dibs.core.paths import TreePath
from dibs.formats.citations import Citation
from dibs.formats.links import markdown_targets, wiki_links
from dibs.vault.ids import SUFFIX, caseless
from dibs.vault.resolver import Resolver


class Link(NamedTuple):
    #: As typed, without any `#heading`.
    target: str
    end: int
    is_wiki: bool
    #: The folder of the file that holds the link, and that of the vault.
    folder: TreePath
    vault: TreePath

    def resolve(self, resolver: Resolver) -> TreePath | None:
        """For a link whose paths start at the vault's top."""
        target = self.target if self.is_wiki else unquote(self.target)
        return resolver.resolve(target, self.folder, relative=not self.is_wiki)

    def leads_to(self, path: TreePath, *, unique: bool) -> bool:
        """`unique` says that no other file of the vault has this one's name."""
        path, target = caseless(path), self.target if self.is_wiki else unquote(self.target)
        if self.is_wiki and path.endswith(SUFFIX) and not target.lower().endswith(SUFFIX):
            target += SUFFIX
        for start in (self.vault, "") if target.startswith("/") else (self.folder, self.vault):
            if caseless(posixpath.normpath(posixpath.join(start, target.lstrip("/")))) == path:
                return start == self.folder or "/" in target or unique
        # Obsidian writes only as much of the path as tells a file from its namesakes.
        return self.is_wiki and path.endswith("/" + caseless(target)) and (unique or "/" in target)

    def with_name(self, name: str, *, exact: bool) -> Citation:
        if self.is_wiki and not self.target.lower().endswith(SUFFIX):
            name = name.removesuffix(SUFFIX)
        return self._replacing(self.target, self.end, name, exact)

    def with_folder(self, name: str, *, exact: bool) -> Citation | None:
        """Rename the folder that holds the file, unless the link doesn't name it."""
        folder, slash, file = self.target.rpartition("/")
        return self._replacing(folder, self.end - len(file) - 1, name, exact) if slash else None

    def _replacing(self, path: str, end: int, name: str, exact: bool) -> Citation:
        start = end - len(path.rpartition("/")[2])
        return Citation(start, end, name if self.is_wiki else quote(name), exact)


def links_in(text: str, source: TreePath, vault: TreePath) -> Iterator[Link]:
    """The links in the file at `source`. Wiki links mean something only inside the vault."""
    folder = posixpath.dirname(source)
    if not vault or source.startswith(vault + "/"):
        for target in (link.target(text) for link in wiki_links(text)):
            if name := target.of(text):
                yield Link(name, target.end, True, folder, vault)
    for target in markdown_targets(text):
        yield Link(target.of(text), target.end, False, folder, vault)
