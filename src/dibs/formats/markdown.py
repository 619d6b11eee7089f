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
_HASHES = r"(?m)^ {0,3}(?P<hashes>#{1,6}+)[ \t\xa0]++(?P<after>.*+)"
_UNDERLINED = r"^(?P<above>\S.*+)\n(?P<line>=++|-++)[ \t]*+$"
_ANY_HEADING = f"{_HASHES}|{_UNDERLINED}"
_TITLE = rf"(?m) {{0,3}}(?P<hashes>#)(?:[ \t\xa0]++|(?=\w))(?P<after>\S.*+)|{_UNDERLINED}"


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


def toml_front_matter(text: str) -> FrontMatter:
    closing = text.find("\n+++\n", 3) if text.startswith("+++\n") else -1
    return FrontMatter(4, closing + 1, closing + 5) if closing >= 0 else FrontMatter(0, 0, 0)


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


def unescaped(line: str) -> str:
    r"""What a reader sees of `ask\_user`. In a code span, a backslash is itself."""
    if "\\" not in line:
        return line
    return re.sub(r"\\([!-/:-@\[-`{-~])|`[^`]++`", lambda found: found[1] or found[0], line)


class Heading(NamedTuple):
    level: int
    #: All of it, with any underline, and without the last line end.
    line: Span
    #: What it says, with any closing `#`s. It may be empty.
    words: Span
    is_underlined: bool


def headings(text: str, start: int = 0, *, underlined: bool = False) -> Iterator[Heading]:
    """The `#` headings outside fenced code and, if asked for, those underlined by `=` or `-`."""
    return map(_heading, _outside_fences(_ANY_HEADING if underlined else _HASHES, text, start))


def first_title(text: str) -> str | None:
    """What a page shows of the first `# heading`: `# Plan #` says "Plan", but `# C#` says "C#"."""
    # A list asks this of every note, and most open with theirs.
    if text.startswith("# ") and (words := text[2:].partition("\n")[0].strip()):
        return unclosed(words)
    for match in _outside_fences(_HASHES, text, 0) if "#" in text else ():
        if match["hashes"] == "#" and (words := match["after"].strip()):
            return unclosed(words)
    return None


def title_at(text: str, start: int) -> Heading | None:
    """The `#` or underlined heading on a line where a title is due, so even `#Title` counts."""
    match = re.compile(_TITLE).match(text, start)
    return _heading(match) if match else None


def _outside_fences(pattern: str, text: str, start: int) -> Iterator[re.Match[str]]:
    fences, looked_at = None, 0
    for match in re.compile(pattern).finditer(text, start):
        # Most callers want one of the first few, and the rest of the text may be long.
        if fences is None:
            above, looked_at = text[looked_at : match.end()], match.end()
            fences = Fences(text) if "```" in above or "~~~" in above else None
        if fences is None or match.start() not in fences:
            yield match


def unclosed(words: str) -> str:
    bare = words.rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else words


def closed(words: str) -> str:
    """As a heading has to write them: `C #` would lose its last mark without another after it."""
    return words if unclosed(f" {words}") == f" {words}" else f"{words} #"


def _heading(match: re.Match[str]) -> Heading:
    hashes = match["hashes"]
    level = len(hashes) if hashes else 1 if match["line"][0] == "=" else 2
    group = "after" if hashes else "above"
    end = match.start(group) + len(match[group].rstrip())
    words = Span(end - len(match[group].strip()), end)
    return Heading(level, Span(*match.span()), words, is_underlined=not hashes)
