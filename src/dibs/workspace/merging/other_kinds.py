r"""git pairs files across folders, so an edit of a note can end up in a ticket or an RFD.

o---D   deletes a note, and adds to an RFD's folder a file from the same template
 \
  E     edits the note
"""

from collections.abc import Callable
from functools import cache

from dibs.workspace.merging.reading import Repository
from dibs.workspace.stores import Stores


def lines_of_other_kinds(repository: Repository, ours: str, theirs: str) -> Callable[[], set[str]]:
    """The lines of other kinds' records whose edits git could misplace, read only if asked for."""

    @cache
    def lines() -> set[str]:
        own = repository.kind
        found: set[str] = set()
        for kind in Stores(own.home.root).record_kinds():
            if kind.noun != own.noun and kind.home.root == own.home.root:
                other = Repository(kind).through(repository.git)
                matches = (m for m in other.matches(ours, theirs) if m.could_lose_edits)
                blobs = (b for m in matches for record in m.versions for b in record.files.values())
                found.update(*(other.contents.text(blob).splitlines() for blob in blobs))
        return found

    return lines
