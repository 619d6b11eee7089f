"""Markdown as HTML. HTML in the text stays text, and the result is sanitised all the same."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from dibs.formats.links import wiki_link_at, wiki_names
from dibs.web.pages.links import Links, Target

# Beyond this, parsing would keep a reader waiting for many seconds.
_LONGEST = 256 * 1024
_BOX = re.compile(r"\[([ xX])\][ \t]++(?=\S)")
_CODE = re.compile(r"`([^`]++)`")
_ABSOLUTE = re.compile(r"(?i)[a-z][a-z0-9+.-]*+:|//")
_TAGS = {"input", "span", "a", "img", "p", "br", "hr", "blockquote", "pre", "code", "em", "strong"}
_TAGS |= {"s", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"}
_TAGS |= {f"h{level}" for level in range(1, 7)}
_ATTRIBUTES = {
    "*": {"class", "title"},
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "th": {"align"},
    "td": {"align"},
    "input": {"type", "checked", "disabled", "aria-label", "data-line", "data-source"},
    **{f"h{level}": {"id"} for level in range(1, 7)},
}


def _wiki_link(state: StateInline, silent: bool) -> bool:
    link = wiki_link_at(state.src, state.pos, state.posMax)
    if link:
        if not silent:
            token = state.push("wiki_link", "", 0)
            token.content, token.markup = link.inside.of(state.src), link.whole.of(state.src)
        state.pos = link.whole.end
    return bool(link)


def _reference_but_no_footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """`[^1]: Ibid.` would be taken for a link's address, and vanish from the page."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_parser.inline.ruler.before("link", "wiki_link", _wiki_link)
_parser.block.ruler.at("reference", _reference_but_no_footnote)
# The parser builds its tables on first use, which two threads mustn't do at once.
_parser.parse("> [a]")


def render(text: str, links: Links, *, tickable: bool = False, title: str = "") -> Markup:
    """An opening heading that only repeats `title` is left out."""
    if len(text) > _LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    tokens = _parser.parse(text)
    if title and tokens and tokens[0].tag == "h1" and tokens[1].content == title:
        del tokens[:3]
    lines = text.split("\n")
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(tokens[at + 1].content))
        elif style := token.attrs.pop("style", None):
            token.attrSet("align", str(style).removeprefix("text-align:"))
        elif token.children:
            is_item = at > 1 and tokens[at - 2].type == "list_item_open"
            box = _take_box(token, lines, tickable) if is_item else None
            token.children = list(_resolved(_joined(token.children), links))
            if box:
                token.children.insert(0, box)
                tokens[at - 2].attrSet("class", "todo")
    html = _parser.renderer.render(tokens, _parser.options, {})
    return Markup(
        nh3.clean(
            html.encode(errors="replace").decode(),
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            url_schemes={"http", "https", "mailto", "data"},
        )
    )


def title_html(title: str) -> Markup:
    """Code in backticks looks like code. The backticks stay, unseen, for whoever copies it."""
    parts = _CODE.split(title)
    code = Markup('<code><span class="tick">`</span>{}<span class="tick">`</span></code>')
    return Markup("").join(code.format(part) if n % 2 else part for n, part in enumerate(parts))


def _anchor(heading: str) -> str:
    """As GitHub names headings, but with a prefix that none of the page's own ids has."""
    return "h-" + re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _html(markup: str) -> Token:
    return Token("html_inline", "", 0, content=str(markup))


def _take_box(inline: Token, lines: list[str], tickable: bool) -> Token | None:
    """Takes `[x]` off the start of a list item, and returns it as a checkbox."""
    first = (inline.children or [])[0]
    box = _BOX.match(inline.content)
    if not (box and inline.map and first.content.startswith(box[0][:3])):
        return None
    first.content = first.content[3:].lstrip()
    line, label = inline.map[0], inline.content[box.end() :][:200]
    states = " checked" * (box[1] != " ") + " disabled" * (not tickable)
    place = Markup(' data-line="{}" data-source="{}"').format(line, lines[line]) if tickable else ""
    return _html(f'<input type="checkbox" aria-label="{escape(label)}"{place}{states}>')


def _joined(tokens: list[Token]) -> Iterator[Token]:
    """Runs of text as one token each, since a citation may go on in the next line."""
    run: list[str] = []
    for token in [*tokens, _html("")]:
        if token.type in ("text", "softbreak"):
            run.append(token.content if token.type == "text" else "\n")
            continue
        if run:
            yield Token("text", "", 0, content="".join(run))
            run = []
        yield token


def _resolved(tokens: Iterator[Token], links: Links) -> Iterator[Token]:
    closing = ""
    for token in tokens:
        if token.type == "text":
            yield token if closing else _html(links.linked(token.content))
        elif token.type == "wiki_link":
            yield _html(escape(token.markup) if closing else _wiki(token, links))
        elif token.type == "image":
            yield _html(_picture(str(token.attrs["src"]), token.content, links, bool(closing)))
        elif token.type == "link_open":
            opening, _, closing = _target(token, links).html("\0").rpartition("\0")
            yield _html(opening)
        elif token.type == "link_close":
            yield _html(closing)
            closing = ""
        else:
            yield token


def _target(link: Token, links: Links) -> Target:
    address = str(link.attrs["href"])
    if address.startswith("#"):
        return Target(f"#h-{address[1:]}", "")
    if address.lower().startswith("data:"):
        return Target(None, "This kind of address is not followed")
    if _ABSOLUTE.match(address):
        return Target(address, str(link.attrs.get("title", "")))
    return links.file(address)


def _wiki(token: Token, links: Links) -> str:
    name, _, label = token.content.partition("|")
    if token.markup.startswith("!") and (data := links.picture(wiki_names(name)[0])):
        return Markup('<img src="{}" alt="{}">').format(data, name)
    return links.wiki(token.content).html(label or name)


def _picture(address: str, label: str, links: Links, in_link: bool) -> str:
    is_data = address.startswith("data:image/")
    if _ABSOLUTE.match(address) and not is_data:
        # Loading it would tell another host who is reading.
        label = label or address
        return escape(label) if in_link else Target(address, "A picture elsewhere").html(label)
    if data := address if is_data else links.picture(unquote(address)):
        return Markup('<img src="{}" alt="{}">').format(data, label)
    return Target(None, "There is no such picture").html(label or unquote(address))
