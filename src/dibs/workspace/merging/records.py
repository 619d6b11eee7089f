"""Files grouped by record: the values that a merge by id works on."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from dibs.core.paths import TreePath
from dibs.core.text import clean, raw_text
from dibs.model.records import Gist, RecordKind

#: Names a file's bytes. Files with one blob are equal.
Blob = str
#: Some or all of the files of a commit or a worktree.
Tree = Mapping[TreePath, Blob]
Fetch = Callable[[Iterable[Blob]], Mapping[Blob, bytes]]
#: The name that `Record.files` gives to the main file, whatever it is called.
MAIN = ""


@dataclass(frozen=True, slots=True)
class Record:
    """One version of a ticket, task or RFD. An index counts as one too, with its path for an id."""

    id: str
    #: The main file's.
    path: TreePath
    #: `MAIN`, and the other files of a record that is a folder, by their paths inside it.
    files: Mapping[str, Blob]

    def path_of(self, name: str) -> TreePath:
        return f"{self.path.rpartition('/')[0]}/{name}" if name else self.path

    @property
    def tree(self) -> dict[TreePath, Blob]:
        return {self.path_of(name): blob for name, blob in self.files.items()}


class Contents:
    """The text of blobs, each fetched once, and many at a time where `load` is told of them."""

    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self._raw: dict[Blob, str] = {}

    def fetched_by(self, fetch: Fetch) -> "Contents":
        other = Contents(fetch)
        other._raw = self._raw
        return other

    def load(self, blobs: Iterable[Blob]) -> None:
        if wanted := set(blobs) - self._raw.keys():
            found = self._fetch(wanted)
            self._raw |= {blob: raw_text(found.get(blob, b"")) for blob in wanted}

    def raw(self, blob: Blob) -> str:
        """With the file's own BOM and line ends."""
        self.load([blob])
        return self._raw[blob]

    def text(self, blob: Blob) -> str:
        return clean(self.raw(blob))

    def keep(self, raw: str, blob: Blob = "") -> Blob:
        """Hold text that git doesn't have, such as a merge's result, and return its name."""
        blob = blob or f"kept:{len(self._raw)}"
        self._raw[blob] = raw
        return blob


@dataclass(frozen=True, slots=True)
class Reader:
    """Reads one kind's records out of trees."""

    kind: RecordKind
    contents: Contents

    def records(self, tree: Tree) -> list[Record]:
        kind = self.kind
        mains = sorted(filter(kind.holds, tree))
        if kind.id_in_text:
            self.contents.load(tree[path] for path in mains)
        folders: dict[TreePath, list[TreePath]] = {}
        for path in tree:
            if folder := kind.folder_of(path):
                folders.setdefault(folder, []).append(path)
        found = [Record(path, path, {MAIN: tree[path]}) for path in tree if kind.is_index(path)]
        for main in mains:
            folder = kind.folder_of(main)
            if (folder and folder not in folders) or not (found_id := self.id_of(main, tree[main])):
                continue
            others = (path for path in folders.pop(folder or "", ()) if path != main)
            files = {path.removeprefix(f"{folder}/"): tree[path] for path in others}
            found.append(Record(found_id, main, {MAIN: tree[main], **files}))
        return found

    def id_of(self, path: TreePath, blob: Blob) -> str | None:
        return self.kind.record_id(path, self.contents.text(blob) if self.kind.id_in_text else "")

    def place(self, path: TreePath, blob: Blob) -> tuple[str, str] | None:
        """The id that a file belongs to, and its name in `Record.files`."""
        main = main_file(self.kind, path)
        name = MAIN if main == path else path.removeprefix(f"{self.kind.folder_of(path)}/")
        record_id = self.id_of(main, blob) if main else None
        return (record_id, name) if record_id else None

    def text(self, record: Record) -> str:
        return self.contents.text(record.files[MAIN])

    def text_under(self, record_id: str, record: Record, name: str = MAIN) -> str:
        """One of a record's files, as it would read if the record had another id."""
        return self.contents.text(record.files[name]).replace(bare(record.id), bare(record_id))

    def gist(self, record: Record) -> Gist:
        return self.kind.gist(record.path, self.text(record))

    def slug(self, record: Record) -> str:
        return self.kind.slug(record.path, self.text(record) if self.kind.id_in_text else "")

    def is_only_a_path(self, record: Record) -> bool:
        """Whether this is a note with no `id`, so that renaming it makes another record of it."""
        return self.kind.id_in_text and not self.kind.stated_id(self.text(record))

    def same_files(self, one: Record | None, other: Record | None) -> bool:
        """Equal in their paths and their text, line ends aside."""
        ours, theirs = (record.tree if record else {} for record in (one, other))
        text = self.contents.text
        return ours.keys() == theirs.keys() and all(
            blob == theirs[path] or text(blob) == text(theirs[path]) for path, blob in ours.items()
        )


def main_file(kind: RecordKind, path: TreePath) -> TreePath | None:
    """A name for the main file of the record that `path` is part of, if it is part of one."""
    if kind.holds(path):
        return path
    return f"{folder}/README.md" if (folder := kind.folder_of(path)) else None


def equal_but_for_ids(one: str, other: str, *record_ids: str) -> bool:
    """Whether two texts differ only where they give these ids. `0004` may be written as `4`."""
    spellings = (
        rf"(?<!\d)0*{int(name)}(?!\d)" if name.isdecimal() else re.escape(name)
        for name in sorted(map(bare, record_ids), key=len, reverse=True)
    )
    any_id = re.compile("|".join(spellings))
    return any_id.split(one) == any_id.split(other)


def bare(record_id: str) -> str:
    """An id without the project or a word such as `RFD` in front of it."""
    return re.sub(r"^(?:RFD|ADR|RFC) ", "", record_id.rpartition("/")[2])
