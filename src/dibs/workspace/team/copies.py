r"""Telling each event once, though a squash, a rebase or a pick has written it again.

    o---S---R   S is A and B squashed, and R reopens the ticket
     \
      A---B     A starts it, and B closes it

S closes the ticket without having B behind it, so it is a copy. If a commit after R closes it,
that is news, since S is behind it.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from dibs.git.graph import Ancestry
from dibs.git.log import Commit
from dibs.workspace.team.events import Deed


@dataclass(eq=False, slots=True)
class Told:
    commit: Commit
    #: Its place among the deeds of its commit.
    place: int
    deed: Deed
    #: The blob that the commit left the record with; empty if it deleted it.
    version: str
    #: The other commits that have it, or that took in what came after it.
    copies: list[str] = field(default_factory=list)


def once_each(found: Iterable[Told], ancestry: Ancestry, mainline: set[str]) -> list[Told]:
    """One record's deeds, oldest first, less the copies. Squashes are made on `mainline`."""
    kept: list[Told] = []
    by_mark: dict[Hashable, list[Told]] = {}
    squashed: list[tuple[Told, str]] = []
    for told in found:
        if squashed and squashed[0][1] != told.commit.id:
            _take_in(kept, squashed, ancestry)
        originals = [
            _original(told, by_mark.get(mark, []), ancestry, mainline) for mark in told.deed.marks
        ]
        # A merge's own changes are told against one parent, and mostly come from the other.
        is_merge = bool(told.commit.parents[1:])
        pairs = zip(told.deed.marks, originals, strict=True)
        if not all(original or (is_merge and mark in by_mark) for mark, original in pairs):
            kept.append(told)
            for mark in told.deed.marks:
                by_mark.setdefault(mark, []).append(told)
            continue
        for original in dict.fromkeys(filter(None, originals)):
            original.copies.append(told.commit.id)
            if not _is_rewritten(original, told):
                # A new card's squash says nothing of its edits, but it is equal to the last.
                equals = [each for each in kept if told.version and each.version == told.version]
                squashed += ((each, told.commit.id) for each in (original, *equals[-1:]))
            elif ancestry.is_preferred(told.commit.id, original.commit.id):
                original.copies.append(original.commit.id)
                original.commit = told.commit
    _take_in(kept, squashed, ancestry)
    return kept


def _original(
    told: Told, earlier: list[Told], ancestry: Ancestry, mainline: set[str]
) -> Told | None:
    commit = told.commit
    unseen = [
        each
        for each in earlier
        if not any(ancestry.leads_to(c, commit.id) for c in (each.commit.id, *each.copies))
    ]
    if rewritten := next((each for each in unseen if _is_rewritten(each, told)), None):
        return rewritten
    if told.deed.event == "started" and commit.id not in mainline:
        # Two people who start one ticket on two branches have each started it.
        unseen = [each for each in unseen if each.commit.author == commit.author]
    return unseen[-1] if unseen else None


def _is_rewritten(one: Told, other: Told) -> bool:
    """A rebase or a pick keeps a commit's author and time."""
    return (one.commit.author, one.commit.time) == (other.commit.author, other.commit.time)


def _take_in(kept: list[Told], squashed: list[tuple[Told, str]], ancestry: Ancestry) -> None:
    """A squash has behind it, in effect, all that its originals have."""
    for original, squash in squashed:
        for each in kept:
            if squash not in each.copies and ancestry.leads_to(each.commit.id, original.commit.id):
                each.copies.append(squash)
    squashed.clear()
