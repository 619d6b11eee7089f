"""The little of Markdown's structure that readers need: fenced code and conflict markers."""

import re
from bisect import bisect_right

from dibs.core.errors import FileError
from dibs.core.text import line_at

_FENCE_LINE = r"(?m)^( *+(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?)(`{3,}+|~{3,}+)(.*)"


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


def may_hold_conflict(text: str) -> bool:
    # Looking for one character is many times as fast, and most texts have none.
    return "<" in text and "<<<<<<<" in text


def refuse_conflict_markers(text: str, path: str) -> None:
    """Raise if a merge left its markers in `text`. A conflict quoted in fenced code is text."""
    if not may_hold_conflict(text):
        return
    fences = Fences(text)
    opened = None
    for marker in re.finditer(r"(?m)^(?:<{7,}+|>{7,}+)(?: |$)", text):
        if marker[0][0] == "<":
            if opened is None or opened in fences:
                opened = marker.start()
        elif opened is not None and not (opened in fences and marker.start() in fences):
            break
        else:
            opened = None
    else:
        if opened is None or opened in fences:
            return
    raise conflict_markers(path, line_at(text, opened))


def conflict_markers(path: str, line: int) -> FileError:
    hint = "edit the file to keep the right lines, and remove the markers"
    return FileError(path, "has conflict markers from a merge", hint, line, code="conflict-markers")
