"""The Markdown parser: CommonMark with tables, footnotes, wiki links, and very little HTML."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.footnote import footnote_plugin

from dibs.formats.links import wiki_link_at

#: What an RFD may use. `summary` is part of `details`.
SAFE_TAGS = ("details", "summary", "br", "img", "kbd", "sub", "sup")
_TAG = re.compile(rf"(?i)</?({'|'.join(SAFE_TAGS)})(?:\s(?:\"[^\"\n]*+\"|[^<>])*+|/)?>")
# It stops at the next opening, or a text of many unclosed ones would be read again for each.
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--|-->).)*+-->")


def parse(text: str, *, with_tags: bool) -> list[Token]:
    """Any HTML but comments is text, unless `with_tags` lets the safe tags through."""
    return _parser.parse(text, {"with_tags": with_tags})


def to_html(tokens: list[Token]) -> str:
    options: Any = _parser.options
    return str(_parser.renderer.render(tokens, options, {}))


def _wiki_link(state: StateInline, silent: bool) -> bool:
    link = wiki_link_at(state.src, state.pos, state.posMax)
    if link:
        if not silent:
            token = state.push("wiki_link", "", 0)
            token.content, token.markup = link.inside.of(state.src), link.whole.of(state.src)
        state.pos = link.whole.end
    return bool(link)


def _comment_or_tag(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<":
        return False
    found = _COMMENT.match(state.src, state.pos, state.posMax)
    if not found and state.env.get("with_tags"):
        found = _TAG.match(state.src, state.pos, state.posMax)
        if found and not silent:
            state.push("safe_tag", found[1].lower(), 0).content = found[0]
    if found:
        state.pos = found.end()
    return bool(found)


def _comment_lines(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment that has its lines to itself, and so may hold blank ones."""
    start = state.bMarks[line] + state.tShift[line]
    found = _COMMENT.match(state.src, start, state.eMarks[end - 1])
    if not found or state.is_code_block(line):
        return False
    last = line + found[0].count("\n")
    if state.src[found.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The parser drops what is nested beyond its limit, so near it, further marks are text."""
    return state.level >= state.md.options.maxNesting - 2 and paragraph(state, line, end, silent)


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_parser.use(anchors_plugin, max_level=6)
# Notes stay where they are written, since the plugin would drop one that nothing refers to.
_parser.use(footnote_plugin, inline=False, move_to_end=False)
_parser.inline.ruler.before("link", "wiki_link", _wiki_link)
_parser.inline.ruler.after("autolink", "comment_or_tag", _comment_or_tag)
_parser.block.ruler.before("heading", "comment_lines", _comment_lines, {"alt": ["paragraph"]})
_parser.block.ruler.before("blockquote", "too_deep", _too_deep)
# The parser builds its tables on first use, which two threads mustn't do at once.
_parser.parse("> [a]")
