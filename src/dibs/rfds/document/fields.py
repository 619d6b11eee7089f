"""The fields above a document's first section, such as `- **Date**: 2026-01-05`."""

import re
from typing import NamedTuple

from dibs.formats.markdown import (
    HIDDEN,
    Fences,
    Span,
    front_matter,
    toml_front_matter,
    visible_from,
)
from dibs.formats.yaml.keys import find_key

# What a heading says when it opens a section, and so is no title.
_SECTION_NAMES = frozenset(
    {"summary", "abstract", "overview", "introduction", "background", "motivation", "context"}
    | {"status", "state", "problem", "problem statement", "context and problem statement"}
    | {"decision", "proposal", "rationale", "goal", "goals", "design", "detailed design"}
    | {"drawbacks", "alternatives", "consequences", "changelog", "meta", "metadata", "contents"}
    | {"table of contents", "description", "purpose", "scope", "basic example", "tl;dr"}
    | {"what", "why", "executive summary", "appendix", "references", "preface", "preamble"}
)
#: A pattern for what may come before a section's name: its number, an emoji, or marks of emphasis.
DECORATION = r"(?:[^\w\n]|[\d_])*+"
_SECTION_NAME = re.compile(rf"{DECORATION}([\w ;]*+)(?:\]\(#.*|\{{#.*|[\W_]*+)")
# These hold the fields, so the head goes on through them.
_FIELD_SECTIONS = ("meta", "metadata")
DATE, AUTHORS = "date|start[-_ ]date|created|creation[-_ ]date", r"authors?|author\(s\)"
_DECIDERS = "deciders|decision[-_ ]makers"

_HEADING = re.compile(r"\n(#.*+)")
_BULLET = r"[-*+] "
_BOLD_LABEL = r"\*\*[\w ]{1,30}+(?:\*\*:|:\*\*)"
# A field starts its line, or follows another one on it.
_FIELD = (
    r"(?im)(?:^|(?<=[|\u00b7\u2022;, ] )|(?<= )(?=\*\*))(?P<label>"
    r"(?:^[ \t]*+(?:[-*+|>][ \t]++)?)?[*_]{0,2}+(?:%s)"
    r"(?:[*_]{0,2}+[ \t]*+[:|]|:)(?:[*_]{2}(?!\w)|\*\*)?[ \t\xa0]*+)(?P<value>[^\n|]*+)"
)
_ANY_LABEL = r"[ \t]*+(?:[-*+>][ \t]++)?[*_]{0,2}+\w[\w ()-]{0,30}+[*_]{0,2}+:"
_OPENS_FIELDS = rf"{_ANY_LABEL}|[*_]*+\d{{4}}-\d\d-\d\d"
_NEXT_FIELD = rf" [\u00b7\u2022] |[;,]? {_BOLD_LABEL}|[;, ] (?i:date|status|authors?):|<br"
_ONE_ROW_TABLE = r"(?m)^(\|.*+)\n\|[ :|]*+-[ :|-]*+\n(\|.*+)\n(?!\|)"
_LABEL = r"(?i)state|status|date|authors?|deciders|owner|created|updated|version"


class Field(NamedTuple):
    #: From the start of its line, or from the field before it, to the value.
    label: Span
    value: Span


def content_start(text: str) -> int:
    """Where the text that a reader sees begins: after front matter and HTML comments."""
    if text.startswith("#"):
        return 0
    return visible_from(text, toml_front_matter(text).rest or front_matter(text, pandoc=True).rest)


def section_name(heading: str) -> str:
    """`summary` for `1. **Summary**`, `[Summary](#summary)` and the like."""
    name = _SECTION_NAME.fullmatch(heading)
    return name[1].strip(" _").lower() if name else ""


def names_a_section(heading: str) -> bool:
    return section_name(heading) in _SECTION_NAMES


def is_commented_out(text: str, offset: int) -> bool:
    """Whether it is in an HTML comment that starts a line, as a template's advice does."""
    opening = text.rfind("\n<!--", 0, offset)
    return opening >= 0 and text.find("-->", opening) > offset


def head_of(text: str) -> Span:
    """All above the first section, and below any front matter."""
    start = content_start(text)
    # A first line of `## Use queues` is the title, a level too low.
    if text.startswith("##", start):
        name = section_name(text[start : text.find("\n", start)])
        if name in _SECTION_NAMES and name not in _FIELD_SECTIONS:
            return Span(start, start)
    for heading in _HEADING.finditer(text, start):
        name = section_name(heading[1])
        is_section = heading[1].startswith("##") or name in _SECTION_NAMES
        if is_section and name not in _FIELD_SECTIONS and not is_commented_out(text, heading.end()):
            return Span(start, heading.start(1))
    return Span(start, len(text))


def find_field(text: str, names: str) -> Field | None:
    """A line such as `**State:** x`, a part of one, or a table's cell. `names` is a pattern."""
    start, end = head_of(text)
    head = text[:end]
    if not re.compile(names, re.IGNORECASE).search(head, start):
        return None
    fences = Fences(head)
    cell = cell_below(head, names, start) if "|" in head else None
    for match in re.compile(_FIELD % names).finditer(head, start):
        line_start = head.rfind("\n", 0, match.start()) + 1
        is_header = cell and "|" in head[line_start : match.end()]
        is_in_prose = match.start() > line_start and not re.compile(_OPENS_FIELDS).match(
            head, line_start
        )
        is_hidden = match.start() in fences or is_commented_out(head, match.start())
        if not (is_hidden or is_header or is_in_prose):
            return Field(Span(*match.span("label")), _value(head, match))
    return cell if cell and cell.value.start not in fences else None


def _value(text: str, field: re.Match[str]) -> Span:
    start, end = field.span("value")
    if advice := re.compile(r"<!--.*?--> *+(?=\S)").match(text, start, end):
        start = advice.end()
    if following := re.compile(_NEXT_FIELD).search(text, start, end):
        end = following.start()
    elif text.startswith("\n", end):
        end = wrapped_end(text, start, end)
        if "\n" in text[start:end] and not field["value"]:
            start = end - len(text[start:end].lstrip())
    return Span(start, start + len(text[start:end].rstrip()))


def wrapped_end(text: str, start: int, end: int) -> int:
    """Where a value ends that reaches its line's end: the lines below may carry it on."""
    while line := re.compile(r"\n([ \t]*+)(?![-*+] |[#|><`=-])\S.*+").match(text, end):
        so_far = text[max(start, end - 20) : end].rstrip()
        is_unfinished = not so_far or so_far.endswith((" by", " and", ","))
        if not (line[1] or is_unfinished) or re.match(_ANY_LABEL + r"(?!/)", line[0][1:]):
            break
        end = line.end()
    return end


def cell_below(text: str, names: str, start: int) -> Field | None:
    """The value in a table that has a column for each field, and one row."""
    for table in re.compile(_ONE_ROW_TABLE).finditer(text, start):
        labels = [label.strip(" \t*_:") for label in table[1].strip().strip("|").split("|")]
        # In `| Status | Accepted |`, the header is itself the first of a row for each field.
        if len(labels) == 2 and not all(re.fullmatch(_LABEL, label) for label in labels):
            continue
        cells = re.compile(r"\| ?+([^|]*+)").finditer(text, *table.span(2))
        for label, cell in zip(labels, cells, strict=False):
            if re.fullmatch(names, label, re.IGNORECASE):
                value = Span(cell.start(1), cell.start(1) + len(cell[1].rstrip()))
                return Field(Span(cell.start(), value.start), value)
    return None


def last_field(text: str) -> Field | None:
    """The last of the first run of lines in the head that are fields, whatever their names."""
    line = rf"({_ANY_LABEL}(?:[*_]{{2}})? )(.*+)(?>(?:\n[ \t]++\S.*+)*)\n"
    run = re.compile(rf"(?m)^(?:{line})+").search(text, *head_of(text))
    if not run or run.start() in Fences(text[: run.end()]):
        return None
    return Field(Span(*run.span(1)), Span(run.start(2), run.end() - 1))


def written(text: str, names: str) -> str:
    """What a field or a key of the front matter says; empty if there is neither."""
    if field := find_field(text, names):
        below = re.compile(rf"(?:\n[ \t]++{_BULLET}.*+)*+").match(text, field.value.end)
        return " ".join(field.value.of(text).split()) or _items(below[0] if below else "")
    key = find_key(text, names)
    if key and isinstance(key.raw, list):
        items = (item.get("name") if isinstance(item, dict) else item for item in key.raw)
        return ", ".join(item for item in items if isinstance(item, str))
    return key.text if key else ""


def date_and_authors(text: str) -> tuple[str | None, tuple[str, ...]]:
    head = text[: head_of(text).end]
    lowered = head.lower()
    has_names = "author" in lowered or "deci" in lowered
    date = written(head, DATE) or _in_section(text, DATE)
    authors = has_names and (written(head, AUTHORS) or written(head, _DECIDERS))
    return _day_in(date), _names_in(authors or _in_section(text, f"{AUTHORS}|{_DECIDERS}"))


def _in_section(text: str, names: str) -> str:
    """What a section such as `## Authors` says in its first paragraph, if that is short."""
    name = rf"{DECORATION}(?i:{names})"
    heading = rf"\n(?:#{{1,4}}+ {name}[ *_:#]*+|(?i:{names})\n[-=]{{3,}}+)\n{HIDDEN}"
    in_line = rf"\n#{{2,4}}+ {name}[*_]*+:[*_]*+ "
    section = re.search(rf"(?:{heading}|{in_line})((?:[^#\n].{{0,200}}+\n)++)", text)
    return _items(section[1]) if section and section.start(1) not in Fences(text) else ""


def _items(lines: str) -> str:
    return ", ".join(re.findall(rf"(?m)^[ \t]*+(?:{_BULLET})?(\S.*+)", lines))


def _day_in(value: str) -> str | None:
    """The day, as `2026-01-05` if it is written so, or else as it stands."""
    if day := re.search(r"\d{4}-\d\d-\d\d", value):
        return day[0]
    return value if re.search(r"\d{4}", value) else None


def _names_in(value: str) -> tuple[str, ...]:
    """A template's prompt names nobody."""
    value = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1", value.partition("<!--")[0])
    if value.startswith(("{", "[", "<")):
        return ()
    names = re.split(r"(?:[,;]|\s(?:and|&)\s)(?![^()]{0,200}+\))", value)
    return tuple(name.strip() for name in names if name.strip())
