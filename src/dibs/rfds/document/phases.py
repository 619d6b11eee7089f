"""The phases of an RFD's Implementation Plan."""

import re
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

from dibs.core.text import MAX_TITLE_LENGTH, trim_blank_lines
from dibs.formats.markdown import Fences, Span, headings

_LABEL = (
    r"(?i)(?:(?:phase|step|stage)[ \t]++(\d{1,9}+(?:\.\d++|[a-z])?|[a-z]|[ivx]{2,4})\b"
    r"|(\d{1,9}+)(?=[.):]))[ \t.):\u2013\u2014-]*+"
)
_ITEM = r"(?m)^(?:(?:\d{1,9}+[.)]|[-*+])[ \t]++|(?=\*\*Phase ))(.*)"


class Phase(NamedTuple):
    """`label` is the phase's own number, or else its position."""

    label: str
    title: str
    body: str


def find_phases(text: str) -> list[Phase]:
    """The plan's subsections or, if it has none, the items of its list."""
    # An indented `#` belongs to an item of a list.
    found = [heading for heading in headings(text) if text[heading.line.start] == "#"]
    is_plan = re.compile(r"(?i)(?:[\d.]++ )?implementation plan\b").match
    plan = next((heading for heading in found if is_plan(heading.words.of(text))), None)
    if plan is None:
        return []
    later = found[found.index(plan) + 1 :]
    end = next((h.line.start for h in later if h.level <= plan.level), len(text))
    inner = [heading for heading in later if heading.line.start < end]
    if inner:
        level = min(heading.level for heading in inner)
        starts = [(h.line, h.words.of(text)) for h in inner if h.level == level]
    else:
        fences, items = Fences(text), re.compile(_ITEM).finditer(text, plan.line.end, end)
        starts = [(Span(*item.span()), item[1]) for item in items if item.start() not in fences]
    stops = [b for _, b in pairwise([*(line.start for line, _ in starts), end])]
    parts = [
        (words, text[line.end : stop]) for (line, words), stop in zip(starts, stops, strict=True)
    ]
    # Beside "Phase 1" and "Phase 2", a subsection such as "Risks" is no phase.
    named = [part for part in parts if re.match(r"(?i)\W*+phase\b", part[0])]
    return [_phase(n, *part, wrapped=not inner) for n, part in enumerate(named or parts, 1)]


def _phase(position: int, line: str, rest: str, *, wrapped: bool) -> Phase:
    if wrapped and (more := re.match(r"(?>(?:\n[ \t]++(?![-*+] |\d++[.)] )\S.*)+)", rest)):
        line, rest = " ".join((line + more[0]).split()), rest[more.end() :]
    line = re.sub(r"^\[[ xX]\] ", "", line.strip())
    rest = dedent(rest)
    if bold := re.fullmatch(r"\*\*(.+?)\*\*[ \t.:\u2013\u2014-]*+(.*)", line):
        is_label = re.fullmatch(_LABEL, bold[1])
        line, rest = (f"{bold[1]} {bold[2]}", rest) if is_label else (bold[1], bold[2] + rest)
    label = re.match(_LABEL, line)
    title = (line[label.end() :] if label else line).rstrip(" .:") or line.strip()
    name = (label[1] or label[2]) if label else str(position)
    return Phase(name, title[:MAX_TITLE_LENGTH] or f"Phase {name}", trim_blank_lines(rest))
