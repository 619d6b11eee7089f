"""Making the files that git merged into what the merge by id gives."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from dibs.core.paths import TreePath, absolute
from dibs.core.text import clean, restyle
from dibs.formats.conflicts import first_opening
from dibs.model.plan import Plan
from dibs.model.records import RecordKind
from dibs.workspace.merging.audit import Mend, WrongMerge
from dibs.workspace.merging.by_id import Combined, Conflicted, Kept, Outcome
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import MAIN, Reader, Record, Tree
from dibs.workspace.repairs import Report
from dibs.workspace.results import Renamed

#: Raw text, by path.
Texts = Mapping[TreePath, str]


class Mender:
    def __init__(self, repository: Repository, plan: Plan, report: Report) -> None:
        self._repository = repository
        self._kind = repository.kind
        self._contents = repository.contents
        self._plan = plan
        self._report = report
        #: Every path that has been seen to, whether it stays or goes.
        self.paths: set[TreePath] = set()
        self._results: set[TreePath] = set()
        self.written: list[Record] = []
        #: The main files of the records whose folder gains or loses a file.
        self.rearranged: set[TreePath] = set()
        #: The main files that an index must name, each with those it replaces under other ids.
        self._named: dict[TreePath, set[TreePath]] = {}
        #: Where each mended record has been put, by id.
        self._places: dict[str, TreePath] = {}

    def mend_made(self, wrong_merges: Iterable[WrongMerge]) -> None:
        """Put right the merges that `check` reports, each with all the records that it mixed up."""
        done: list[Mend] = []
        for wrong in wrong_merges:
            due = [mend for mend in wrong.mends if mend not in done]
            if self._mend_together(due):
                done += due

    def _mend_together(self, mends: Sequence[Mend]) -> bool:
        rights = each_at_its_own_path(self._repository.reader, [mend.right for mend in mends])
        owners = {path: o for o in rights if o.result for path in o.result.tree}
        replaced = [self._replaced_by(mend) for mend in mends]
        present = {path: text for texts in replaced for path, text in texts.items()}
        if not self.paths.isdisjoint({*owners, *present}):
            return False  # these were worked out from files that this run is changing already
        if in_the_way := sorted(self.on_disk(owners.keys() - present.keys())):
            message = f"{in_the_way[0]} is in the way of a record that a merge lost"
            hint = "give that file another name, then run it again: dibs refresh"
            self._report.leave_unresolved(in_the_way[0], message, hint, "misdirected-edit")
            return False
        for right, texts in zip(rights, replaced, strict=True):
            own = {p for p in present if owners.get(p) is right} | (texts.keys() - owners.keys())
            self.put(right, {path: present[path] for path in own})
        return True

    def _replaced_by(self, mend: Mend) -> Texts:
        """The record's files, with any that git left behind in a folder that is no record now."""
        kind, (now, right) = self._kind, mend
        folders = {
            kind.folder_of(path) for path in self.on_disk(filter(kind.holds, right.match.paths))
        }
        left_behind = {
            earlier: text
            for path, wanted in self.texts_of(right.result).items()
            for earlier, text in self.on_disk(_earlier_paths(right, path)).items()
            if kind.folder_of(earlier) not in {None, *folders} and clean(text) == clean(wanted)
        }
        return {**left_behind, **self.on_disk(now.tree if now else ())}

    def put(self, outcome: Outcome, replaced: Texts) -> None:
        """Plan for the outcome's result to take the place of the files in `replaced`."""
        result, plan = outcome.result, self._plan
        wanted = self.texts_of(result)
        going = {path for path in replaced if path not in wanted}
        for path, text in wanted.items():
            source = path
            if not self.on_disk([path]):
                # A rename keeps the file's mode, and shows as one in a dry run.
                source = next(iter(sorted(going & _earlier_paths(outcome, path))), path)
                going.discard(source)
                plan.move(source, path)
            before = replaced.get(source)
            if before is None or clean(before) != clean(text):
                # The worktree's line ends may differ from git's. Other files keep every byte.
                is_prose = path.endswith(".md") or self._kind.is_index(path)
                plan.write(source, restyle(before, clean(text)) if before and is_prose else text)
        for path in sorted(going):
            plan.remove(path)
        self.paths.update(replaced, wanted)
        self._results.update(wanted)
        self.written += filter(None, [result])
        if result:
            self._places[result.id] = result.path
            folder = self._kind.folder_of(result.path)
            if folder and {p for p in replaced if self._kind.folder_of(p) == folder} != {*wanted}:
                self.rearranged.add(result.path)
        if not is_disputed_index(self._kind, outcome):
            self._announce(outcome, replaced)

    def _announce(self, outcome: Outcome, replaced: Texts) -> None:
        report, result = self._report, outcome.result
        if not result:
            report.notes.append(f"{outcome.id} was removed, as one side of the merge deleted it")
            return
        if self._kind.holds(result.path) and {*replaced} != {*result.tree}:
            sides = filter(None, (outcome.match.ours, outcome.match.theirs))
            given_up = {side.path for side in sides if side.id != result.id} & replaced.keys()
            self._named.setdefault(result.path, set()).update(given_up)
        others = sorted(p for p in replaced if p != result.path and self._kind.holds(p))
        report.notes += [f"{path} was merged into {result.path}" for path in others] or [
            f"{result.path} is now as the merge by id gives it"
        ]
        if outcome.old_id and others:
            report.renamed.append(
                Renamed(written(outcome.old_id), written(outcome.id), result.path)
            )
        if isinstance(outcome, Combined | Conflicted):
            report.notes += (f"{result.path}: {note}" for note in outcome.notes)
        if isinstance(outcome, Conflicted):
            message = f"the two sides disagree in {', '.join(outcome.paths)}"
            if any(first_opening(text) is not None for text in replaced.values()):
                report.notes.append(f"{message}: resolve that as any other conflict")
            else:
                hint = "keep the right lines and remove any markers, then: dibs check"
                report.leave_unresolved(outcome.paths[0], message, hint, "merge-conflict")

    def name_kept(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            path = self._places.get(outcome.id, outcome.result.path if outcome.result else "")
            if isinstance(outcome, Kept) and (path in self.paths or self._holds(path, outcome.id)):
                self._report.notes.append(
                    f"{written(outcome.id)} was deleted by one side of a merge and changed by the "
                    f"other, so it is kept: {path}"
                )

    def _holds(self, path: TreePath, record_id: str) -> bool:
        text = self._plan.read(path)
        return bool(text) and self._kind.record_id(path, clean(text or "")) == record_id

    def list_in_index(self, records: Iterable[Record | None]) -> None:
        for record in records:
            if record and self._kind.holds(record.path):
                self._named.setdefault(record.path, set())

    def stays(self, path: TreePath) -> bool:
        return path not in self.paths or path in self._results

    def settle_indexes(self) -> None:
        for path, given_up in self._named.items():
            self._kind.settle(self._plan, path, sorted(given_up))
        self._named.clear()

    def record_at(self, path: TreePath, record_id: str) -> Record:
        """The record in the working tree, with every file of its folder."""
        folder = self._kind.folder_of(path)
        others = self._plan.files_below(folder) if folder else ()
        names = {other.removeprefix(f"{folder}/"): other for other in others if other != path}
        texts = {name: self._read(file) or "" for name, file in {MAIN: path, **names}.items()}
        return Record(record_id, path, {name: self._contents.keep(t) for name, t in texts.items()})

    def on_disk(self, paths: Iterable[TreePath]) -> Texts:
        """Those of `paths` that exist, with the plan's edits so far."""
        return {path: text for path in paths if (text := self._read(path)) is not None}

    def _read(self, path: TreePath) -> str | None:
        """git takes the target of a symbolic link for its text."""
        on_disk = absolute(path, self._kind.home.root)
        return os.readlink(on_disk) if os.path.islink(on_disk) else self._plan.read(path)

    def texts_of(self, *records: Record | None) -> Texts:
        return self.texts({p: blob for r in records if r for p, blob in r.tree.items()})

    def texts(self, tree: Tree) -> Texts:
        self._contents.load(tree.values())
        return {path: self._contents.raw(blob) for path, blob in tree.items()}


def is_disputed_index(kind: RecordKind, outcome: Outcome) -> bool:
    """A new id or a united folder may yet settle such a conflict, so it is named only at the end.

    They start from the markers of the merge by id. git's own won't do: beside them, its merge by
    line may have put a new row below a `Deleted` that the other side added.
    """
    return isinstance(outcome, Conflicted) and kind.is_index(outcome.id)


def written(record_id: str) -> str:
    """An id as users write it: a task's has no project in front."""
    return record_id.rpartition("/")[2]


def each_at_its_own_path(reader: Reader, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Two notes with two ids can want one file name. One of them then has its id added to it."""

    def claim(outcome: Outcome) -> tuple[bool, bool, bool]:
        """The lowest keeps the name: one with no id, then one that nobody deleted, then theirs."""
        has_id = bool(outcome.result and not reader.is_only_a_path(outcome.result))
        return has_id, isinstance(outcome, Kept), bool(outcome.match.ours)

    wanting: dict[TreePath, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.result:
            wanting.setdefault(outcome.result.path, []).append(outcome)
    moved = {
        id(outcome): replace(outcome, result=replace(result, path=name_beside(path, outcome.id)))
        for path, rivals in wanting.items()
        if rivals[1:] and reader.kind.id_in_text
        for outcome in sorted(rivals, key=claim)[1:]
        if (result := outcome.result)
    }
    return [moved.get(id(outcome), outcome) for outcome in outcomes]


def name_beside(path: TreePath, record_id: str) -> TreePath:
    """A name for a note whose own is taken by another."""
    return f"{path.removesuffix('.md')} ({written(record_id)}).md"


def equal_texts(one: Texts, other: Texts) -> bool:
    return one.keys() == other.keys() and all(clean(one[p]) == clean(other[p]) for p in one)


def _earlier_paths(outcome: Outcome, path: TreePath) -> set[TreePath]:
    """Where the sides have the result's file at `path`."""
    result = outcome.result
    names = [name for name in result.files if result.path_of(name) == path] if result else []
    return {version.path_of(name) for version in outcome.match.versions for name in names}
