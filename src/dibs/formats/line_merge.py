"""A three-way merge of prose that is finer than git's, which conflicts on neighbouring lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from dibs.core.later import Later

if TYPE_CHECKING:
    import difflib
else:
    difflib = Later("difflib")

#: git's three-way merge of (base, ours, theirs): the text, and whether it holds conflicts.
TextMerge = Callable[[str, str, str], tuple[str, bool]]

_CHECKLIST_ITEM = r"(?m)^([ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t]++\[)(.)(\][ \t]++)(\S.*)"


class _Edit(NamedTuple):
    """The base's lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]

    @property
    def adds_lines(self) -> bool:
        return len(self.lines) > self.end - self.start


def merge_lines(git_merge: TextMerge, base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """The merged text, and whether it holds conflicts, which are marked by `git_merge`."""
    base, ours, theirs = _with_ticks_agreed(base, ours, theirs)
    text, conflicted = git_merge(base, ours, theirs)
    if conflicted and (finer := _with_both_sides_edits(base, ours, theirs)) is not None:
        return finer, False
    return text, conflicted


def _with_ticks_agreed(*texts: str) -> list[str]:
    """Give an item's box its merged mark in all three texts, wherever each has the item."""
    base, ours, theirs = map(_marks, texts)
    agreed = {
        item: theirs[item] if ours[item] == base[item] else ours[item]
        for item in base.keys() & ours.keys() & theirs.keys()
        if len({base[item], ours[item], theirs[item]}) == 2
    }

    def marked(item: re.Match[str]) -> str:
        return item[1] + agreed.get(item[4], item[2]) + item[3] + item[4]

    return [re.sub(_CHECKLIST_ITEM, marked, text) for text in texts]


def _marks(text: str) -> dict[str, str]:
    """What is in each item's box, by the item's words. Items with equal words are left out."""
    items = [(words, mark) for _, mark, _, words in re.findall(_CHECKLIST_ITEM, text)]
    counts = Counter(words for words, _ in items)
    return {words: mark for words, mark in items if counts[words] == 1}


def _with_both_sides_edits(base: str, ours: str, theirs: str) -> str | None:
    """None unless it is plain that the two sides changed different lines."""
    lines = _lines(base)
    mine, others = (set(_edits(lines, _lines(side))) for side in (ours, theirs))
    # One change that both made can show at two places, and must not be made twice.
    if _touched(lines, mine - others) & _touched(lines, others - mine):
        return None
    edits = sorted(mine | others)
    if any(_collide(first, second) for first, second in pairwise(edits)):
        return None
    for edit in reversed(edits):
        lines[edit.start : edit.end] = edit.lines
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    return text.split("\n")


def _edits(base: Sequence[str], side: Sequence[str]) -> Iterator[_Edit]:
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, base, side
    ).get_opcodes():
        lines = tuple(side[new_start:new_end])
        if len(lines) != end - start:
            yield _Edit(start, end, lines)
        elif tag != "equal":
            for n, line in enumerate(lines, start):
                if line != base[n]:
                    yield _Edit(n, n + 1, (line,))


def _touched(base: Sequence[str], edits: set[_Edit]) -> set[str]:
    """The lines that `edits` remove or write, but for blank ones."""
    lines = (line for edit in edits for line in (*base[edit.start : edit.end], *edit.lines))
    return set(filter(str.strip, lines))


def _collide(first: _Edit, second: _Edit) -> bool:
    """Whether two edits change one line, or add lines at one place, in an order nobody chose."""
    if second.start == first.end:
        return first.adds_lines and second.adds_lines
    return second.start < first.end
