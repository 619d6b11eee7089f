"""Which documents hold some words. It reads no heads, so that `dibs search` can ask cheaply."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from dibs.core.errors import FileError
from dibs.core.problems import Problem, unreadable
from dibs.core.text import searchable
from dibs.formats.markdown import unescaped
from dibs.rfds.layout import Entry
from dibs.rfds.layout import Layout as Layout

_BEFORE, _LONGEST_PASSAGE = 40, 160
# A passage is looked for in about this many characters at a time, since most are near the top.
_STEP = 1000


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
            missing = missing and _not_in(text, missing)
        if not all(map(str.isalnum, missing)):
            # What is shown as `ask_user` may be written `ask\_user`.
            shown = [searchable(unescaped(text)) for text in texts.values() if "\\" in text]
            missing = [word for word in missing if not any(word in text for text in shown)]
        if texts and not missing:
            yield entry, texts


def _not_in(text: str, words: list[str]) -> list[str]:
    if not text.isascii():
        # Folding all of Unicode is slow, and few of a document's lines need it.
        lines = text.split("\n")
        odd = searchable("\n".join(filterfalse(str.isascii, lines)))
        words = [word for word in words if word not in odd]
        text = "\n".join(filter(str.isascii, lines))
    lowered = text.lower()
    return [word for word in words if word not in lowered]


def passage(texts: Sequence[str], words: Sequence[str]) -> str:
    """The first line that has one of the words, other than a title, cut to fit a row."""
    for word in map(searchable, words):
        for text in texts:
            start = 0
            while start < len(text):
                end = text.find("\n", start + _STEP) + 1 or len(text)
                if word in searchable(text[start:end]) and (
                    line := _line_with(word, text[start:end])
                ):
                    return _around(line, max(searchable(line).find(word), 0))
                start = end
    return ""


def _line_with(word: str, text: str) -> str:
    lines = (line for line in text.split("\n") if word in searchable(line))
    return next((line for line in lines if not line.startswith(("# ", "title:"))), "")


def _around(line: str, offset: int) -> str:
    start = (
        0 if offset <= _BEFORE else line.find(" ", offset - _BEFORE, offset) + 1 or offset - _BEFORE
    )
    end = start + _LONGEST_PASSAGE
    return "…" * (start > 0) + " ".join(line[start:end].split()) + "…" * (end < len(line))
