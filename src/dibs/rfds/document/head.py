"""The head of an RFD or ADR: its heading and its state, in any of the styles that tools write."""

import re
from typing import NamedTuple

from dibs.formats.markdown import (
    HIDDEN,
    Fences,
    Heading,
    Span,
    front_matter,
    headings,
    title_at,
    visible_from,
)
from dibs.formats.yaml.keys import WrittenKey, find_key, with_value

STATES = (
    "prediscussion",
    "ideation",
    "discussion",
    "published",
    "committed",
    "abandoned",
    "moved",
)
FRONT_MATTER, FIELD, SECTION = "front matter", "field", "section"

_USUAL_HEAD = re.compile(r"# RFD [0-9]++: (\S.*+)\n\n\*\*State:\*\* ([a-z]++)\n")
_NUMBERED = (
    r"(?i)\[?(?:(RFD|ADR)[ \xa0-]?)?([0-9][0-9a-f]{0,8}+|N{3,4}+|X{3,4}+)\]?"
    r"( details)?([.:]|[ \t]++[-\u2013\u2014](?= ))?(?:[ \t\xa0]++|$|(?<=:))"
)
_FIELD = (
    r"(?im)^[ \t]*+(?:[-*+|>][ \t]++)?[*_]{0,2}+(?:%s)"
    r"(?:[*_]{0,2}+[ \t]*+[:|]|:)(?:[*_]{2}(?!\w)|\*\*)?[ \t\xa0]*+([^\n|]*+)"
)
_ONE_ROW_TABLE = r"(?m)^(\|.*+)\n\|[ :|]*+-[ :|-]*+\n(\|.*+)\n(?!\|)"
_LABEL = r"(?i)state|status|date|authors?|deciders|owner|created|updated|version"
# adr-tools keeps an ADR's links to others in this section, and they may come before the state.
_LINK_LINE = r"(?:[a-z]++(?<=s)|(?:amended|clarified|extended) by) \[.*+"
_STATE_LABEL = r"(?i)(?:state|status)(?::|$)"
_SECTION_VALUE = rf"(?i){HIDDEN}(?>(?:{_LINK_LINE}{HIDDEN})*)(.*)"
# Marks, a date, and earlier states that are struck through may all come first.
_STATE_WORDS = (
    r"(?>(?:~~[^~]*+~~|\d{4}-\d\d-\d\d|[\W_])*)"
    r"(\w(?>(?:[^\W_]|[-_](?=[^\W_]))*)(?: (?!(?:by|on|as|since) )[^\W\d][\w-]*+)?)"
)


class TopHeading(NamedTuple):
    """`line` is all of it, and `whole` all but Markdown's marks; `number` may be empty."""

    line: Span
    whole: Span
    number: Span
    title: Span


class State(NamedTuple):
    """`value` is all that is written, such as "Superseded by ADR 7"; `word` is its start."""

    style: str
    value: str
    word: str
    #: Where `word` is in `value`.
    word_at: int
    #: Where `value` is written. In front matter, change it only through `key`.
    span: Span
    key: WrittenKey | None


def title_and_state(text: str, digits: str) -> tuple[str, str | None]:
    """What a list shows. The title is empty if the document has none."""
    if usual := _USUAL_HEAD.match(text):
        return usual[1].rstrip(), usual[2]
    heading, state = find_heading(text, digits), find_state(text)
    title = heading.title.of(text) if heading else _key_text(text, "title")
    return title, (state and state.word) or None


def date_of(text: str) -> str:
    """The date as it is written; empty if there is none."""
    field = find_field(text, "date")
    return field.of(text) if field else _key_text(text, "date")


def _key_text(text: str, name: str) -> str:
    key = find_key(text, name)
    return key.text if key else ""


def usual_state(text: str) -> str | None:
    """The state of a document that opens exactly as dibs writes one."""
    usual = _USUAL_HEAD.match(text)
    return usual[2] if usual else None


def content_start(text: str) -> int:
    """Where the text that a reader sees begins: after front matter and HTML comments."""
    return visible_from(text, front_matter(text, pandoc=True).rest)


def find_heading(text: str, digits: str = "") -> TopHeading | None:
    """The first top heading. `digits` is the file's number, which a heading may start with."""
    found = headings(text, content_start(text), underlined=True)
    heading = next((h for h in found if h.level == 1 and h.words.of(text)), None)
    if heading is None:
        return None
    line, whole, start = heading.line, heading.words, heading.words.start
    prefix = re.match(_NUMBERED, whole.of(text))
    if prefix and _is_number(prefix, digits):
        number = Span(start + prefix.start(2), start + prefix.end(2))
        return TopHeading(line, whole, number, Span(start + prefix.end(), whole.end))
    return TopHeading(line, whole, Span(start, start), whole)


def _is_number(prefix: re.Match[str], digits: str) -> bool:
    """Whether a heading starts with its number, and not with a title such as "12 factors"."""
    word, written, _, mark = prefix.groups()
    if word or mark == "." or (mark and not written[0].isdigit()):
        return True
    return written.lstrip("0") == digits.lstrip("0") and bool(mark or written[0] == "0")


def find_state(text: str) -> State | None:
    if field := find_field(text, "state|status"):
        return _state(FIELD, field.of(text), field)
    if key := find_key(text, "state|status"):
        return _state(FRONT_MATTER, key.text, key.span, key)
    for heading in headings(text, content_start(text), underlined=True):
        if heading.level in (2, 3) and (start := _after_state_label(text, heading)):
            value = _section_value(text, heading, start)
            return _state(SECTION, value.of(text), value) if value else None
    return None


def _after_state_label(text: str, heading: Heading) -> int | None:
    """Where the state may begin, if this is its section. `## Status: Accepted` has it in line."""
    label = re.compile(_STATE_LABEL).match(text, *heading.words)
    if label and heading.is_underlined:
        return heading.line.end if label.end() == heading.words.end else None
    return label.end() if label else None


def _section_value(text: str, section: Heading, start: int) -> Span | None:
    """The section's first line, unless that is the next section's heading."""
    line = re.compile(_SECTION_VALUE).match(text, start)
    if not line or not line[1] or line[1].startswith("#"):
        return None
    is_next = section.is_underlined and title_at(text, line.start(1))
    return None if is_next else Span(*line.span(1))


def find_field(text: str, names: str) -> Span | None:
    """The value of a line such as `**State:** x`, above the first section. `names` is a pattern."""
    start = content_start(text)
    section = re.compile(r"(?m)^##").search(text, start)
    end = section.start() if section else len(text)
    fences = Fences(text)
    cell = _cell_below(text, names, start, end) if "|" in text else None
    for line in re.compile(_FIELD % names).finditer(text, start, end):
        is_header = cell and "|" in line[0]
        if line.start() not in fences and not is_header:
            return Span(line.start(1), line.start(1) + len(line[1].rstrip()))
    return cell if cell and cell.start not in fences else None


def _cell_below(text: str, names: str, start: int, end: int) -> Span | None:
    """The value in a table that has a column for each field, and one row."""
    for table in re.compile(_ONE_ROW_TABLE).finditer(text, start, end):
        labels = [label.strip(" \t*_:") for label in table[1].strip().strip("|").split("|")]
        # In `| Status | Accepted |`, the header is itself the first of a row for each field.
        if len(labels) == 2 and not all(re.fullmatch(_LABEL, label) for label in labels):
            continue
        cells = re.compile(r"\| ?+([^|]*+)").finditer(text, *table.span(2))
        for label, cell in zip(labels, cells, strict=False):
            if re.fullmatch(names, label, re.IGNORECASE):
                return Span(cell.start(1), cell.start(1) + len(cell[1].rstrip()))
    return None


def _state(style: str, value: str, span: Span, key: WrittenKey | None = None) -> State:
    words = re.match(_STATE_WORDS, value)
    if not words:
        return State(style, value, value, 0, span, key)
    # "In Review" is one state, but "Accepted with changes to the API" is a state and a remark.
    is_all = not re.match(r" [^\W\d]", value[words.end() :])
    word = words[1] if is_all else words[1].partition(" ")[0]
    return State(style, value, word, words.start(1), span, key)


def with_state(text: str, new: str, *, whole: bool = False) -> str:
    """Change the state's word, and keep what is said beside it; or, with `whole`, change all."""
    state = find_state(text)
    if state is None:
        return with_line_below_heading(text, f"**State:** {new}")
    if not whole:
        before, after = state.value[: state.word_at], state.value[state.word_at + len(state.word) :]
        # "Superseded by ADR 7" would be untrue with another first word.
        if after.startswith(" by ") and state.word.lower() != new.lower():
            new = f"{new} (was: {state.value})"
        else:
            new = before + new + after
    if state.key:
        return with_value(text, state.key, new)
    gap = " " if text[state.span.start - 1] in ":*" and not state.value else ""
    return state.span.replaced(text, gap + new)


def with_title(text: str, digits: str, title: str) -> str:
    heading, key = find_heading(text, digits), find_key(text, "title")
    if heading:
        gap = "" if text[heading.title.start - 1].isspace() or not heading.title.start else " "
        stated_twice = key and key.text == heading.title.of(text)
        text = heading.title.replaced(text, gap + title)
        return with_value(text, key, title) if key and stated_twice else text
    if key:
        return with_value(text, key, title)
    start = content_start(text)
    return f"{text[:start]}# {title}\n\n{text[start:]}"


def with_number(text: str, digits: str, new: str) -> str:
    """Change the number in the heading, if it has one."""
    heading = find_heading(text, digits)
    if not heading or not heading.number.of(text):
        return text
    return heading.number.replaced(text, padded_like(heading.number.of(text), new))


def padded_like(written: str, new: str) -> str:
    """A number with leading zeros only if the one that it replaces had them."""
    return new if written.startswith("0") or not written.isdigit() else str(int(new))


def with_line_below_heading(text: str, line: str) -> str:
    heading = find_heading(text)
    at = heading.line.end + 1 if heading else content_start(text)
    rest = text[at:]
    gap = "" if rest.startswith("\n") or not rest else "\n"
    return text[:at] + ("\n" if heading else "") + f"{line}\n{gap}{rest}"


def body_of(text: str, digits: str) -> str:
    """All that follows the heading."""
    heading = find_heading(text, digits)
    start = content_start(text)
    if heading is None:
        return text[start:].strip("\n")
    return (text[start : heading.line.start] + text[heading.line.end :]).strip("\n")
