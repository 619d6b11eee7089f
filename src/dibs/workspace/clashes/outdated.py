"""Citations that one side of a merge wrote, of an id or a comment that the merge renumbers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from dibs.core.errors import FileError
from dibs.core.paths import TreePath
from dibs.core.text import clean, raw_text
from dibs.formats.citations import TICKET_CITATION, Citation, rewrite
from dibs.git import search
from dibs.model.plan import Plan
from dibs.model.records import RecordKind, Renumbering
from dibs.tickets.merge.matching import new_numbers
from dibs.workspace.clashes.attribution import by_line, planned_texts
from dibs.workspace.clashes.mending import written
from dibs.workspace.clashes.merges import Merge, Merges
from dibs.workspace.merging.by_id import Clashed, Combined, Outcome
from dibs.workspace.merging.records import Reader, Record

#: Finds the citations to change in the raw text of the file at a path.
_Finder = Callable[[TreePath, str], Iterable[Citation]]


class Outdated(NamedTuple):
    path: TreePath
    line: int
    citation: Citation
    #: What the line says and what it should say, such as `T-02wt0kx#1` and `T-02wt0kx#2`.
    old: str
    new: str


class _Side(NamedTuple):
    commit: str
    #: The commit that it was merged with.
    other: str
    record: Record


def outdated_ids(merges: Merges, plan: Plan) -> Iterator[Outdated]:
    r"""A stacked branch has merged the base, where its record has a new id.

    o---W-------B       base: W adds the winner
     \         / \
      L---R---'   \     L adds the loser, and R renumbers it
       \           \
        E-----------M   E cites the old id, which in M is the winner's
    """
    kind = merges.repository.kind
    for merge in merges.recent:
        outcomes = merges.outcomes(merge)
        for outcome in (o for o in outcomes if o.old_id and o.result):
            side = next(s for s in _sides(merge, outcome) if s.record.id == outcome.old_id)
            old, new = written(side.record.id), written(outcome.id)
            # A side that had both records may have meant either.
            rivals = (s for o in outcomes if o is not outcome for s in _sides(merge, o))
            if old == new or any(
                s.commit == side.commit and s.record.id == side.record.id for s in rivals
            ):
                continue
            path = (outcome.result or side.record).path
            change = Renumbering(old, new, side.record.path, path)
            find = partial(kind.citations, change)
            joined = _joined_lines(merges.repository.reader, merge, outcomes, side.commit, find)
            for place in _written_by(kind, plan, side, kind.needles(change), find, joined):
                yield Outdated(*place, old, new)


def _joined_lines(
    reader: Reader, merge: Merge, outcomes: Iterable[Outcome], commit: str, find: _Finder
) -> dict[TreePath, set[str]]:
    """Lines that the merge made of both sides', such as blockers, where only `commit` cited."""
    found = {}
    for outcome in outcomes:
        if isinstance(outcome, Combined) and (result := outcome.result):
            citing = {
                side.commit
                for side in _sides(merge, outcome)
                if any(find(side.record.path, reader.text(side.record)))
            }
            if citing == {commit}:
                found[result.path] = set(_lines(reader.text(result)))
    return found


def outdated_comments(merges: Merges, plan: Plan) -> Iterator[Outdated]:
    r"""Both sides added a comment, so one side's has a new number.

    o---B       base: B adds comment #1
     \   \
      A---M     A adds a comment #1 too, and cites it; in M it is #2
    """
    kind, reader = merges.repository.kind, merges.repository.reader
    seen: set[tuple[TreePath, int]] = set()
    for merge in merges.recent:
        for outcome in filter(_both_changed, merges.outcomes(merge)):
            now = _present_text(kind, plan, outcome.id)
            for side in _sides(merge, outcome):
                if not (numbers := _moves(reader, side.record, now)):
                    continue
                find = _comment_finder(side.record.id, numbers)
                for path, line, citation in _written_by(kind, plan, side, [side.record.id], find):
                    # A later merge finds the same line, and would misread its number.
                    if (path, citation.start) not in seen:
                        seen.add((path, citation.start))
                        yield _comment(path, line, citation, outcome.id, numbers)


def comments_that_would_move(
    reader: Reader, plan: Plan, outcomes: Iterable[Outcome], base: str
) -> Iterator[Outdated]:
    """Before the merge, given the outcomes of merging the working tree with the commit `base`."""
    moves = {
        ours.id: numbers
        for outcome in filter(_both_changed, outcomes)
        if (ours := outcome.match.ours) and outcome.result
        if (numbers := _moves(reader, ours, reader.text(outcome.result)))
    }
    # A search reads every file, so one serves all the tickets, and the base's is put off.
    texts = planned_texts(reader.kind, plan, moves) if moves else {}
    cited = [
        (ticket_id, path, line, citation)
        for ticket_id, numbers in moves.items()
        for path, text in texts.items()
        for line, citation in by_line(text, _comment_finder(ticket_id, numbers)(path, text))
    ]
    theirs = _texts_at(reader.kind, base, list(moves)) if cited else {}
    for ticket_id, path, line, citation in cited:
        if _lines(texts[path])[line - 1] not in _lines(theirs.get(path, "")):
            yield _comment(path, line, citation, ticket_id, moves[ticket_id])


def _comment(
    path: TreePath, line: int, citation: Citation, ticket_id: str, numbers: Mapping[int, int]
) -> Outdated:
    old, new = next(pair for pair in numbers.items() if str(pair[1]) == citation.replacement)
    return Outdated(path, line, citation, f"{ticket_id}#{old}", f"{ticket_id}#{new}")


def _both_changed(outcome: Outcome) -> bool:
    base, ours, theirs = outcome.match.base, outcome.match.ours, outcome.match.theirs
    is_ticket = re.fullmatch(TICKET_CITATION, outcome.id) and not isinstance(outcome, Clashed)
    return bool(is_ticket and ours and theirs and base != ours != theirs != base)


def _sides(merge: Merge, outcome: Outcome) -> Iterator[_Side]:
    if ours := outcome.match.ours:
        yield _Side(merge.ours, merge.theirs, ours)
    if theirs := outcome.match.theirs:
        yield _Side(merge.theirs, merge.ours, theirs)


def _present_text(kind: RecordKind, plan: Plan, ticket_id: str) -> str:
    """Empty unless exactly one file will have the id."""
    planned = (s.path for s in plan.steps() if kind.record_id(s.new_path or "", "") == ticket_id)
    paths = {*kind.working_records().get(ticket_id, ()), *planned}
    texts = [text for path in paths if (text := plan.read_text_file(path))]
    return clean(texts[0]) if len(texts) == 1 else ""


def _moves(reader: Reader, before: Record, after: str) -> dict[int, int]:
    with suppress(FileError):  # such as a conflict that is still to be resolved
        return {a: b for a, b in new_numbers(reader.text(before), after).items() if a != b}
    return {}


def _comment_finder(ticket_id: str, numbers: Mapping[int, int]) -> _Finder:
    def find(_: TreePath, text: str) -> Iterator[Citation]:
        for cited in re.finditer(TICKET_CITATION, text):
            if f"T-{cited[1].lower()}" == ticket_id and int(cited[2] or 0) in numbers:
                yield Citation(*cited.span(2), str(numbers[int(cited[2])]))

    return find


def _written_by(
    kind: RecordKind,
    plan: Plan,
    side: _Side,
    needles: Sequence[str],
    find: _Finder,
    joined: Mapping[TreePath, set[str]] | None = None,
) -> Iterator[tuple[TreePath, int, Citation]]:
    """The citations on lines that are still as `side` had them, and that the other side lacked."""
    texts = planned_texts(kind, plan, needles)
    cited = {
        path: found for path, text in texts.items() if (found := by_line(text, find(path, text)))
    }
    if not cited:
        return
    own, others = (_texts_at(kind, commit, needles) for commit in (side.commit, side.other))
    # A file that the side lacks may be any that has been renamed since.
    gone = "\n".join(text for path, text in own.items() if not texts.get(path))
    for path, citations in cited.items():
        lines, was = _lines(texts[path]), own.get(path, gone)
        corrections = dict(zip(_lines(was), _lines(rewrite(was, find(path, was))), strict=True))
        written_here = corrections.keys() | (joined or {}).get(path, set())
        waiting = written_here - set(_lines(others.get(path, "")))
        waiting -= _corrected(corrections, set(lines))
        renumbered = _renumbered_in_place(_lines(was), lines)
        for n, citation in citations:
            if lines[n - 1] in waiting and n not in renumbered:
                yield path, n, citation


def _renumbered_in_place(before: Sequence[str], after: Sequence[str]) -> set[int]:
    """Lines that differ only in a comment's number are told apart by their order."""

    def by_wording(lines: Sequence[str]) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, line in enumerate(lines):
            places.setdefault(re.sub(r"#\d+", "#", line), []).append(at)
        return places

    earlier = by_wording(before)
    return {
        new + 1
        for wording, places in by_wording(after).items()
        if len(earlier.get(wording, ())) == len(places)
        for old, new in zip(earlier[wording], places, strict=True)
        if before[old] != after[new]
    }


def _corrected(corrections: Mapping[str, str], present: set[str]) -> set[str]:
    """Lines that an earlier run wrote: after `#1` has become `#2`, that must not become `#3`."""
    done: set[str] = set()
    for line in corrections.keys() - present:
        while (line := corrections.get(line, line)) not in done:
            done.add(line)
    return done


def _texts_at(kind: RecordKind, commit: str, needles: Sequence[str]) -> dict[TreePath, str]:
    git = kind.home.git
    found = git.objects(
        f"{commit}:{path}" for path in search.files_holding(git, needles, commit=commit)
    )
    return {name.partition(":")[2]: raw_text(data) for name, data in found.items()}


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.split("\n")]
