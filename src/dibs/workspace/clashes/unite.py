"""Finding and uniting two files with one id that are one record, split by a retitle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dibs.core.errors import shell_word
from dibs.core.paths import TreePath
from dibs.formats.conflicts import conflict_lines, find_conflict
from dibs.workspace.clashes.lineage import Lineage
from dibs.workspace.clashes.mending import Mender
from dibs.workspace.clashes.merges import Merge, Merges
from dibs.workspace.clashes.unmerged import base_of_removed
from dibs.workspace.merging.archive import Archive, Version
from dibs.workspace.merging.by_id import Clashed, Conflicted, Merger, Outcome
from dibs.workspace.merging.matching import Match
from dibs.workspace.merging.records import MAIN, Blob, Record
from dibs.workspace.repairs import Report

_AGREE = "make them agree, then run it again: dibs refresh"


@dataclass(frozen=True)
class Split:
    r"""One side retitled the record and the other changed it, and git didn't pair the files.

    o---R---M   R retitles it
     \     /
      C---'     C comments on it under its old name, and M has both files
    """

    #: The file that came first, whose comments keep their numbers, and the other one.
    older: TreePath
    newer: TreePath
    #: The version that both began from or, where history doesn't say, each that it may have been.
    bases: Sequence[Record]

    def question(self, noun: str) -> tuple[str, str]:
        """The headline and the hint for when the two disagree."""
        return f"{self.older} and {self.newer} are one {noun}, and disagree as below", _AGREE


@dataclass(frozen=True)
class PerhapsSplit(Split):
    r"""A finished rebase hides a retitle: the new name seems to be added beside the old one.

    o---C---R'   C comments on it, and R' is the retitle, replayed with both files kept

    A copy or a clash looks the same, so the files' likeness only raises the question.
    """

    def question(self, noun: str) -> tuple[str, str]:
        headline = f"{self.older} and {self.newer} may be one {noun}, and differ as below"
        return headline, f"if so, {_AGREE}; if not: dibs refresh {shell_word(self.newer)}"


def find_split(merges: Merges, lineage: Lineage, older: TreePath, newer: TreePath) -> Split | None:
    """None if the two files are two records."""
    archive, names = lineage.archive, (lineage.names(older), lineage.names(newer))
    for merge in (*lineage.merges_that_joined(older, newer), *filter(None, [merges.stopped])):
        if outcome := _outcome_of_both(merges, merge, *names):
            bases = [outcome.match.base] if outcome.match.base else []
            return None if isinstance(outcome, Clashed) else Split(older, newer, bases)

    def as_records(versions: Sequence[Version]) -> list[Record]:
        return [Record(lineage.record_id, v.path, {MAIN: v.source}) for v in versions]

    if base := base_of_removed(archive, names[0] | names[1]):
        return Split(older, newer, as_records([base]))
    if newer in names[0]:
        return Split(older, newer, as_records(lineage.versions_before_retitle(older, newer)))
    if _looks_like_a_retitle(archive, lineage.added_beside(older, newer)):
        return PerhapsSplit(older, newer, [])
    return None


def _outcome_of_both(
    merges: Merges, merge: Merge, one: set[TreePath], other: set[TreePath]
) -> Outcome | None:
    for outcome in merges.outcomes(merge):
        ours, theirs = outcome.match.ours, outcome.match.theirs
        paths = {ours.path, theirs.path} if ours and theirs and ours.id == theirs.id else set()
        if len(paths) == 2 and paths & one and paths & other:
            return outcome
    return None


def _looks_like_a_retitle(archive: Archive, pair: tuple[Version, Version] | None) -> bool:
    if pair is None:
        return False
    old, new = map(archive.gist, pair)
    return old.title != new.title and archive.revives(pair[:1], pair[1:])


def unite(
    merger: Merger, mender: Mender, report: Report, split: Split, ids: tuple[str, str]
) -> TreePath | None:
    """Plan the merge of the files with these `ids`, and return the path that stays.

    If they disagree, that is reported and both are left alone.
    """
    ours, theirs = map(mender.record_at, (split.older, split.newer), ids)
    merger = replace(merger, landed=lambda match: merger.reader.text(ours))
    outcomes = [_merged(merger, base, ours, theirs) for base in split.bases]
    if outcomes and all(merger.reader.same_files(outcomes[0].result, o.result) for o in outcomes):
        outcome = outcomes[0]
    else:
        outcome = _merged(merger, None, ours, theirs)
    if disagreements := list(_disagreements(mender, outcome)):
        headline, hint = split.question(merger.reader.kind.noun)
        report.leave_unresolved(split.newer, "\n".join([headline, *disagreements]), hint)
        return None
    mender.put(replace(outcome, match=Match(None, ours, theirs)), mender.texts_of(ours, theirs))
    return outcome.result.path if outcome.result else None


def _merged(merger: Merger, base: Record | None, ours: Record, theirs: Record) -> Outcome:
    reader = merger.reader
    one_title = reader.gist(ours).title == reader.gist(theirs).title
    both_renamed = not base or base.path not in (ours.path, theirs.path)
    if one_title and both_renamed and ours.id == theirs.id:
        ours = replace(ours, path=theirs.path)  # either name will do
    # A merge tells an unchanged file by its blob, and those read from disk each have their own.
    blobs: dict[str, Blob] = {}

    def shared(record: Record) -> Record:
        raw = reader.contents.raw
        files = {name: blobs.setdefault(raw(blob), blob) for name, blob in record.files.items()}
        return replace(record, files=files)

    return merger.outcome(Match(base and shared(base), shared(ours), shared(theirs)))


def _disagreements(mender: Mender, outcome: Outcome) -> Iterator[str]:
    """When both sides retitle, git leaves its markers in both files, which then agree."""
    marked = [
        text for text in mender.texts_of(outcome.result).values() if find_conflict(text) is not None
    ]
    for text in marked:
        yield from conflict_lines(text)
    if isinstance(outcome, Conflicted) and not marked:
        yield from outcome.notes or outcome.paths
