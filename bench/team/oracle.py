"""What a merge should give: each side's changes under their record, and no other change."""

from collections import defaultdict
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from bench.team.reading import REDACTED, REGISTER

#: A ticket's statuses and a note's, each in order.
STAGES = ("Todo", "In Progress", "Done", "todo", "in-progress", "done")


class Conflict(Enum):
    """Why git stopped. Only the first three need a person."""

    TWO_WAYS = "one field or line set two ways"
    DELETION = "a deletion against a change"
    CLASH = "a clash, or its repair"
    MOVED = "an RFD's folder or a note renamed"
    RETITLE = "a ticket's file renamed"
    FALSE_PAIR = "a deleted record that git took for a new one"
    SHARED_FILE = "the register or the board's order"
    NEEDLESS = "different parts of one record"


class Wrong(NamedTuple):
    """Something amiss in a result. It is excused if any of `refs` is."""

    refs: frozenset[str]
    what: str
    #: The file of a citation that names something else.
    citing: str | None = None


class Merge:
    """Two trees and their bases, of which there are several after merges that cross."""

    def __init__(self, history, bases, ours, theirs):
        self.history, self.bases, self.ours, self.theirs = history, bases, ours, theirs
        self.trees = (*bases, ours, theirs)
        self.refs = sorted({record.ref for tree in self.trees for record in tree.records})

    def bases_of(self, ref):
        return [base.get(ref) for base in self.bases]

    def wrongs(self, result):
        """What is amiss in a result of git's, which has asked nobody anything."""
        records, rows = self._record_wrongs(result, (), ()), self._row_wrongs(result)
        return self._decidable(result, [*records, *rows, *self._citation_wrongs(result)])

    def wrongs_after_repair(self, result, by_hand):
        """The same, once clashes may have new ids and a person has chosen a side in `by_hand`."""
        renumbered = set(filter(self.has_clashed, self.refs))
        # A deleted RFD's number is retired for good, even if its text is kept for a change to it.
        kept = {ref for ref in self.refs if Conflict.DELETION in self._reasons(ref)}
        rows = self._row_wrongs(result, {r.place for r in result.records if r.ref in kept})
        records = self._record_wrongs(result, renumbered, by_hand)
        return self._decidable(result, [*records, *rows, *self._citation_wrongs(result)])

    def _decidable(self, result, wrongs):
        return [wrong for wrong in wrongs if not wrong.refs & self.left_as_two(result)]

    def _record_wrongs(self, result, renumbered, by_hand):
        holders = defaultdict(set)
        for record in result.records:
            holders[record.id].add(record.ref)
            if record.ref not in self.refs:
                refs = frozenset({record.ref, *self.history.holders(record.id)})
                yield Wrong(refs, f"{record.place} is no record of either side")
        for id, refs in holders.items():
            if len(refs) > 1:
                yield Wrong(frozenset(refs), f"{id} names {' and '.join(sorted(refs))}")
        for ref in self.refs:
            copies = result.copies(ref)
            if what := self._wrong_presence(ref, copies):
                yield Wrong(frozenset({ref}), f"{ref} {what}")
            elif copies:
                for key, what in self._wrong_facts(copies[0], ref in by_hand):
                    if key != ("id",) or ref not in renumbered:
                        yield Wrong(frozenset({ref}), f"{ref} {what}")

    def _row_wrongs(self, result, retired=frozenset()):
        if "<<<<<<<" not in result.files.get(REGISTER, ""):
            rows = {f"rfd/{number}-{slug}" for number, slug in result.rows().items()}
            folders = {record.place for record in result.records if record.kind == "rfd"}
            for place in sorted((rows ^ folders) - retired):
                refs = frozenset({REGISTER, *self.history.holders(place[4:8])})
                yield Wrong(refs, f"the register and the folders disagree on {place}")

    def _wrong_presence(self, ref, copies):
        sides, bases = self._sides(ref), self.bases_of(ref)
        if len(copies) > 1:
            return f"stands in {' and '.join(copy.place for copy in copies)}"
        if len(sides) == 2:
            return None if copies else "is lost"
        # One side has added it, or a side has deleted it.
        if copies:
            is_changed = any(not base or base.files != s.files for base in bases for s in sides)
            return None if is_changed else "was deleted, and is back"
        is_unchanged = all(any(base and base.facts == s.facts for base in bases) for s in sides)
        return None if is_unchanged else "is lost"

    def _wrong_facts(self, record, is_by_hand):
        sides = self._sides(record.ref)
        for key in sorted({key for version in (record, *sides) for key in version.facts}):
            either = {side.facts.get(key) for side in sides}
            allowed = self._allowed(record.ref, key) if len(sides) == 2 else either
            if (found := record.facts.get(key)) not in (allowed or (either if is_by_hand else ())):
                expected = " or ".join(sorted(map(repr, allowed))) or "a conflict"
                yield key, f"has {found!r} as {' '.join(key)}, not {expected}"

    def _sides(self, ref):
        return [record for tree in (self.ours, self.theirs) if (record := tree.get(ref))]

    def has_clashed(self, ref):
        """Only a clash gives a record a second id, though the contested one may be in no tree."""
        records = [record for tree in self.trees if (record := tree.get(ref))]
        ids = {record.id for record in records if not record.is_known_by_path}
        return len(ids) > 1 or any(self.history.holders(record.id) - {ref} for record in records)

    def _allowed(self, ref, key):
        """The values that a fact may have. There are none if only a person can choose."""
        ours, theirs = self.ours.get(ref).facts.get(key), self.theirs.get(ref).facts.get(key)
        bases = (base and base.facts.get(key) for base in self.bases_of(ref))
        return {value for base in bases for value in _merged(key, base, ours, theirs)}

    def _citation_wrongs(self, result, but=()):
        sides = [(side, side.citations()) for side in (self.ours, self.theirs)]
        for name, citation in result.citations().items():
            target = result.get(citation.meant)
            # One that was wrong before, or whose target has been removed, is not the merge's doing.
            was_right = [side.bears_out(found[name]) for side, found in sides if name in found]
            stands = (
                name not in but and target and citation.meant_comment in (None, *target.comments)
            )
            if was_right and all(was_right) and stands and not result.bears_out(citation):
                refs = frozenset({citation.meant, citation.within} - {None})
                what = f"{name} in {citation.path} no longer names {citation.meant}"
                yield Wrong(refs, what, citation.path)

    def conflict_over(self, refs):
        """The best reason for one conflict of git's, which concerns these records."""
        reasons = {reason for ref in refs if ref in self.refs for reason in self._reasons(ref)}
        reasons.add(Conflict.FALSE_PAIR if len(refs) > 1 else Conflict.NEEDLESS)
        return next(reason for reason in Conflict if reason in reasons)

    def conflict_over_index(self):
        rfds = {r.ref for tree in self.trees for r in tree.records if r.kind == "rfd"}
        is_clash = any(Conflict.CLASH in self._reasons(ref) for ref in rfds)
        return Conflict.CLASH if is_clash else Conflict.SHARED_FILE

    def has_a_clash(self):
        return any(Conflict.CLASH in self._reasons(ref) for ref in self.refs)

    def left_as_two(self, result):
        doubled = (ref for ref in self.refs if len({copy.id for copy in result.copies(ref)}) > 1)
        return set(filter(self.is_unlinked, doubled))

    def is_unlinked(self, ref):
        """Whether only the ref shows the sides' records to be one.

        Both added it, with no version in common, under two ids or never under one title.
        """
        if len(sides := self._sides(ref)) < 2 or any(self.bases_of(ref)):
            return False
        return sides[0].id != sides[1].id or not set.intersection(*self._titles(ref))

    def _titles(self, ref):
        return [{side.title} for side in self._sides(ref)]

    def needs_a_person(self, ref):
        return ref in self.refs and bool(
            {Conflict.TWO_WAYS, Conflict.DELETION} & {*self._reasons(ref)}
        )

    def _citations_within(self, ref):
        return {name for name, found in self.bases[0].citations().items() if found.within == ref}

    def _is_recited_two_ways(self, name):
        """A repair changed the id in a line that the other side removed, or changed otherwise."""
        found = (tree.citations().get(name) for tree in (self.bases[0], self.ours, self.theirs))
        return name.startswith("see-") and len({each and each.ids for each in found}) == 3

    def _reasons(self, ref):
        ours, theirs = self.ours.get(ref), self.theirs.get(ref)
        versions = [record for tree in self.trees if (record := tree.get(ref))]
        others = [r for tree in self.trees for r in tree.records if r.ref != ref]
        ids = {record.id for record in versions}
        if ids & {other.id for other in others} or (len(ids) > 1 and self.has_clashed(ref)):
            yield Conflict.CLASH
        if any(self._is_recited_two_ways(name) for name in self._citations_within(ref)):
            yield Conflict.CLASH
        if len({record.place for record in versions}) > 1:
            yield Conflict.RETITLE if versions[0].kind == "ticket" else Conflict.MOVED
        for base in self.bases_of(ref):
            if ours and theirs:
                yield from _disagreements(base.facts if base else {}, ours.facts, theirs.facts)
            elif base and (kept := ours or theirs) and kept.files != base.files:
                yield Conflict.DELETION


class Pick(Merge):
    """One change, taken out of its history. What it cites may not have come with it."""

    def _citation_wrongs(self, result):
        return ()


class Repair(Merge):
    """`refresh` before a merge, which may change the ids of those that clash, and citations."""

    def __init__(self, coming):
        super().__init__(coming.history, [coming.ours], coming.ours, coming.ours)
        self._coming = coming

    def _citation_wrongs(self, result):
        """An inherited line is left for the merge, if the base has corrected or removed it."""
        theirs, inherited = self._coming.theirs, self._coming.bases[0].citations()
        found = theirs.citations()
        seen_to = {name for name in inherited if name not in found or theirs.bears_out(found[name])}
        return super()._citation_wrongs(result, seen_to)

    def has_clashed(self, ref):
        """One that only looks like a clash has been counted as a false error."""
        return self._coming.has_clashed(ref) or self._coming.is_unlinked(ref)


class BranchMerge(Merge):
    r"""A merge of two commits. After a squash or a pick, a record's base is newer than git's.

    B---S---T    S squashes X, and holds the same bytes as X, so T and Y started from those
     \
      X---Y
    """

    def __init__(self, history, ours, theirs):
        bases = [history.commit(sha).tree for sha in history.merge_bases(ours, theirs)]
        super().__init__(history, bases, history.commit(ours).tree, history.commit(theirs).tree)
        shared = set(history.ancestors(ours)) & set(history.ancestors(theirs))
        self._before = [history.commit(sha).tree for sha in shared]
        self._own = history.only_in(ours, theirs), history.only_in(theirs, ours)

    def bases_of(self, ref):
        ours, theirs = (self._versions(ref, commits) for commits in self._own)
        latest = [
            shared[-1]
            for mine, other in ((ours, theirs), (theirs, ours))
            if (shared := [version for version in mine if any(map(version.is_version_of, other))])
        ]
        # Two sides can also go back to an old version each by itself, with no squash between them.
        is_old = any(tree.get(ref) in latest for tree in self._before)
        bases = [*latest, *super().bases_of(ref)] if is_old or not latest else latest
        if not any(base and base.kind == "rfd" for base in bases):
            return bases
        # Each file of an RFD's folder has versions of its own.
        ours, theirs = (self._files_written(ref, commits) for commits in self._own)
        return bases * is_old + [
            base and base.with_files([file for file in mine if file in other])
            for base in bases
            for mine, other in ((ours, theirs), (theirs, ours))
        ]

    def _reasons(self, ref):
        yield from super()._reasons(ref)
        # Each side has added it under the id that a repair gave it, so git has no base for it.
        held = (version for commits in self._own for version in self._versions(ref, commits))
        ids = {version.id for version in held if not version.is_known_by_path}
        if len(ids) > 1 and not any(base.get(ref) for base in self.bases):
            yield Conflict.CLASH

    def _files_written(self, ref, commits):
        return [
            (path, text)
            for commit in map(self.history.commit, commits)
            if (version := commit.tree.get(ref))
            for path, text in version.files
            if all(self.history.commit(p).tree.files.get(path) != text for p in commit.parents)
        ]

    def _titles(self, ref):
        own = ({version.title for version in self._versions(ref, c)} for c in self._own)
        return [now | earlier for now, earlier in zip(super()._titles(ref), own, strict=True)]

    def _versions(self, ref, commits):
        """The versions of a record that these commits brought in, oldest first."""
        found = []
        for commit in map(self.history.commit, commits):
            before = [self.history.commit(parent).tree.get(ref) for parent in commit.parents]
            if (version := commit.tree.get(ref)) and version not in before:
                found.append(version)
        return found


class Rebase(BranchMerge):
    """It replays each commit, so even a change that the branch later undid has the last word."""

    def _allowed(self, ref, key):
        versions = [self.bases[0].get(ref), *self._versions(ref, self._own[0])]
        values = [version and version.facts.get(key) for version in versions]
        replayed = {self.theirs.get(ref).facts.get(key)}
        for before, after in pairwise(values):
            replayed = {v for value in replayed for v in _merged(key, before, value, after)}
        return super()._allowed(ref, key) | replayed


def _merged(key, base, ours, theirs):
    if ours == theirs:
        return {ours}
    if key[0] in ("comment", "reply"):
        redacted = {text for text in (ours, theirs) if text and text.startswith(REDACTED)}
        if redacted - {base}:
            return redacted
        # Only a revert removes a comment or a redaction, and dibs may hold on to either.
        if base and (redacted or None in (ours, theirs)):
            return {ours, theirs}
    if base in (ours, theirs):
        return {theirs if base == ours else ours}
    if key in (("field", "Status"), ("field", "status")):
        return {max(ours, theirs, key=STAGES.index)}
    if key == ("field", "position"):
        return {ours, theirs}
    return set()


def _disagreements(base, ours, theirs):
    if any(not _merged(k, base.get(k), ours.get(k), theirs.get(k)) for k in {*ours, *theirs}):
        yield Conflict.TWO_WAYS
    # New lines all go to one place in a text, so two sides' new lines are one line set two ways.
    mine, other = (
        {key for key in {*side} ^ {*base} if key[0] == "line"} for side in (ours, theirs)
    )
    if mine != other and {key[1] for key in mine} & {key[1] for key in other}:
        yield Conflict.TWO_WAYS
