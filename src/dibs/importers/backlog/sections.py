"""A task's text, without the markers by which Backlog.md finds its sections."""

import re

from dibs.core.text import trim_blank_lines, typed_line
from dibs.formats.markdown import Fences
from dibs.model.card import Comment

_MARKER = r"(?m)^<!-- (?:SECTION:[A-Z_]++|AC|DOD):(?:BEGIN|END) -->[ \t]*+\n"
_BEGIN, _END = "\n<!-- COMMENTS:BEGIN -->\n", "\n<!-- COMMENTS:END -->"
_OLDER_BEGIN, _OLDER_END = "<!-- COMMENT:BEGIN -->\n", "\n<!-- COMMENT:END -->"
_HEADER_KEYS = {"author", "created", "index"}


def split_body(text: str, day: str) -> tuple[str, list[Comment]]:
    """The description and the comments. A thread in a form not known here stays in the text."""
    text, comments = f"\n{text}\n", None
    start = text.rfind(_BEGIN)
    end = text.find(_END, max(start, 0))
    if 0 <= start < end and start + 1 not in Fences(text):
        comments = _read_thread(text[start + len(_BEGIN) : end], day)
    if comments is not None:
        above = text[:start].rstrip().removesuffix("\n## Comments").rstrip()
        text = above + text[end + len(_END) :]
    fences = Fences(text)
    text = re.sub(_MARKER, lambda line: line[0] if line.start() in fences else "", text)
    heading, _, rest = trim_blank_lines(text).partition("\n")
    return trim_blank_lines(rest if heading.rstrip() == "## Description" else text), comments or []


def _read_thread(text: str, day: str) -> list[Comment] | None:
    """Each comment is some `key: value` lines, a line of `---`, its text, and another `---`.

    In the older form it stands between two markers, and a blank line ends its keys.
    """
    if text.lstrip().startswith(_OLDER_BEGIN):
        *blocks, rest = text.split(_OLDER_END)
        halves = (block.lstrip().removeprefix(_OLDER_BEGIN).partition("\n\n") for block in blocks)
        parts = [part for header, _, body in halves for part in (header, body)]
    else:
        *parts, rest = re.split(r"(?m)^---[ \t]*+$", text)
    if len(parts) % 2 or rest.strip():
        return None
    comments: list[Comment] = []
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line.partition(":") for line in header.split("\n") if line.strip()]
        values = {key.strip(): typed_line(value, "comment") for key, _, value in lines}
        if not values.keys() <= _HEADER_KEYS or len(values) < len(lines):
            return None
        author = values.get("author", "").removeprefix("@") or "unknown"
        date = re.sub(r"^([\d-]{10}) (\d\d:\d\d)$", r"\1T\2:00Z", values.get("created") or day)
        comments.append(Comment(len(comments) + 1, author, date, None, trim_blank_lines(body)))
    return comments
