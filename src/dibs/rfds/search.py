"""Which documents hold some words. It reads no heads, so that `dibs search` can ask cheaply."""

import re
from collections.abc import Iterator, Sequence

from dibs.core.errors import FileError
from dibs.core.problems import Problem, unreadable
from dibs.core.text import searchable
from dibs.formats.markdown import unescaped
from dibs.rfds.layout import Entry, Layout

_BEFORE, _LONGEST_PASSAGE = 40, 160


def matching(
    layout: Layout, words: Sequence[str], problems: list[Problem]
) -> Iterator[tuple[Entry, dict[str, str]]]:
    """Each document that has all the words in its name or its files, and those files by path."""
    wanted = [searchable(word) for word in words]
    for entry in layout.documents:
        texts = {}
        for path in layout.files_of(entry):
            try:
                texts[path] = layout.read(path)
            except FileNotFoundError:
                continue
            except FileError as error:
                problems.append(unreadable(error))
        missing = wanted
        for text in (entry.stem, *texts.values()):
            compared = searchable(text) if missing else ""
            missing = [word for word in missing if word not in compared]
        if not all(map(str.isalnum, missing)):
            # What is shown as `ask_user` may be written `ask\_user`.
            shown = [searchable(unescaped(text)) for text in texts.values() if "\\" in text]
            missing = [word for word in missing if not any(word in text for text in shown)]
        if texts and not missing:
            yield entry, texts


def passage(texts: Sequence[str], words: Sequence[str]) -> str:
    """The first line that has one of the words, other than a title, cut to fit a row."""
    for word in words:
        for text in texts:
            for found in re.finditer(re.escape(word), text, re.IGNORECASE):
                start = text.rfind("\n", 0, found.start()) + 1
                if not text.startswith(("# ", "title:"), start):
                    return _around(text, start, found.start())
    return ""


def _around(text: str, line_start: int, offset: int) -> str:
    start, line_end = line_start, text.index("\n", offset)
    if offset - start > _BEFORE:
        start = text.find(" ", offset - _BEFORE, offset) + 1 or offset - _BEFORE
    end = min(line_end, start + _LONGEST_PASSAGE)
    return "…" * (start > line_start) + " ".join(text[start:end].split()) + "…" * (end < line_end)
