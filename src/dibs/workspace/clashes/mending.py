"""Making the files that git merged into what the merge by id gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from dibs.core.paths import TreePath
from dibs.core.text import clean, restyle
from dibs.formats.conflicts import first_opening
from dibs.model.plan import Plan
from dibs.workspace.clashes.unmerged import is_as_the_merge_left_it
from dibs.workspace.merging.by_id import Clashed, Combined, Conflicted, Kept, Outcome
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import MAIN, Record, Tree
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
        self._named: list[TreePath] = []

    def mend_stopped(self, outcomes: Sequence[Outcome]) -> None:
        """Mend each record that is still as git left it. What a person has resolved stands."""
        left_by_git = self._left_by_git()
        if left_by_git is None:
            return
        owners = {path: outcome for outcome in outcomes for path in _staying(outcome)}
        folders: dict[TreePath | None, list[TreePath]] = {}
        for path in left_by_git:
            folders.setdefault(self._kind.folder_of(path), []).append(path)
        for outcome in outcomes:
            if isinstance(outcome, Clashed) or self._is_clash_in_index(outcome):
                continue
            wanted = outcome.result.tree if outcome.result else {}
            paths = {*outcome.match.paths, *wanted}
            paths.update(*(folders.get(f, ()) for f in map(self._kind.folder_of, paths) if f))
            paths = {path for path in paths if owners.get(path, outcome) is outcome}
            left = {path: left_by_git[path] for path in paths if path in left_by_git}
            if left != wanted:
                self._mend(outcome, paths, self._texts(left))
        self._named += (o.result.path for o in outcomes if o.result and self._was_contested(o))

    def _was_contested(self, outcome: Outcome) -> bool:
        """Whether this record kept an id that a mended one had, so the index has both names."""
        return any(renamed.old == outcome.id for renamed in self._report.renamed)

    def _is_clash_in_index(self, outcome: Outcome) -> bool:
        """Giving a record its id settles such a conflict, and reads git's markers to do so."""
        return isinstance(outcome, Conflicted) and self._kind.is_index(outcome.id)

    def _left_by_git(self) -> Tree | None:
        """git keeps the files that it wrote, markers and all, until the merge is concluded."""
        git = self._repository.git
        tree = git.text("rev-parse", "--verify", "--quiet", "AUTO_MERGE", ok=(0, 1))
        if not tree:
            return None
        nothing = git.text("hash-object", "-t", "tree", "--stdin")
        return {path: blob for path, (_, blob) in self._repository.changes(nothing, tree).items()}

    def _mend(self, outcome: Outcome, paths: Collection[TreePath], left: Texts) -> None:
        wanted = self._texts(outcome.result.tree if outcome.result else {})
        now = {path: text for path in paths if (text := self._plan.read(path)) is not None}
        if _equal(left, wanted) or _equal(now, wanted):
            return
        sides = "".join(self._repository.reader.text(record) for record in outcome.match.versions)
        if now.keys() == left.keys() and all(
            clean(text) == clean(left[path]) or is_as_the_merge_left_it(text, sides)
            for path, text in now.items()
        ):
            self.put(outcome, now)

    def put(self, outcome: Outcome, replaced: Texts) -> None:
        """Plan for the outcome's result to take the place of the files in `replaced`."""
        result, plan = outcome.result, self._plan
        wanted = self._texts(result.tree if result else {})
        going = {path for path in replaced if path not in wanted}
        for path, text in wanted.items():
            source = path
            if plan.read(path) is None:
                # A rename keeps the file's mode, and shows as one in a dry run.
                source = next(iter(sorted(going & _earlier_paths(outcome, path))), path)
                going.discard(source)
                plan.move(source, path)
            before = replaced.get(source, "")
            plan.write(
                source, text if "\0" in before + text else restyle(before or text, clean(text))
            )
        for path in sorted(going):
            plan.remove(path)
        self.paths.update(replaced, wanted)
        self._results.update(wanted)
        self._announce(outcome, replaced)

    def _announce(self, outcome: Outcome, replaced: Texts) -> None:
        report, result = self._report, outcome.result
        if not result:
            report.notes.append(f"{outcome.id} was removed, as one side of the merge deleted it")
            return
        if self._kind.holds(result.path) and {*replaced} != {*result.tree}:
            self._named.append(result.path)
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
            path = outcome.result.path if outcome.result else ""
            if isinstance(outcome, Kept) and (path in self.paths or self._plan.read(path)):
                self._report.notes.append(
                    f"{written(outcome.id)} was deleted by one side of a merge and changed by the "
                    f"other, so it is kept: {path}"
                )

    def stays(self, path: TreePath) -> bool:
        return path not in self.paths or path in self._results

    def settle_indexes(self) -> None:
        for path in dict.fromkeys(self._named):
            self._kind.settle(self._plan, path)
        self._named.clear()

    def record_at(self, path: TreePath, record_id: str) -> Record:
        """The record in the working tree, with every file of its folder."""
        folder = self._kind.folder_of(path)
        others = self._plan.files_below(folder) if folder else ()
        names = {other.removeprefix(f"{folder}/"): other for other in others if other != path}
        texts = {name: self._plan.read(file) or "" for name, file in {MAIN: path, **names}.items()}
        return Record(record_id, path, {name: self._contents.keep(t) for name, t in texts.items()})

    def texts_of(self, *records: Record | None) -> Texts:
        return self._texts({p: blob for r in records if r for p, blob in r.tree.items()})

    def _texts(self, tree: Tree) -> Texts:
        self._contents.load(tree.values())
        return {path: self._contents.raw(blob) for path, blob in tree.items()}


def written(record_id: str) -> str:
    """An id as users write it: a task's has no project in front."""
    return record_id.rpartition("/")[2]


def _staying(outcome: Outcome) -> list[TreePath]:
    rival = outcome.match.theirs if isinstance(outcome, Clashed) else None
    return [path for record in (outcome.result, rival) if record for path in record.tree]


def _equal(one: Texts, other: Texts) -> bool:
    return one.keys() == other.keys() and all(clean(one[p]) == clean(other[p]) for p in one)


def _earlier_paths(outcome: Outcome, path: TreePath) -> set[TreePath]:
    """Where the sides have the result's file at `path`."""
    result = outcome.result
    names = [name for name in result.files if result.path_of(name) == path] if result else []
    return {version.path_of(name) for version in outcome.match.versions for name in names}
