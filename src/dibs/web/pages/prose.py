"""Markdown as HTML, with its links resolved. The result is always sanitised."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import quote, unquote

import nh3
from markdown_it.token import Token
from markupsafe import Markup, escape

from dibs.formats.links import wiki_names
from dibs.formats.markdown import unescaped
from dibs.web.pages import syntax
from dibs.web.pages.links import Links, Target, anchor

# Beyond this, parsing would keep a reader waiting for many seconds.
_LONGEST = 256 * 1024
_BOX = re.compile(r"\[([ xX])\][ \t]++(?=\S)")
_CODE = re.compile(r"`([^`]++)`")
_ABSOLUTE = re.compile(r"(?i)[a-z][a-z0-9+.-]*+:|//")
_ALERT = re.compile(r"\[!([A-Za-z]{1,20})\][+-]?[ \t]*+")
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_TAGS = {"input", "span", "a", "img", "p", "br", "hr", "blockquote", "pre", "code", "em", "strong"}
_TAGS |= {"s", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "div"}
_TAGS |= {*_HEADINGS, *syntax.SAFE_TAGS}
_ATTRIBUTES = {
    "*": {"class", "title"},
    "a": {"href", "id", "aria-label"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "th": {"align"},
    "td": {"align"},
    "div": {"id"},
    "details": {"open"},
    "blockquote": {"data-alert"},
    "input": {"type", "checked", "disabled", "aria-label", "data-line", "data-source"},
    **{heading: {"id"} for heading in _HEADINGS},
}


class Heading(NamedTuple):
    level: int
    id: str
    text: str


class Document(NamedTuple):
    html: Markup
    headings: list[Heading]


def render(
    text: str, links: Links, *, tickable: bool = False, title: str = "", part: str = ""
) -> Markup:
    """A card's text or, with `part`, one of its comments. HTML in it stays text.

    An opening heading that only repeats `title` is left out.
    """
    if len(text) > _LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    tokens = syntax.parse(text, with_tags=False)
    if title and tokens and tokens[0].tag == "h1" and tokens[1].content == title:
        del tokens[:3]
    return _Page(links, part).html(tokens, text.split("\n"), tickable)


def document(text: str, links: Links, part: str = "") -> Document:
    """An RFD's text or, with `part`, that of another file in its folder."""
    if len(text) > _LONGEST:
        return Document(render(text, links), [])
    page = _Page(links, part)
    html = page.html(syntax.parse(text, with_tags=True), text.split("\n"), tickable=False)
    return Document(html, page.headings)


def title_html(title: str) -> Markup:
    """Code in backticks looks like code. The backticks stay, unseen, for whoever copies it."""
    parts = _CODE.split(title)
    code = Markup('<code><span class="tick">`</span>{}<span class="tick">`</span></code>')
    return Markup("").join(
        code.format(part) if n % 2 else unescaped(part) for n, part in enumerate(parts)
    )


class _Page:
    """One text on a page. `part` keeps its ids apart from those of the page's other texts."""

    def __init__(self, links: Links, part: str) -> None:
        self._links = links
        self._part = part
        self.headings: list[Heading] = []
        #: Each footnote's number, by its label, in the order that they are first met.
        self._notes: dict[str, int] = {}

    def html(self, tokens: list[Token], lines: list[str], tickable: bool) -> Markup:
        for at, token in enumerate(tokens):
            if token.type == "heading_open":
                self._take_heading(token, tokens[at + 1])
            elif token.type == "blockquote_open":
                _take_alert(token, tokens[at + 1 : at + 3])
            elif token.type.startswith("footnote_reference_"):
                tokens[at] = self._footnote_edge(token)
            elif style := token.attrs.pop("style", None):
                token.attrSet("align", str(style).removeprefix("text-align:"))
            elif token.children:
                is_item = at > 1 and tokens[at - 2].type == "list_item_open"
                box = _take_box(token, lines, tickable) if is_item else None
                if token.children[0].tag in ("details", "summary") and tokens[at - 1].tag == "p":
                    tokens[at - 1].hidden = tokens[at + 1].hidden = True
                token.children = list(self._resolved(_joined(token.children)))
                if box:
                    token.children.insert(0, box)
                    tokens[at - 2].attrSet("class", "todo")
        html = syntax.to_html(tokens).encode(errors="replace").decode()
        schemes = {"http", "https", "mailto", "data"}
        return Markup(nh3.clean(html, tags=_TAGS, attributes=_ATTRIBUTES, url_schemes=schemes))

    def _take_heading(self, opening: Token, inline: Token) -> None:
        if not (name := opening.attrs.get("id")) or not inline.children:
            return
        words = (each.content for each in inline.children if each.type != "safe_tag")
        heading = Heading(int(opening.tag[1]), anchor(str(name), self._part), "".join(words))
        self.headings.append(heading)
        opening.attrSet("id", heading.id)
        link = Markup('<a class="anchor" href="#{}" aria-label="Link to this heading"></a>')
        inline.children.append(_html(link.format(quote(heading.id))))

    def _footnote(self, token: Token) -> tuple[int, str, str]:
        """Its number, its id, and the id of the place that refers to it."""
        number = self._notes.setdefault(token.meta["label"], len(self._notes) + 1)
        return number, f"note{self._part}-{number}", f"noted{self._part}-{number}"

    def _footnote_edge(self, token: Token) -> Token:
        if token.nesting < 0:
            return _html("</div>")
        number, own, back = self._footnote(token)
        opening = Markup('<div class="footnote" id="{}"><a href="#{}" title="Back">{}</a>')
        return _html(opening.format(own, quote(back), number))

    def _resolved(self, tokens: Iterator[Token]) -> Iterator[Token]:
        links, closing = self._links, ""
        for token in tokens:
            if token.type == "text":
                yield token if closing else _html(links.linked(token.content))
            elif token.type == "wiki_link":
                yield _html(escape(token.markup) if closing else _wiki(token, links))
            elif token.type == "image":
                yield _html(_picture(str(token.attrs["src"]), token.content, links, bool(closing)))
            elif token.type == "safe_tag":
                yield _html(_safe_tag(token, links, bool(closing)))
            elif token.type == "footnote_ref":
                number, note, own = self._footnote(token)
                first = "" if token.meta["subId"] else Markup(' id="{}"').format(own)
                mark = Markup('<sup><a href="#{}"{}>{}</a></sup>')
                yield _html(mark.format(quote(note), first, number))
            elif token.type == "link_open":
                opening, _, closing = self._target(token).html("\0").rpartition("\0")
                yield _html(opening)
            elif token.type == "link_close":
                yield _html(closing)
                closing = ""
            else:
                yield token

    def _target(self, link: Token) -> Target:
        address = str(link.attrs["href"])
        if address.startswith("#"):
            return Target("", "").at(unquote(address[1:]), self._part)
        if address.lower().startswith("data:"):
            return Target(None, "This kind of address is not followed")
        if _ABSOLUTE.match(address):
            return Target(address, str(link.attrs.get("title", "")))
        return self._links.file(address)


class _Attributes(HTMLParser):
    def __init__(self, tag: str) -> None:
        super().__init__()
        self.given: dict[str, str] = {}
        self.feed(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.given = {name: value or "" for name, value in attrs}


def _safe_tag(token: Token, links: Links, in_link: bool) -> str:
    """The tag made anew, so that it has none of the page's classes and loads from no other host."""
    if token.content.startswith("</"):
        return f"</{token.tag}>"
    given = _Attributes(token.content).given
    if token.tag != "img":
        return f"<{token.tag}{' open' * ('open' in given)}>"
    picture = str(_picture(given.get("src", ""), given.get("alt", ""), links, in_link))
    width = given.get("width", "").removesuffix("px")
    return picture.replace("<img ", f'<img width="{width}" ') if width.isdecimal() else picture


def _take_alert(quotation: Token, inside: list[Token]) -> None:
    """GitHub's `> [!TIP]`. In Obsidian's callouts, a title may follow on that line."""
    children = inside[-1].children if inside[0].type == "paragraph_open" else None
    if children and children[0].type == "text" and (alert := _ALERT.match(children[0].content)):
        quotation.attrSet("data-alert", alert[1].lower())
        breaks = (at for at, child in enumerate(children) if child.type.endswith("break"))
        end = next(breaks, len(children))
        children[0].content = children[0].content[alert.end() :]
        if end == 1 and not children[0].content:
            children[0].content = alert[1].capitalize()
        children[end : end + 1] = [_html("</strong>")]
        children.insert(0, _html('<strong class="alert">'))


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


def _wiki(token: Token, links: Links) -> str:
    name, _, label = token.content.partition("|")
    if token.markup.startswith("!") and (data := links.picture(wiki_names(name)[0], is_wiki=True)):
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
