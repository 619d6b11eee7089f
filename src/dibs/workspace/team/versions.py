"""What each line of work has said of one card, and what it has changed in it."""

import posixpath
from contextlib import suppress
from typing import NamedTuple

from dibs.core.errors import DibsError
from dibs.model.card import Card, FullCard
from dibs.model.elsewhere import Elsewhere
from dibs.workspace.merging.records import Record
from dibs.workspace.team.all_branches import MergedBoard


class Version(NamedTuple):
    """A card before and after a line is merged in: None where it is absent, or can't be read."""

    line: Elsewhere
    before: FullCard | None
    after: FullCard | None
    uncommitted: bool
    #: Whether a merge would stop at it.
    conflicts: bool


def versions_of(board: MergedBoard, card: Card) -> list[Version]:
    """Newest first."""

    def read(record: Record | None) -> FullCard | None:
        with suppress(DibsError):
            if record:
                return board.real.card_in(posixpath.basename(record.path), board.view.data(record))
        return None

    record = board.view.record_of(card)
    if not record:
        return []
    versions = []
    for pending, line in board.view.changes(record):
        conflicts = pending in record.disputed
        # A merge that stops leaves the other side's words, so only the line's own copy has its.
        after = pending.own if pending.conflicted else pending.after
        before = read(pending.before or record.here)
        versions.append(Version(line, before, read(after), pending.uncommitted, conflicts))
    return sorted(versions, key=lambda version: version.line.time, reverse=True)
