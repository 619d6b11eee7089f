"""The head of an RFD or ADR: its title and its state, in any of the styles that tools write."""

import re
from functools import partial
from typing import NamedTuple

from dibs.core.text import slugify
from dibs.formats.markdown import Heading, Span, closed, headings, unclosed
from dibs.formats.yaml.keys import find_key, with_value
from dibs.rfds.document import states
from dibs.rfds.document.fields import content_start, names_a_section

_USUAL_HEAD = re.compile(r"# RFD [0-9]++: (\S.*+)\n\n\*\*State:\*\* ([a-z]++)\n")
_ADR_TOOLS_HEAD = re.compile(
    r"# ([0-9]++)\. (\S.*+)\n\n(?:Date: [0-9/-]++\n\n)?## Status\n\n([A-Z][a-z]++)\n\n"
)
_BELOW_A_TITLE = (
    r"\s++(?i:## (?:status|context)|[-*+| ]*+(?:state|status|date)\b"
    r"|[-*+ ]*+(?:supersede|amend|extend|require)(?:s|e?d by)\b)"
)
_NUMBERED = (
    r"(?i)\[?(?:(RFD|ADR|RFC(?![ -]?[1-9][0-9]{2,3} \w))[ \xa0-]?)?"
    r"((?(1)D?)[0-9][0-9a-f]{0,8}+|N{3,4}+|X{3,4}+)\]?"
    r"( details)?([.:]|[ \t]++[-\u2013\u2014](?= ))?(?:[ \t\xa0]++|$|(?<=:))"
)


class TopHeading(NamedTuple):
    """`line` is all of it, and `whole` all but Markdown's marks; `number` may be empty."""

    line: Span
    whole: Span
    number: Span
    title: Span


def title_and_state(text: str, digits: str, slug: str = "") -> tuple[str, str | None]:
    """What a list shows. The title is empty if the document has none."""
    # The two commonest heads are read in one step, since a list reads every document's.
    if usual := _USUAL_HEAD.match(text):
        return unclosed(usual[1].rstrip()), usual[2]
    if (usual := _ADR_TOOLS_HEAD.match(text)) and usual[1].lstrip("0") == digits.lstrip("0"):
        return unclosed(usual[2].rstrip()), usual[3]
    state = states.find_state(text)
    return title_of(text, digits, slug), (state and state.word) or None


def title_of(text: str, digits: str, slug: str = "") -> str:
    heading = find_heading(text, digits, slug)
    if heading and (title := heading.title.of(text)):
        return title
    key = find_key(text, "title")
    return split_title(key.text, digits)[1].of(key.text) if key else ""


def usual_state(text: str) -> str | None:
    """The state of a document that opens exactly as dibs writes one."""
    usual = _USUAL_HEAD.match(text)
    return usual[2] if usual else None


def find_heading(text: str, digits: str = "", slug: str = "") -> TopHeading | None:
    """The heading that opens the document, unless it is a section's.

    `digits` is the file's number, which a heading may start with. A file whose `slug` is
    `overview` may really have that title.
    """
    found = headings(text, content_start(text), underlined=True)
    for heading in map(partial(_unclosed, text), found):
        words, start = heading.words.of(text), heading.words.start
        number, title = split_title(words, digits)
        is_numbered = bool(number.of(words)) and (
            words[0].isalpha() or not digits or number.of(words).lstrip("0") == digits.lstrip("0")
        )
        is_section = names_a_section(title.of(words))
        is_numbered = is_numbered and not (is_section and _is_counted_on(text, heading))
        is_section = is_section and not is_numbered and slugify(title.of(words)) != slug
        if is_section and not _heads_the_whole(text, heading):
            return None
        # A line above a rule is an underlined heading only by accident.
        if not words or (heading.level == 2 and heading.is_underlined):
            continue
        if heading.level > 1 and not _is_low_title(text, heading, is_numbered=is_numbered):
            return None
        if not is_numbered and _is_one_of_several(text, heading, slug):
            return None
        number, title = (Span(start + part.start, start + part.end) for part in (number, title))
        return TopHeading(heading.line, heading.words, number, title)
    return None


def _unclosed(text: str, heading: Heading) -> Heading:
    start = heading.words.start
    return heading._replace(words=Span(start, start + len(unclosed(heading.words.of(text)))))


def _is_counted_on(text: str, heading: Heading) -> bool:
    """`# 1. Summary` is no title of ADR 1 if `# 2. Motivation` follows."""
    later = (each for each in headings(text, heading.line.end) if each.level == heading.level)
    return text[heading.words.start] == "1" and any(
        text.startswith("2", h.words.start) for h in later
    )


def _heads_the_whole(text: str, heading: Heading) -> bool:
    """`# Overview` is a title if it is the one top heading, and has no prose of its own."""
    if heading.level != 1 or heading.line.start != content_start(text):
        return False
    if not re.compile(_BELOW_A_TITLE).match(text, heading.line.end):
        return False
    return all(later.level > 1 for later in headings(text, heading.line.end))


def _is_one_of_several(text: str, heading: Heading, slug: str) -> bool:
    """Each section may have a top heading, where the title is in the front matter or nowhere."""
    key, words = find_key(text, "title"), heading.words.of(text)
    if key and key.text:
        if words in key.text or slugify(words) == slug:
            return False
        if _shares_a_word(key.text, slug) and not _shares_a_word(words, f"{key.text} {slug}"):
            return True
    elif (
        not slug
        or heading.line.start <= content_start(text)
        or _shares_a_word(words, slug)
        or re.compile(rf"\s++#|{_BELOW_A_TITLE}").match(text, heading.line.end)
    ):
        return False
    return any(later.level == 1 for later in headings(text, heading.line.end))


def _shares_a_word(one: str, other: str) -> bool:
    return not set(slugify(one).split("-")).isdisjoint(slugify(other).split("-"))


def _is_low_title(text: str, heading: Heading, *, is_numbered: bool) -> bool:
    """`## Use queues` is a title if it comes first of all, and has its number or lower sections."""
    if heading.level != 2 or heading.line.start != content_start(text):
        return False
    levels = {later.level for later in headings(text, heading.line.end)}
    if is_numbered and heading.words.of(text)[0].isalpha():
        return True
    return bool(levels) and min(levels) > 2 and not find_key(text, "title")


def split_title(words: str, digits: str) -> tuple[Span, Span]:
    """The number and the title in `ADR 7: Use queues`."""
    prefix = re.match(_NUMBERED, words)
    if prefix and _is_number(prefix, digits):
        return Span(*prefix.span(2)), Span(prefix.end(), len(words))
    return Span(0, 0), Span(0, len(words))


def _is_number(prefix: re.Match[str], digits: str) -> bool:
    """Whether a heading starts with its number, and not with a title such as "12 factors"."""
    word, written, _, mark = prefix.groups()
    if word or mark == "." or (mark and not written[0].isdigit()):
        return True
    return written.lstrip("0") == digits.lstrip("0") and bool(mark or written[0] == "0")


def with_state(text: str, new: str, *, whole: bool = False) -> str:
    """As `states.changed`, but a document that has no state gains a `**State:**` line."""
    if states.find_state(text) is None:
        return with_line_below_heading(text, f"**State:** {new}")
    return states.changed(text, new, whole=whole)


def with_title(text: str, digits: str, title: str, slug: str = "") -> str:
    heading, key = find_heading(text, digits, slug), find_key(text, "title")
    if heading:
        old = heading.title.of(text)
        gap = "" if text[heading.title.start - 1].isspace() or not heading.title.start else " "
        stated_twice = key and old in (key.text, split_title(key.text, digits)[1].of(key.text))
        is_open = (
            text[heading.line.start] in "# "
            and not text[heading.title.end : heading.line.end].strip()
        )
        text = heading.title.replaced(text, gap + (closed(title) if is_open else title))
        return with_title_key(text, digits, title) if stated_twice else text
    if key:
        return with_title_key(text, digits, title)
    start = content_start(text)
    return f"{text[:start]}# {closed(title)}\n\n{text[start:]}"


def with_title_key(text: str, digits: str, title: str) -> str:
    """Change the title in the front matter, if there is one, and keep a number before it."""
    key = find_key(text, "title")
    if key is None:
        return text
    number, old = split_title(key.text, digits)
    gap = " " if number.end == old.start > 0 else ""
    return with_value(text, key, old.replaced(key.text, gap + title))


def with_number(text: str, digits: str, new: str) -> str:
    """Change the number in the heading and in the front matter's title, where there is one."""
    heading, key = find_heading(text, digits), find_key(text, "title")
    if heading and (written := heading.number.of(text)):
        text = heading.number.replaced(text, padded_like(written, new))
    if key and (written := (number := split_title(key.text, digits)[0]).of(key.text)):
        text = with_value(text, key, number.replaced(key.text, padded_like(written, new)))
    return text


def padded_like(written: str, new: str) -> str:
    """A number with leading zeros only if the one that it replaces had them."""
    is_padded = written.startswith("0") and written != "0"
    return new if is_padded or not written.isdigit() else str(int(new))


def with_line_below_heading(text: str, line: str) -> str:
    heading = find_heading(text)
    at = start = content_start(text)
    if heading:
        at = heading.line.end + 1
    elif top := re.compile(rf"# .*+\n(?={_BELOW_A_TITLE})").match(text, start):
        at = top.end()  # it is named like a section, but the other facts are below it
    rest = text[at:]
    gap = "" if rest.startswith("\n") or not rest else "\n"
    return text[:at] + ("\n" if at > start else "") + f"{line}\n{gap}{rest}"


def body_of(text: str, digits: str, slug: str = "") -> str:
    """All that follows the heading."""
    heading = find_heading(text, digits, slug)
    start = content_start(text)
    if heading is None:
        return text[start:].strip("\n")
    return (text[start : heading.line.start] + text[heading.line.end :]).strip("\n")
