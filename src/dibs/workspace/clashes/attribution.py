"""What is known of each line that cites an id: who had it, and which records its writer saw."""

from collections.abc import Container, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.core.text import raw_bytes, raw_text
from dibs.formats.citations import Citation, LineFinder
from dibs.git import search
from dibs.model.plan import Plan
from dibs.model.records import RecordKind, Renumbering
from dibs.workspace.clashes.lineage import Lineage
from dibs.workspace.mentions import files_that_may_hold
from dibs.workspace.results import Location

_UNCOMMITTED = ""


class Saw(Enum):
    """Which of two records with one id the commit that wrote a line had."""

    LOSER = auto()
    WINNER = auto()
    #: Both, and it is the commit that added the loser.
    LOSER_ARRIVING = auto()
    BOTH_OR_NEITHER = auto()


class Inherited(NamedTuple):
    #: The citing lines that some commits have too.
    lines: set[Location]
    #: Whether one of their citing lines has gone, so that a new line may be that one, re-wrapped.
    lost_one: bool


class Citing:
    """Every citation of a record's old id in the working tree."""

    def __init__(self, kind: RecordKind, plan: Plan, change: Renumbering) -> None:
        self._kind = kind
        self._change = change
        self._texts = planned_texts(kind, plan, kind.needles(change))
        self.citations = [
            (Location(path, line), citation)
            for path, text in self._texts.items()
            for line, citation in self._in(path, text)
        ]
        self.lines = {place for place, _ in self.citations}

    def _in(self, path: TreePath, text: str) -> list[tuple[int, Citation]]:
        return by_line(text, self._kind.citations(self._change, path, text))

    def inherited_from(self, commits: Iterable[str]) -> Inherited:
        kind, texts = self._kind, self._texts
        lines: set[Location] = set()
        lost_one = False
        for commit in commits:
            git = kind.home.git
            paths = {*texts, *search.files_holding(git, kind.needles(self._change), commit=commit)}
            blobs = git.objects(f"{commit}:{path}" for path in paths if not kind.is_index(path))
            for name, data in blobs.items():
                path, old = name.partition(":")[2], "" if b"\0" in data else raw_text(data)
                path = path if texts.get(path) else self._present_name(path)
                went, stayed = self._compare(old, texts.get(path, ""))
                lines |= self.lines & {Location(path, line) for line in stayed}
                lost_one |= any(line in went for line, _ in self._in(path, old))
        return Inherited(lines, lost_one)

    def _present_name(self, path: TreePath) -> TreePath:
        """A record's new title is no reason to doubt its lines."""
        kind = self._kind
        if kind.id_in_text or not kind.holds(path):
            return path
        others = (p for p, text in self._texts.items() if text and p != self._change.path)
        record_id = kind.record_id(path, "")
        return next((p for p in others if kind.record_id(p, "") == record_id), path)

    def _compare(self, old: str, new: str) -> tuple[Container[int], set[int]]:
        """The lines of `old` that went, and those of `new` that stayed. Line ends don't count."""
        old, new = (text.replace("\r\n", "\n").removesuffix("\n") + "\n" for text in (old, new))
        went, came = self._kind.home.git.changed_lines(old, new) if old != new else (set(), set())
        return went, set(range(1, new.count("\n") + 1)) - came

    def also_in(self, commits: Sequence[str], places: set[Location]) -> set[Location]:
        """Those of `places` whose words one of `commits` has in the same file."""
        names = (f"{commit}:{place.path}" for commit in commits for place in places)
        known = {
            (name.partition(":")[2], line)
            for name, data in self._kind.home.git.objects(names).items()
            for line in raw_text(data).split("\n")
        }
        lines = {path: self._texts[path].split("\n") for path in {place.path for place in places}}
        return {p for p in places if (p.path, lines[p.path][p.line - 1]) in known}

    def writers_saw(
        self, places: set[Location], lineage: Lineage, rivals: Sequence[TreePath]
    ) -> Mapping[Location, Saw]:
        home = self._kind.home
        if not home.in_git:
            return dict.fromkeys(places, Saw.BOTH_OR_NEITHER)
        paths = {place.path for place in places}
        blames = {path: home.git.blame(path, raw_bytes(self._texts[path])) for path in paths}
        writers = {place: blames[place.path].get(place.line, _UNCOMMITTED) for place in places}
        own, theirs = lineage.names(self._change.path), set().union(*map(lineage.names, rivals))
        wanted = {name for c in writers.values() for name in (c, *_parents(c)) if name}
        held = {**lineage.held(wanted), _UNCOMMITTED: own | theirs}

        def saw(commit: str) -> Saw:
            has_loser, has_winner = bool(held[commit] & own), bool(held[commit] & theirs)
            if has_loser != has_winner:
                return Saw.LOSER if has_loser else Saw.WINNER
            before = set().union(*(held[parent] for parent in _parents(commit)))
            arrives = has_loser and before & theirs and not before & own
            return Saw.LOSER_ARRIVING if arrives else Saw.BOTH_OR_NEITHER

        return {place: saw(commit) for place, commit in writers.items()}


def planned_texts(kind: RecordKind, plan: Plan, needles: Iterable[str]) -> dict[TreePath, str]:
    """The raw text, with the plan's edits, of the files that may hold one of `needles`."""
    # The plan may have moved a citation into a file that on disk has none.
    edited = (step.path for step in plan.steps() if step.before != step.after)
    paths = sorted({*files_that_may_hold(kind.home, needles), *edited})
    return {path: plan.read_text_file(path) for path in paths if not kind.is_index(path)}


def by_line(text: str, citations: Iterable[Citation]) -> list[tuple[int, Citation]]:
    lines = LineFinder(text)
    return [(lines.line_at(citation.start), citation) for citation in citations]


def _parents(commit: str) -> tuple[str, str]:
    return (f"{commit}^1", f"{commit}^2") if commit else ("HEAD", "MERGE_HEAD")
