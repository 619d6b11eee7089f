"""Which of two records with one id each line means, judged by when the line was written."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dibs.formats.citations import Citation, LineFinder
from dibs.git import search
from dibs.model.plan import Plan, raw_bytes, raw_text
from dibs.model.records import RecordKind, Renumbering
from dibs.workspace.clashes.lineage import Lineage
from dibs.workspace.mentions import files_that_may_hold

_UNCOMMITTED = ""


class Verdict(Enum):
    LOSER = auto()
    WINNER = auto()
    UNDECIDED = auto()


class Loser(NamedTuple):
    """A record that gets a new id, and what is known of the others with its old one."""

    change: Renumbering
    #: Commits whose lines are not this record's; empty if it has landed too.
    shared: Sequence[str] = ()
    #: The other files with the id in the working tree.
    rivals: Sequence[str] = ()
    lineage: Lineage | None = None
    #: The rival has this record's very file name, so a link could mean either.
    same_name: bool = False
    #: False if the shared commits' citations mean this record too, so that none is in doubt.
    contested: bool = True
    #: The record has its new id already, and only lines that surely missed that are wanted.
    settled: bool = False
    #: A commit whose lines are the rival's too, having come here without their history.
    copied_from: str | None = None
    #: The last commits that had this record and not yet its rival.
    before_merge: Sequence[str] = ()


class Found(NamedTuple):
    path: str
    line: int
    citation: Citation
    verdict: Verdict


def attribute(kind: RecordKind, plan: Plan, loser: Loser) -> Iterator[Found]:
    """Every citation of the old id in the working tree, each with whom it means."""
    # The plan may have moved a citation into a file that on disk has none.
    edited = (step.path for step in plan.steps() if step.before != step.after)
    paths = sorted({*files_that_may_hold(kind.home, kind.needles(loser.change)), *edited})
    texts = {path: plan.read_text_file(path) for path in paths if not kind.is_index(path)}
    cited = {path: _by_line(kind, loser, path, text) for path, text in texts.items()}
    inherited, moved_lines = _inherited_lines(kind, loser, texts)
    for path, citations in cited.items():
        open_lines = {n for n, _ in citations} - inherited.get(path, set())
        verdicts = _judge(kind, loser, path, texts[path], open_lines, moved_lines)
        if not open_lines:
            doubtful = _written_by_both(kind, loser, path, texts[path], {n for n, _ in citations})
            verdicts = dict.fromkeys(doubtful, Verdict.UNDECIDED)
        for line, citation in citations:
            exact = citation.exact and not loser.same_name
            yield Found(
                path, line, citation, Verdict.LOSER if exact else verdicts.get(line, Verdict.WINNER)
            )


def _by_line(kind: RecordKind, loser: Loser, path: str, text: str) -> list[tuple[int, Citation]]:
    lines = LineFinder(text)
    return [(lines.line_at(c.start), c) for c in kind.citations(loser.change, path, text)]


def _inherited_lines(
    kind: RecordKind, loser: Loser, texts: Mapping[str, str]
) -> tuple[dict[str, set[int]], bool]:
    """The lines that the shared commits have too, and whether one of their citations has gone."""
    inherited: dict[str, set[int]] = {}
    moved_lines = False
    for commit in filter(None, (*loser.shared, loser.copied_from)):
        git = kind.home.git
        paths = {*texts, *search.files_holding(git, kind.needles(loser.change), commit=commit)}
        blobs = git.objects(f"{commit}:{path}" for path in paths if not kind.is_index(path))
        for name, data in blobs.items():
            path, old = name.partition(":")[2], "" if b"\0" in data else raw_text(data)
            path = path if texts.get(path) else _retitled(kind, loser, path, texts)
            went, stayed = _compare(kind, old, texts.get(path, ""))
            inherited.setdefault(path, set()).update(stayed)
            if commit in loser.shared and loser.contested:
                moved_lines |= any(n in went for n, _ in _by_line(kind, loser, path, old))
    return inherited, moved_lines


def _retitled(kind: RecordKind, loser: Loser, path: str, texts: Mapping[str, str]) -> str:
    """The present name of a record's file: a new title is no reason to doubt its lines."""
    if kind.id_in_text or not kind.holds(path):
        return path
    others = (p for p, text in texts.items() if text and p != loser.change.path and kind.holds(p))
    return next((p for p in others if kind.record_id(p, "") == kind.record_id(path, "")), path)


def _compare(kind: RecordKind, old: str, new: str) -> tuple[Container[int], set[int]]:
    """The lines of `old` that went, and those of `new` that stayed. Line ends don't count."""
    old, new = (text.replace("\r\n", "\n").removesuffix("\n") + "\n" for text in (old, new))
    went, came = kind.home.git.changed_lines(old, new) if old != new else (set(), set())
    return went, set(range(1, new.count("\n") + 1)) - came


def _written_by_both(
    kind: RecordKind, loser: Loser, path: str, text: str, lines: set[int]
) -> set[int]:
    """Those of the base's `lines` that this side had too before the merge, which made them one."""
    if not lines or not loser.before_merge:
        return set()
    own = kind.home.git.objects(f"{commit}:{path}" for commit in loser.before_merge).values()
    own_lines = {line for data in own for line in raw_text(data).split("\n")}
    return {n for n, line in enumerate(text.split("\n"), 1) if n in lines and line in own_lines}


def _judge(
    kind: RecordKind, loser: Loser, path: str, text: str, lines: Collection[int], moved_lines: bool
) -> dict[int, Verdict]:
    if not loser.rivals or not lines:
        return dict.fromkeys(lines, Verdict.UNDECIDED if moved_lines else Verdict.LOSER)
    if loser.lineage is None or not kind.home.in_git:
        return dict.fromkeys(lines, Verdict.UNDECIDED)
    writers = kind.home.git.blame(path, raw_bytes(text))
    commits = {line: writers.get(line, _UNCOMMITTED) for line in lines}
    seen = _Seen(loser, loser.lineage, set(commits.values()))
    verdicts = {commit: seen.verdict(commit, moved_lines) for commit in set(commits.values())}
    return {line: verdicts[commit] for line, commit in commits.items()}


class _Seen:
    """Which of the records the writer of a commit could see."""

    def __init__(self, loser: Loser, lineage: Lineage, commits: set[str]) -> None:
        self._on_branch = bool(loser.shared)
        self._settled = loser.settled
        self._own = lineage.names(loser.change.path)
        self._rivals = set().union(*map(lineage.names, loser.rivals))
        wanted = {name for commit in commits for name in (commit, *self._parents(commit)) if name}
        self._held = {**lineage.held(wanted), _UNCOMMITTED: self._own | self._rivals}

    def verdict(self, commit: str, moved_lines: bool) -> Verdict:
        own, rivals = self._held[commit] & self._own, self._held[commit] & self._rivals
        if own and not rivals:
            return Verdict.LOSER
        if self._settled:
            return Verdict.WINNER
        if self._on_branch and moved_lines:
            return Verdict.UNDECIDED
        if rivals and not own:
            return Verdict.WINNER
        before = set().union(*(self._held[parent] for parent in self._parents(commit)))
        added_it = own and before & self._rivals and not before & self._own
        return Verdict.LOSER if self._on_branch or added_it else Verdict.UNDECIDED

    @staticmethod
    def _parents(commit: str) -> tuple[str, str]:
        return (f"{commit}^1", f"{commit}^2") if commit else ("HEAD", "MERGE_HEAD")
