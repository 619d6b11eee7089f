"""What a merge should give: each side's changes under their record, and no other change."""

from collections import defaultdict
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from bench.team.reading import REDACTED, REGISTER

STAGES = ("Todo", "In Progress", "Done")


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
        return [*self._record_wrongs(result, settled=False), *self._citation_wrongs(result)]

    def wrongs_once_settled(self, result):
        """The same, once a person or `refresh` has decided what the two sides disagree on."""
        return [*self._record_wrongs(result, settled=True), *self._citation_wrongs(result)]

    def _record_wrongs(self, result, settled):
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
            for what in self._differences(ref, result.copies(ref), settled):
                yield Wrong(frozenset({ref}), f"{ref} {what}")
        if "<<<<<<<" not in result.files.get(REGISTER, ""):
            rows = {f"rfd/{number}-{slug}" for number, slug in result.rows().items()}
            for place in sorted(rows ^ {r.place for r in result.records if r.kind == "rfd"}):
                refs = frozenset(self.history.holders(place[4:8]))
                yield Wrong(refs, f"the register and the folders disagree on {place}")

    def _differences(self, ref, copies, settled):
        ours, theirs, bases = self.ours.get(ref), self.theirs.get(ref), self.bases_of(ref)
        if len(copies) > 1:
            yield f"stands in {' and '.join(copy.place for copy in copies)}"
        elif not (ours and theirs):
            yield from self._one_sided(ours or theirs, bases, copies, settled)
        elif not copies:
            yield "is lost"
        else:
            found = copies[0].facts
            for key in sorted({*found, *ours.facts, *theirs.facts}):
                allowed = self._allowed(ref, key)
                if settled and not allowed:
                    allowed = {ours.facts.get(key), theirs.facts.get(key)}
                if found.get(key) not in allowed and not (settled and self._is_new_id(key, ours)):
                    expected = " or ".join(sorted(map(repr, allowed))) or "a conflict"
                    yield f"has {found.get(key)!r} as {' '.join(key)}, not {expected}"

    def _one_sided(self, kept, bases, copies, settled):
        """One side has added the record, or the other has deleted it."""
        if not copies:
            if kept and not any(base and base.facts == kept.facts for base in bases):
                yield "is lost"
        elif not kept or all(base and base.files == kept.files for base in bases):
            yield "was deleted, and is back"
        else:
            found = copies[0].facts
            for key in sorted({*found, *kept.facts}):
                if found.get(key) != kept.facts.get(key) and not (
                    settled and self._is_new_id(key, kept)
                ):
                    yield f"has {found.get(key)!r} as {' '.join(key)}, not {kept.facts.get(key)!r}"

    def _is_new_id(self, key, record):
        """A repair may choose any id for a record that has clashed."""
        return key == ("id",) and self.has_clashed(record.ref)

    def has_clashed(self, ref):
        records = filter(None, (tree.get(ref) for tree in self.trees))
        return any(self.history.holders(record.id) - {ref} for record in records)

    def _allowed(self, ref, key):
        """The values that a fact may have. There are none if only a person can choose."""
        ours, theirs = self.ours.get(ref).facts.get(key), self.theirs.get(ref).facts.get(key)
        bases = (base and base.facts.get(key) for base in self.bases_of(ref))
        return {value for base in bases for value in _merged(key, base, ours, theirs)}

    def _citation_wrongs(self, result):
        sides = [(side, side.citations()) for side in (self.ours, self.theirs)]
        for name, citation in result.citations().items():
            target = result.get(citation.meant)
            # One that was wrong before, or whose target has been removed, is not the merge's doing.
            was_right = [side.bears_out(found[name]) for side, found in sides if name in found]
            stands = target and citation.meant_comment in (None, *target.comments)
            if was_right and all(was_right) and stands and not result.bears_out(citation):
                refs = frozenset({citation.meant, citation.within} - {None})
                what = f"{name} in {citation.path} no longer names {citation.meant}"
                yield Wrong(refs, what, citation.path)

    def conflict_over(self, refs):
        """The best reason for one conflict of git's, which concerns these records."""
        reasons = {reason for ref in refs if ref in self.refs for reason in self._reasons(ref)}
        if len(refs) > 1:
            reasons.add(Conflict.FALSE_PAIR)
        reasons.add(Conflict.NEEDLESS if refs else Conflict.SHARED_FILE)
        return next(reason for reason in Conflict if reason in reasons)

    def register_conflict(self, rfds):
        """The best reason why a row of one of these RFDs should conflict."""
        reasons = {reason for ref in rfds for reason in self._reasons(ref)}
        return Conflict.CLASH if Conflict.CLASH in reasons else Conflict.SHARED_FILE

    def _reasons(self, ref):
        ours, theirs = self.ours.get(ref), self.theirs.get(ref)
        versions = [record for tree in self.trees if (record := tree.get(ref))]
        others = [r for tree in self.trees for r in tree.records if r.ref != ref]
        ids = {record.id for record in versions}
        if ids & {other.id for other in others} or (len(ids) > 1 and self.has_clashed(ref)):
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


class BranchMerge(Merge):
    r"""A merge of two commits. After a squash or a pick, a record's base is newer than git's.

    B---S---T    S squashes X, and holds the same bytes as X, so T and Y started from those
     \
      X---Y
    """

    def __init__(self, history, ours, theirs):
        bases = [history.commit(sha).tree for sha in history.merge_bases(ours, theirs)]
        super().__init__(history, bases, history.commit(ours).tree, history.commit(theirs).tree)
        self._own = history.only_in(ours, theirs), history.only_in(theirs, ours)

    def bases_of(self, ref):
        ours, theirs = (self._versions(ref, commits) for commits in self._own)
        latest = [
            shared[-1]
            for mine, other in ((ours, theirs), (theirs, ours))
            if (shared := [version for version in mine if version in other])
        ]
        return latest or super().bases_of(ref)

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
    if key == ("field", "Status"):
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
