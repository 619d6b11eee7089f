"""The words of USD's text format."""

import re

from dibs.core.errors import FileError
from dibs.core.paths import ShownPath
from dibs.core.text import line_at

COMMENT = r"\#[^\n]*+|//[^\n]*+|/\*(?s:.*?)\*/"
_TOKEN = re.compile(
    rf"(?>(?:[ \t\n]++|{COMMENT})*)(?:"
    r"(?P<mark>[][(){}=,;:.])"
    r"|(?P<number>-?\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?|-inf)"
    r"|(?P<word>\w++(?>(?::\w++)*))"
    r"""|(?P<quote>["'])"""
    r"|(?P<asset>@@@.*?@@@|@[^@\n]*+@)"
    r"|(?P<path><[^<>\n]*+>)"
    r"|(?P<end>\Z)|(?P<other>.))"
)
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
CORRECT_IT = "correct that line, or see how it changed: git log -p -- '*.usda'"


class Tokens:
    """A cursor over clean text. `kind` is a group's name above, or `string`, or the mark itself."""

    def __init__(self, text: str, path: ShownPath, offset: int = 0) -> None:
        self.text = text
        self.path = path
        self.kind = ""
        self.start = self.end = self.previous_end = offset
        self.advance()

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @property
    def starts_line(self) -> bool:
        return self.text.find("\n", self.previous_end, self.start) >= 0

    def advance(self) -> str:
        """Move on, and return the token that is left behind."""
        left = self.source
        self.skip_to(self.end)
        return left

    def skip_to(self, offset: int) -> None:
        match = _TOKEN.match(self.text, offset)
        assert match
        assert match.lastgroup
        self.previous_end = offset
        self.kind = match.lastgroup
        self.start, self.end = match.span(self.kind)
        if self.kind == "mark":
            self.kind = self.text[self.start]
        elif self.kind == "quote":
            self.kind, self.end = "string", self._string_end()

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str, what: str = "", *, same_line: bool = False) -> str:
        if self.kind != kind or (same_line and self.starts_line):
            raise self.unexpected(what or f"`{kind}`", same_line=same_line)
        return self.advance()

    def string(self, what: str) -> str:
        start = self.start
        source = self.expect("string", what)
        quotes = 3 if source[:3] in ('"""', "'''") else 1
        inner = source[quotes:-quotes]
        if "\\" not in inner:
            return inner
        try:
            escape = rb"(?s)\\(?:x([0-9a-fA-F]{0,2})|([0-7]{1,3})|(.))"
            return re.sub(escape, _unescape, inner.encode()).decode()
        except UnicodeError:
            raise self.error("has a string whose escapes are not UTF-8", start) from None

    def unexpected(self, wanted: str, *, same_line: bool = False) -> FileError:
        if self.kind == "end":
            return self.error(f"is cut short: it ends where {wanted} should be", self.previous_end)
        if same_line and self.starts_line:
            return self.error(f"needs {wanted} before the end of the line", self.previous_end)
        return self.error(f"has `{self.source[:40]}` where {wanted} should be", self.start)

    def unsupported(self, construct: str, offset: int) -> FileError:
        return FileError(
            self.path,
            f"uses {construct}, which dibs doesn't support",
            "write the same content with plain prims and attributes",
            line_at(self.text, offset),
            "bad-register",
        )

    def error(self, cause: str, offset: int) -> FileError:
        return FileError(self.path, cause, CORRECT_IT, line_at(self.text, offset), "bad-register")

    def _string_end(self) -> int:
        mark = self.text[self.start]
        if self.text.startswith(mark * 3, self.start):
            pattern = rf"(?s){mark * 3}(?>(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*){mark * 3}"
        else:
            pattern = rf"{mark}(?>(?:[^{mark}\\\n]++|\\.)*){mark}"
        match = re.compile(pattern).match(self.text, self.start)
        if not match:
            raise self.error("has a string that is never closed", self.start)
        return match.end()


def _unescape(match: re.Match[bytes]) -> bytes:
    hexadecimal, octal, other = match.groups()
    if other is not None:
        return bytes([_ESCAPED.get(other[0], other[0])])
    return bytes([int(octal, 8) % 256 if octal else int(hexadecimal or b"0", 16)])


def quote(text: str) -> str:
    """`text` as a USD string, on one line."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda char: f"\\x{ord(char[0]):02x}", escaped) + '"'
