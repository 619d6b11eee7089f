"""The structure of clean Markdown, as spans: front matter, code and headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

#: Any run of white space and HTML comments, none of which a reader sees.
HIDDEN = r"(?>(?:\s++|(?s:<!--.*?-->))*)"

_OPENING = re.compile(r"---[ \t]*+(?=\n)")
_CLOSING = re.compile(r"\n---[ \t]*+\n")
_PANDOC_CLOSING = r"\n(?:---|\.\.\.)[ \t]*+\n"
_FENCE_LINE = r"(?m)^( *+(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?)(`{3,}+|~{3,}+)(.*)"
_HASHES = r" {0,3}(?P<hashes>#{1,6}+)(?:[ \t\xa0]++%s)(?P<after>.*+)"
_UNDERLINED = r"(?P<above>\S.*+)\n(?P<line>=++|-++)[ \t]*+$"
_HEADING = "(?m)^" + _HASHES % ""
_ANY_HEADING = f"{_HEADING}|^{_UNDERLINED}"
_EXPECTED_HEADING = "(?m)" + _HASHES % r"|(?=\w)" + f"|{_UNDERLINED}"


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def replaced(self, text: str, new: str) -> str:
        return text[: self.start] + new + text[self.end :]


class FrontMatter(NamedTuple):
    """The keys are `start:end`. All three offsets are 0 in a text that has no front matter."""

    start: int
    end: int
    #: Just after the closing line.
    rest: int


def front_matter(text: str, at: int = 0, *, pandoc: bool = False) -> FrontMatter:
    """The front matter that opens at `at`. Pandoc's may also be closed by a line of `...`."""
    if opening := _OPENING.match(text, at):
        closer = re.compile(_PANDOC_CLOSING) if pandoc else _CLOSING
        if closing := closer.search(text, opening.end()):
            return FrontMatter(opening.end() + 1, closing.start() + 1, closing.end())
    return FrontMatter(0, 0, 0)


def visible_from(text: str, start: int) -> int:
    """The start of the first line that a reader sees, from the line that starts at `start`."""
    hidden = re.compile(HIDDEN).match(text, start)
    return text.rfind("\n", 0, hidden.end()) + 1 if hidden else start


class Fences:
    """Where clean text is fenced code. `offset in fences` asks about one place."""

    def __init__(self, text: str) -> None:
        self._edges: list[int] = []
        #: The fence that the text leaves open, such as "```"; empty if there is none.
        self.left_open = ""
        if "```" not in text and "~~~" not in text:
            return
        deepest_close = 0
        for line in re.finditer(_FENCE_LINE, text):
            lead, fence, rest = line.groups()
            if not self.left_open:
                if not lead.startswith("    ") and (fence[0] == "~" or "`" not in rest):
                    self._edges.append(line.start())
                    self.left_open = fence
                    deepest_close = max(3, len(lead))
            elif (
                fence.startswith(self.left_open)
                and len(lead) <= deepest_close
                and not (lead + rest).strip(" \t")
            ):
                self._edges.append(line.end())
                self.left_open = ""

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    @property
    def opened_at(self) -> int:
        """The offset of the fence that is left open."""
        return self._edges[-1]


def without_code(text: str) -> str:
    """`text` less its fenced code and its code spans. Lines keep their numbers."""
    fences = Fences(text)
    return re.sub(
        r"(?m)^.++",
        lambda line: "" if line.start() in fences else re.sub(r"`[^`]*+`", "", line[0]),
        text,
    )


class Heading(NamedTuple):
    level: int
    #: All of it, with any underline, and without the last line end.
    line: Span
    #: What it says, with any closing `#`s. It may be empty.
    words: Span
    is_underlined: bool

    def shown(self, text: str) -> str:
        """The words that a page shows: `# Plan #` says "Plan", but `# C#` says "C#"."""
        words = self.words.of(text)
        unclosed = words.rstrip("#")
        is_closed = not self.is_underlined and unclosed.endswith((" ", "\t"))
        return unclosed.rstrip() if is_closed else words


def headings(text: str, start: int = 0, *, underlined: bool = False) -> Iterator[Heading]:
    """The `#` headings outside fenced code and, if asked for, those underlined by `=` or `-`."""
    fences = None
    for match in re.compile(_ANY_HEADING if underlined else _HEADING).finditer(text, start):
        if match.start():  # the first line can't be code, and is often all that is wanted
            fences = fences or Fences(text)
            if match.start() in fences:
                continue
        yield _heading(match)


def heading_at(text: str, start: int) -> Heading | None:
    """The heading on a line where one is expected, so that even `#Title` counts."""
    match = re.compile(_EXPECTED_HEADING).match(text, start)
    return _heading(match) if match else None


def _heading(match: re.Match[str]) -> Heading:
    hashes = match["hashes"]
    level = len(hashes) if hashes else 1 if match["line"][0] == "=" else 2
    group = "after" if hashes else "above"
    end = match.start(group) + len(match[group].rstrip())
    words = Span(end - len(match[group].strip()), end)
    return Heading(level, Span(*match.span()), words, is_underlined=not hashes)
