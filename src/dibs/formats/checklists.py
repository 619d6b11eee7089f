"""The boxes of a Markdown checklist, in clean text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dibs.formats.markdown import Fences

_BOX = r"(?m)^(?:[ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t])++[ \t]*+\[([ xX])\][ \t]++(\S.*+)"


class Box(NamedTuple):
    #: Counted from 1.
    n: int
    done: bool
    #: The rest of its line.
    text: str
    #: The offset of what stands between its brackets.
    mark: int


class Checklist(NamedTuple):
    done: int = 0
    total: int = 0


NO_BOXES = Checklist()


def checklist(text: str) -> Checklist:
    found = boxes(text)
    return Checklist(sum(box.done for box in found), len(found)) if found else NO_BOXES


def may_hold_boxes(text: str) -> bool:
    return "[" in text and ("[ ]" in text or "[x]" in text or "[X]" in text)


def boxes(text: str) -> list[Box]:
    """Those outside fenced code."""
    if not may_hold_boxes(text):
        return []
    fences = Fences(text)
    found = (match for match in re.finditer(_BOX, text) if match.start() not in fences)
    return [Box(n, m[1] != " ", m[2].rstrip(), m.start(1)) for n, m in enumerate(found, 1)]


def with_marks(text: str, done: Mapping[int, bool]) -> str:
    """`text` with boxes ticked or cleared, by number. One that is so already keeps its mark."""
    characters = list(text)
    for box in boxes(text):
        if done.get(box.n, box.done) != box.done:
            characters[box.mark] = " " if box.done else "x"
    return "".join(characters)


def with_none_ticked(text: str) -> str:
    return with_marks(text, {box.n: False for box in boxes(text)})
