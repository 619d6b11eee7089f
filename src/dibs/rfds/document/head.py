"""The head of an RFD or ADR: its heading and its state, in any of the styles that tools write."""

import re
from typing import NamedTuple

from dibs.formats.markdown import Fences

STATES = (
    "prediscussion",
    "ideation",
    "discussion",
    "published",
    "committed",
    "abandoned",
    "moved",
)
MAIN_NAMES = ("README.md", "index.md")
DETAILS, SKILL = "DETAILS.md", "SKILL.md"
FRONT_MATTER, FIELD, SECTION = "front matter", "field", "section"
#: What YAML reads as something other than text, unless it is quoted.
YAML_WORDS = ("true", "false", "null", "yes", "no", "on", "off")

_USUAL_HEAD = re.compile(r"# RFD [0-9]++: (\S.*+)\n\n\*\*State:\*\* ([a-z]++)\n")
_HIDDEN = r"(?>(?:\s++|(?s:<!--.*?-->))*)"
_HEADING = r"(?m)^(?: {0,3}#[ \t\xa0]++(\S.*+)|(\S.*+)\n={3,}+[ \t]*+$)"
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
_STATE_SECTION = (
    r"(?im)^(?:###?+[ \t\xa0]++(?:state|status)(?::|[ \t]*+\n)|(?:state|status):?[ \t]*+\n-{3,}+)"
    rf"{_HIDDEN}(?>(?:{_LINK_LINE}{_HIDDEN})*)(.*)"
)
# Marks, a date, and earlier states that are struck through may all come first.
_STATE_WORDS = (
    r"(?>(?:~~[^~]*+~~|\d{4}-\d\d-\d\d|[\W_])*)"
    r"(\w(?>(?:[^\W_]|[-_](?=[^\W_]))*)(?: (?!(?:by|on|as|since) )[^\W\d][\w-]*+)?)"
)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def replaced(self, text: str, new: str) -> str:
        return text[: self.start] + new + text[self.end :]


class Heading(NamedTuple):
    """`line` is all of it, and `whole` all but Markdown's marks; `number` may be empty."""

    line: Span
    whole: Span
    number: Span
    title: Span


class State(NamedTuple):
    """`value` is all that is written, such as "Superseded by ADR 7"; `word` is its start."""

    style: str
    value: Span
    word: Span


def title_and_state(text: str, digits: str) -> tuple[str, str | None]:
    """What a list shows. The title is empty if the document has none."""
    if usual := _USUAL_HEAD.match(text):
        return usual[1].rstrip(), usual[2]
    heading, state = find_heading(text, digits), find_state(text)
    title = heading.title if heading else front_matter_value(text, "title")
    return title.of(text) if title else "", (state and state.word.of(text)) or None


def usual_state(text: str) -> str | None:
    """The state of a document that opens exactly as dibs writes one."""
    usual = _USUAL_HEAD.match(text)
    return usual[2] if usual else None


def front_matter_end(text: str) -> int:
    if not text.startswith("---"):
        return 0
    block = re.match(r"(?s)---[ \t]*+\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*+\n", text)
    return block.end() if block else 0


def front_matter_value(text: str, key: str) -> Span | None:
    """A key's value on its own line, less its quotes and comment. `key` is a pattern."""
    line = re.search(rf"(?im)^(?:{key})[ \t]*+:[ \t]*+(.*)", text[: front_matter_end(text)])
    if not line:
        return None
    start, value = line.start(1), line[1]
    if value[:1] in ('"', "'") and (closing := value.rfind(value[0], 1)) > 0:
        return Span(start + 1, start + closing)
    return Span(start, start + len(value.partition(" #")[0].rstrip()))


def content_start(text: str) -> int:
    """Where the text that a reader sees begins: after front matter and HTML comments."""
    hidden = re.compile(_HIDDEN).match(text, front_matter_end(text))
    return text.rfind("\n", 0, hidden.end()) + 1 if hidden else 0


def find_heading(text: str, digits: str = "") -> Heading | None:
    """The first top heading. `digits` is the file's number, which a heading may start with."""
    fences = Fences(text)
    lines = re.compile(_HEADING).finditer(text, content_start(text))
    line = next((line for line in lines if line.start() not in fences), None)
    if line is None:
        return None
    group = 1 if line[1] else 2
    start, words = line.start(group), line[group].rstrip()
    whole = Span(start, start + len(words))
    prefix = re.match(_NUMBERED, words)
    if prefix and _is_number(prefix, digits):
        number = Span(start + prefix.start(2), start + prefix.end(2))
        return Heading(Span(*line.span()), whole, number, Span(start + prefix.end(), whole.end))
    return Heading(Span(*line.span()), whole, Span(start, start), whole)


def _is_number(prefix: re.Match[str], digits: str) -> bool:
    """Whether a heading starts with its number, and not with a title such as "12 factors"."""
    word, written, _, mark = prefix.groups()
    if word or mark == "." or (mark and not written[0].isdigit()):
        return True
    return written.lstrip("0") == digits.lstrip("0") and bool(mark or written[0] == "0")


def find_state(text: str) -> State | None:
    if field := find_field(text, "state|status"):
        return _state(text, FIELD, field)
    if value := front_matter_value(text, "state|status"):
        return _state(text, FRONT_MATTER, value)
    fences = Fences(text)
    for found in re.finditer(_STATE_SECTION, text):
        if found.start() not in fences:
            underlined = found[0][0] != "#" and text.startswith(("\n---", "\n==="), found.end())
            if found[1].startswith("#") or not found[1] or underlined:
                return None
            return _state(text, SECTION, Span(*found.span(1)))
    return None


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


def _state(text: str, style: str, value: Span) -> State:
    words = re.match(_STATE_WORDS, value.of(text))
    if not words:
        return State(style, value, value)
    start = value.start + words.start(1)
    # "In Review" is one state, but "Accepted with changes to the API" is a state and a remark.
    is_all = not re.match(r" [^\W\d]", text[value.start + words.end() : value.end])
    word = words[1] if is_all else words[1].partition(" ")[0]
    return State(style, value, Span(start, start + len(word)))


def with_state(text: str, new: str, *, whole: bool = False) -> str:
    """Change the state's word, and keep what is said beside it; or, with `whole`, change all."""
    state = find_state(text)
    if state is None:
        return with_line_below_heading(text, f"**State:** {new}")
    value, word = state.value, state.word
    if not whole:
        # "Superseded by ADR 7" would be untrue with another first word.
        if text.startswith(" by ", word.end) and word.of(text).lower() != new.lower():
            new = f"{new} (was: {value.of(text)})"
        else:
            new = text[value.start : word.start] + new + text[word.end : value.end]
    if state.style == FRONT_MATTER:
        return with_front_matter_value(text, value, new)
    gap = " " if text[value.start - 1] in ":*" and not value.of(text) else ""
    return value.replaced(text, gap + new)


def with_front_matter_value(text: str, value: Span, new: str) -> str:
    from json import dumps

    quoted = text[value.start - 1] in "\"'"
    is_plain = re.fullmatch(r"[^\W\d][\w -]*+", new) and new.lower() not in YAML_WORDS
    source = new if is_plain and not quoted else dumps(new, ensure_ascii=False)
    if quoted and is_plain:
        return value.replaced(text, new)
    gap = " " if text[value.start - 1] == ":" else ""
    return Span(value.start - quoted, value.end + quoted).replaced(text, gap + source)


def with_title(text: str, digits: str, title: str) -> str:
    heading, key = find_heading(text, digits), front_matter_value(text, "title")
    if heading:
        gap = "" if text[heading.title.start - 1].isspace() or not heading.title.start else " "
        stated_twice = key and key.of(text) == heading.title.of(text)
        text = heading.title.replaced(text, gap + title)
        return with_front_matter_value(text, key, title) if key and stated_twice else text
    if key:
        return with_front_matter_value(text, key, title)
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
