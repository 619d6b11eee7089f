"""Which record on our side is which on theirs, and the version that both began from."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar

from dibs.core.paths import TreePath
from dibs.model.merging import same_record
from dibs.workspace.merging.records import MAIN, Blob, Reader, Record, Tree, bare, equal_but_for_ids
from dibs.workspace.merging.side import Side, Work, group_by_id

_Version = TypeVar("_Version", bound=Hashable)
#: By a file's name in its folder: one version, as it reads under each side's id.
_InCommon = dict[str, tuple[Blob, Blob]]


@dataclass(frozen=True, slots=True)
class Match:
    """One record's three versions. Each is None where the record is absent."""

    base: Record | None
    ours: Record | None
    theirs: Record | None

    @property
    def versions(self) -> list[Record]:
        return [record for record in (self.ours, self.theirs, self.base) if record]

    @property
    def paths(self) -> set[str]:
        return {path for record in self.versions for path in record.tree}

    @property
    def could_lose_edits(self) -> bool:
        """Whether one side changed a file that the other took away, which git may pair with any."""
        base, sides = self.base, (self.ours, self.theirs)
        # After a squash, git's base is an older one, from which the squashing side has changed.
        if not base or (base in sides and not isinstance(self, Squashed)):
            return False
        return any(not side or side.tree.keys() != base.tree.keys() for side in sides)


@dataclass(frozen=True, slots=True)
class Squashed(Match):
    r"""Both sides' own commits hold one version, so that is the base, and not git's.

    o---S---R   theirs: S is A squashed or picked, and R reopens the ticket
     \
      A---B     ours: A closes the ticket, and B comments on it

    From o, only our side changed the status, and the reopening would be lost.
    """


@dataclass(frozen=True, slots=True)
class Rivals(Match):
    r"""Each side gave one id to a record of its own: a clash.

    o---W   theirs
     \
      L     ours
    """


@dataclass(frozen=True, slots=True)
class RenumberedTwice(Match):
    r"""Each side has repaired one clash by itself, and so one record has two new ids.

    o---W---L'--Q   theirs: W adds the winner, L' is L picked, and Q renumbers it
     \
      L---R         ours: L adds the loser, and R renumbers it

    `base` is the version that both had, under our id, so that their id reads as a change.
    """

    #: The base to use instead if it is our id that has landed.
    base_under_their_id: Record


def match_records(reader: Reader, base: Tree, ours: Side, theirs: Side) -> list[Match]:
    """The trees may leave out any record that all three have unchanged."""
    inherited = reader.records(base)
    mine, other = (Work(reader, inherited, side) for side in (ours, theirs))
    for old in inherited:
        mine.follow(old, other.heir(old))
        other.follow(old, mine.heir(old))
    shared = _SharedVersions(reader, mine, other)
    matches = [Match(old, mine.heir(old), other.heir(old)) for old in inherited]
    matches += _additions(reader, mine, other, shared)
    return list(map(shared.as_base_of, _with_twice_renumbered(reader, mine, other, matches)))


def with_rivals_apart(
    matches: Sequence[Match], with_base: Callable[[], Sequence[Match]]
) -> list[Match]:
    r"""A pick's `matches`, in which our record is not taken for a retitle of its rival.

    o---W---E   E, which edits or deletes W's record, is picked
     \
      L         ours has another record under that id, as `with_base` (merging W) shows
    """
    contested = [m for m in matches if m.base and m.ours and m.ours != m.base != m.theirs]
    rivals = [(m.ours, m.theirs) for m in with_base() if isinstance(m, Rivals)] if contested else []

    def apart(match: Match) -> Match:
        if match not in contested or (match.ours, match.base) not in rivals:
            return match
        if not match.theirs:
            return Match(None, match.ours, None)
        return Rivals(match.base, match.ours, match.theirs)

    return list(map(apart, matches))


def _additions(
    reader: Reader, mine: Work, other: Work, shared: "_SharedVersions"
) -> Iterator[Match]:
    theirs_by_id = group_by_id(other.added)
    pairs = [
        Match(None, ours, theirs_by_id[ours.id].pop(0) if theirs_by_id[ours.id] else None)
        for ours in mine.added
    ]
    pairs += (Match(None, None, theirs) for left in theirs_by_id.values() for theirs in left)
    reader.contents.load(r.files[MAIN] for p in pairs if p.ours and p.theirs for r in p.versions)
    lone = [pair for pair in pairs if not (pair.ours and pair.theirs)]
    for pair in pairs:
        ours, theirs = pair.ours, pair.theirs
        if not (ours and theirs):
            continue
        if shared.exist_for(ours) or _are_one(reader, mine.versions(ours), other.versions(theirs)):
            yield pair
            continue
        their_lone = [match.theirs for match in lone if match.theirs]
        our_lone = [match.ours for match in lone if match.ours]
        if copy := _renumbered_copy(reader, ours, mine, other, their_lone):
            lone.remove(Match(None, None, copy.now))
            yield from (Squashed(copy.shared, ours, copy.now), Match(None, None, theirs))
        elif copy := _renumbered_copy(reader, theirs, other, mine, our_lone):
            lone.remove(Match(None, copy.now, None))
            yield from (Squashed(copy.shared, copy.now, theirs), Match(None, ours, None))
        else:
            yield Rivals(None, ours, theirs)
    yield from lone


def _with_twice_renumbered(
    reader: Reader, mine: Work, other: Work, matches: Sequence[Match]
) -> Iterator[Match]:
    """`matches`, but a record to which the sides gave different new ids is one match."""
    ours, theirs = [], []
    for match in matches:
        base, one, two = match.base, match.ours, match.theirs
        if any(map(reader.is_only_a_path, match.versions[:1])):
            yield match  # its id is its file's name, and a new name is no repair
        elif base and one and two and len({bare(record.id) for record in match.versions}) == 3:
            yield _twice(reader, base, one, two, {})
        elif one and not two and one.id != (base and base.id):
            ours.append(match)
        elif two and not one and two.id != (base and base.id):
            theirs.append(match)
        else:
            yield match
    # A squash may hide one side's renumbering, so each side's is looked for.
    for shared, one, two in _take_copies(reader, mine, ours, other, theirs):
        yield _twice(reader, shared, one, two, _files_in_common(reader, mine, one, other, two))
    for shared, two, one in _take_copies(reader, other, theirs, mine, ours):
        yield _twice(reader, shared, one, two, _files_in_common(reader, mine, one, other, two))
    yield from (*ours, *theirs)


def _take_copies(
    reader: Reader, work: Work, lone: list[Match], other: Work, other_lone: list[Match]
) -> Iterator[tuple[Record, Record, Record]]:
    """Takes out each record that `work` renumbered. Gives the shared version, it and its copy."""
    contested = bool(lone) and any(work.versions(match.versions[0])[1:] for match in other_lone)
    for match in list(lone) if other_lone else ():
        record = match.versions[0]
        former = work.former_versions(record)
        for candidate in other_lone if former or contested else ():
            copy = candidate.versions[0]
            if shared := (
                _before_renumbering(reader, former, other, copy)
                if former
                else _renumbered_on_arrival(reader, work, record, other, copy)
            ):
                lone.remove(match)
                other_lone.remove(candidate)
                # git's base has the files of a record's folder that neither side has written.
                whole = (b for b in (match.base, candidate.base) if b and b.path == shared.path)
                files = {**next(whole, shared).files, **shared.files}
                yield replace(shared, files=files), match.versions[0], copy
                break


def _before_renumbering(
    reader: Reader, former: Sequence[Record], other: Work, copy: Record
) -> Record | None:
    if copy.id == former[0].id:
        return None
    return _first_in_common(reader, former, (*other.versions(copy), *other.former_versions(copy)))


def _renumbered_on_arrival(
    reader: Reader, work: Work, record: Record, other: Work, copy: Record
) -> Record | None:
    r"""The version of `copy` that this side has only ever committed under a new id.

    o---W           the other side
     \
      L---W'---R    W' picks W, which loses its id to L on the way; R renumbers L too
    """
    if not work.versions(copy)[1:]:
        return None
    return _first_in_common(reader, other.versions(copy), work.versions(record))


def _twice(
    reader: Reader, shared: Record, ours: Record, theirs: Record, in_common: _InCommon
) -> RenumberedTwice:
    def base(now: Record, side: int) -> Record:
        start = _under_id_of(reader, now, shared)
        later = {name: blobs[side] for name, blobs in in_common.items()}
        return replace(start, files={**start.files, **later})

    return RenumberedTwice(base(ours, 0), ours, theirs, base(theirs, 1))


def _files_in_common(
    reader: Reader, work: Work, record: Record, other: Work, copy: Record
) -> _InCommon:
    """For each other file of a folder that has two ids, the last version that both have held."""
    text, theirs = reader.contents.text, other.folder_versions(copy)
    found = {}
    for name, blobs in work.folder_versions(record).items():
        copies = theirs.get(name, [])
        pairs = [
            (one, two)
            for one, two in product(blobs, copies)
            if one == two or equal_but_for_ids(text(one), text(two), record.id, copy.id)
        ]
        if pairs and (last := _latest(pairs, sorted(pairs, key=lambda p: copies.index(p[1])))):
            found[name] = last
    return found


def _first_in_common(
    reader: Reader, versions: Sequence[Record], others: Sequence[Record]
) -> Record | None:
    """The first of `versions` that one of `others` equals in all but its id."""
    for version in versions:
        namesakes = (other for other in others if reader.slug(other) == reader.slug(version))
        text = reader.text(version)
        if any(equal_but_for_ids(text, reader.text(o), version.id, o.id) for o in namesakes):
            return version
    return None


def _under_id_of(reader: Reader, now: Record, version: Record) -> Record:
    """An earlier version, as it would be with the id that the record has now."""
    path = now.path
    if not reader.kind.id_in_text:
        start, _, end = path.rpartition(reader.slug(now) or "\0")
        path = start + reader.slug(version) + end if start else path
    texts = {name: reader.text_under(now.id, version, name) for name in version.files}
    return Record(now.id, path, {name: reader.contents.keep(text) for name, text in texts.items()})


def _are_one(reader: Reader, ours: Sequence[Record], theirs: Sequence[Record]) -> bool:
    """The one question that likeness answers: whether two additions of an id are no clash."""
    reader.contents.load(record.files[MAIN] for record in (*ours, *theirs))
    if reader.kind.is_index(ours[0].path):
        return True
    mine, others = (set(map(reader.gist, side)) for side in (ours, theirs))
    return any(same_record(one, other) for one in mine for other in others)


class _Copy(NamedTuple):
    #: The version that both sides had, under the old id.
    shared: Record
    #: The record as the other side has it now.
    now: Record


def _renumbered_copy(
    reader: Reader, record: Record, work: Work, other: Work, added: Sequence[Record]
) -> _Copy | None:
    r"""A record of `work`'s among those that the other side has `added`, under a new id.

    o---W---S   the other side: W adds the winner, and S is L and R squashed
     \
      L---R     L adds the loser, and R renumbers it
       \
        E       this side still has the old id
    """
    versions = work.versions(record)
    slugs = set(map(reader.slug, versions))
    for now in added:
        copies = [copy for copy in other.versions(now) if reader.slug(copy) in slugs]
        if copies and (version := _first_in_common(reader, versions, copies)):
            in_common = _files_in_common(reader, work, record, other, now)
            files = {name: blob for name, (blob, _) in in_common.items()}
            return _Copy(replace(version, files={MAIN: version.files[MAIN], **files}), now)
    return None


class _SharedVersions:
    """The versions of files that both sides' own commits hold, byte for byte."""

    def __init__(self, reader: Reader, mine: Work, other: Work) -> None:
        self._reader = reader
        self._sides = mine, other

    def exist_for(self, record: Record) -> bool:
        return (record.id, MAIN) in self._files

    def as_base_of(self, match: Match) -> Match:
        if isinstance(match, Rivals | Squashed | RenumberedTwice) or match.ours == match.theirs:
            return match
        # A version from before a new id was given may be the other record's.
        first, *others = {record.id for record in match.versions}
        if others or first not in self._ids or not self._is_alone(match):
            return match
        names = (name for record_id, name in self._files if record_id == first)
        latest = {name: found for name in names if (found := _latest(*self._files[first, name]))}
        start = match.base or (Record(first, "", {}) if MAIN in latest else None)
        if not start or not latest:
            return match
        files = {**start.files, **{name: blob for name, (_, blob) in latest.items()}}
        base = replace(start, path=latest[MAIN][0] if MAIN in latest else start.path, files=files)
        return Squashed(base, match.ours, match.theirs)

    def _is_alone(self, match: Match) -> bool:
        """Where two records have the id, it doesn't say whose a version was."""
        record_id = match.versions[0].id
        if len(match.versions) == 1 and any(side.gave_twice(record_id) for side in self._sides):
            return False  # a clash's winner, whose loser both sides held and renumbered
        return not any(side.has_two_under(record_id) for side in self._sides)

    @cached_property
    def _ids(self) -> set[str]:
        return {record_id for record_id, _ in self._files}

    @cached_property
    def _files(self) -> dict[tuple[str, str], tuple[list[tuple[TreePath, Blob]], ...]]:
        """For each id and file: the shared versions as each side wrote them, newest first."""
        mine, other = self._sides
        ours = mine.written()
        theirs = other.written() if ours else []
        both = set(ours) & set(theirs)
        self._reader.contents.load(blob for _, blob in both)
        found: dict[tuple[str, str], tuple[list[tuple[TreePath, Blob]], ...]] = {}
        for side, written in enumerate((ours, theirs)):
            for version in written:
                if version in both and (place := self._place(*version)):
                    found.setdefault(place, ([], []))[side].append(version)
        # Two RFDs with one number and one title make equal registers, though nothing was squashed.
        indexes = {place for place in found if self._reader.kind.is_index(place[0])}
        if not any(name == MAIN for _, name in found.keys() - indexes):
            return {place: versions for place, versions in found.items() if place not in indexes}
        return found

    def _place(self, path: TreePath, blob: Blob) -> tuple[str, str] | None:
        """The id that a file belongs to, and its name in `Record.files`."""
        kind = self._reader.kind
        if kind.is_index(path):
            return path, MAIN
        return self._reader.place(path, blob)


def _latest(ours: Sequence[_Version], theirs: Sequence[_Version]) -> _Version | None:
    """None if the sides disagree about which came last, since git's base is then the safer one."""
    return ours[0] if ours[0] == theirs[0] else None
