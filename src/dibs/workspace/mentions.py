"""The places where a project's text names a record."""

import os
from collections.abc import Iterable, Iterator, Sequence

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.paths import relative
from dibs.core.text import clean
from dibs.formats.citations import LineFinder
from dibs.git import search
from dibs.git.home import Home
from dibs.model.card import FullCard
from dibs.model.plan import raw_text
from dibs.model.records import RecordKind, Renumbering
from dibs.workspace.results import Location


def files_that_may_hold(home: Home, needles: Iterable[str], paths: Sequence[str] = ()) -> list[str]:
    """In git, text files with any of `needles`, among the pathspecs; outside it, all Markdown."""
    if home.in_git:
        return search.files_holding(home.git, needles, paths)
    return sorted(files.markdown_below(home.root))


def read_texts(home: Home, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The raw text of those files that can be read."""
    for path in paths:
        try:
            data = files.read(os.path.join(home.root, path), home.root)
        except (FileError, FileNotFoundError):
            continue
        if b"\0" not in data:
            yield path, raw_text(data)


def files_naming(home: Home, path: str) -> list[str]:
    """The text files that hold the name of the file at `path`."""
    name = path.rpartition("/")[2]
    return [
        found for found, text in read_texts(home, files_that_may_hold(home, [name])) if name in text
    ]


def find_mentions(kind: RecordKind, root: str, card: FullCard) -> tuple[Location, ...]:
    own_path = relative(os.path.join(root, card.path), kind.home.root)
    texts = (clean(text) for _, text in read_texts(kind.home, [own_path]))
    record_id = kind.record_id(own_path, next(texts, "")) or card.id
    # What a new id and name would rewrite is exactly what names the record.
    change = Renumbering(record_id, record_id, own_path, f"{own_path[:-3]}-.md")
    found = set()
    for path, text in read_texts(kind.home, files_that_may_hold(kind.home, kind.needles(change))):
        if path != own_path and not kind.is_index(path):
            lines = LineFinder(text)
            cited = kind.citations(change, path, text)
            found |= {Location(path, lines.line_at(citation.start)) for citation in cited}
    return tuple(sorted(found))
