"""Makes strangers' Markdown inert for sites that compile it as a template, and spares its code.

Only a real parser can say what is code, and only from the whole file, since an open fence in one
comment changes the meaning of the next. So each risky spot is swapped for a numbered mark, and the
marks that the parser finds in code are the spots to leave alone.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.escaping import FENCE_CLOSED, TEXT_FOLLOWS

_RISKY = re.compile(
    # Kept as they are: an escaped backslash, and a link in angle brackets.
    r"\\\\|(?<!\\)<https?://[^\s<>{}`\\]++>"
    # Template delimiters, what starts a tag, and VitePress's `<<< FILE`, each with its backslash.
    r"|\\?(\{(?:\\?\{)+|\}(?:\\?\})+|\{(?=[%#])|<(?=[A-Za-z/!?%])|(?<!<)<(?=<<[^<]))"
)
_ENTITIES = str.maketrans({"{": "&#123;", "}": "&#125;", "<": "&lt;", "\\": None})
_CODE = ("fence", "code_block", "code_inline")
# From Unicode's private use area. A mark is set between punctuation, as an entity's number is.
_MARK = "\ue000"


def inert_value(text: str) -> str:
    """A field's value, in which nothing is spared."""
    return _replace([text], lambda _, spot: _escaped(spot))[0]


def inert_texts(texts: Sequence[str]) -> list[str]:
    """A ticket's title, description and comments, in that order."""
    everywhere = _replace(texts, lambda _, spot: _escaped(spot))
    if everywhere == list(texts):
        return everywhere
    unmarked = [text.replace(_MARK, "\ue001") for text in texts]
    marked = _replace(unmarked, lambda n, _: f"'{_MARK}{n};")
    alone = [f"# {marked[0]}", *marked[1:]]
    in_code = _marks_in_code(_as_file(marked)) & set().union(*map(_marks_in_code, alone))
    if not in_code:
        return everywhere
    spared = _replace(texts, lambda n, spot: spot[0] if n in in_code else _escaped(spot))
    # A tag that starts a line ends the code span that it seemed to be in.
    return everywhere if _has_html(_as_file(spared)) else spared


def _replace(texts: Sequence[str], change: Callable[[int, re.Match[str]], str]) -> list[str]:
    numbers = count()
    return [
        _RISKY.sub(lambda spot: change(next(numbers), spot) if spot[1] else spot[0], text)
        for text in texts
    ]


def _escaped(spot: re.Match[str]) -> str:
    return spot[1].translate(_ENTITIES)


def _as_file(texts: Sequence[str]) -> str:
    title, body, *thread = texts
    comments = [Comment(n, "someone", "a day", None, text) for n, text in enumerate(thread, 1)]
    return edit.append_comments(edit.render(title, [("Status", "Todo")], body), comments)


def _marks_in_code(text: str) -> set[int]:
    tokens = _tokens(text) if _MARK in text else ()
    code = (token.content for token in tokens if token.type in _CODE)
    return {int(n) for content in code for n in re.findall(f"{_MARK}([0-9]+);", content)}


def _has_html(text: str) -> bool:
    return any(
        token.type.startswith("html_") and token.content.strip() not in (TEXT_FOLLOWS, FENCE_CLOSED)
        for token in _tokens(text)
    )


def _tokens(text: str) -> Iterator[Token]:
    for token in _parser().parse(text):
        yield token
        yield from token.children or ()


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table")
