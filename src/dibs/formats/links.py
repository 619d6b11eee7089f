"""Where the links in a text are: Markdown's, HTML's and `[[wiki links]]`. The text may be raw.

What a link leads to is for the caller to say, since that depends on the files around it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dibs.formats.markdown import Span

# After the name may come a `#heading` or a `|label`, and those may hold pairs of brackets.
_WIKI_LINK = re.compile(
    r"!?\[\[(?!\])([^\[\]|#\r\n]{0,500}+"
    r"(?:[|#](?>(?:[^\[\]\r\n]++|\[[^\[\]\r\n]*+\])*))?)\]\]"
)
_TARGET = r"[ \t]*+(?:<([^<>#\r\n]++)|((?:[^\s()<>#]++|\([^\s()]*+\))+))"
_MARKDOWN_LINK = rf"(?m)(?:\]\(|^ {{0,3}}\[(?!\^)[^\[\]\r\n]++\]:){_TARGET}"
_HTML_LINK = r"""\b(?:href|src)=["']([^\s>"'#]++)"""
_LONGEST_LABEL = 500


class WikiLink(NamedTuple):
    #: With its brackets, and the `!` of one that embeds a file.
    whole: Span
    inside: Span

    def target(self, text: str) -> Span:
        """The note that it names, without any heading or label. It is empty in `[[#Part]]`."""
        # In a table, the bar before a label is written `\|`.
        name = re.split(r"[|#\\]", self.inside.of(text), maxsplit=1)[0]
        end = self.inside.start + len(name.rstrip())
        return Span(end - len(name.strip()), end)


def wiki_links(text: str) -> Iterator[WikiLink]:
    return map(_wiki_link, _WIKI_LINK.finditer(text) if "[[" in text else ())


def wiki_link_at(text: str, start: int, end: int) -> WikiLink | None:
    """The link that opens at `start`, if it closes by `end`."""
    match = _WIKI_LINK.match(text, start, end)
    return _wiki_link(match) if match else None


def _wiki_link(match: re.Match[str]) -> WikiLink:
    return WikiLink(Span(*match.span()), Span(*match.span(1)))


def wiki_names(inside: str) -> tuple[str, str]:
    """What a `[[link]]` may name: `#` starts a heading, unless it is part of the note's name."""
    whole = inside.partition("|")[0].rstrip("\\")
    return whole, whole.partition("#")[0]


def markdown_targets(text: str) -> Iterator[Span]:
    """The address in each `[label](address)` and `[label]: address`, without any `#heading`."""
    return map(_target, re.finditer(_MARKDOWN_LINK, text))


def html_targets(text: str) -> Iterator[Span]:
    """The address in each `href` and `src`, without any `#heading`."""
    return (Span(*match.span(1)) for match in re.finditer(_HTML_LINK, text))


def target_after(text: str, offset: int) -> Span | None:
    """The address of the `[label](address)` whose label holds `offset`."""
    match = re.compile(rf"[^\[\]\r\n]{{0,{_LONGEST_LABEL}}}+\]\({_TARGET}").match(text, offset)
    return _target(match) if match else None


def label_before(text: str, offset: int) -> Span | None:
    """The label of the `[label](address)` whose address starts at `offset`."""
    if not text.endswith("](", 0, offset):
        return None
    opening = text.rfind("[", max(offset - _LONGEST_LABEL, 0), offset - 2)
    return Span(opening + 1, offset - 2) if opening >= 0 else None


def _target(match: re.Match[str]) -> Span:
    return Span(*match.span(1 if match[1] else 2))
