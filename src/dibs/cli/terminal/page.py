"""One card, with its Markdown and its thread."""

from markdown_it import MarkdownIt
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from dibs.cli.plain import comment_heading, facts, safe, safe_line
from dibs.cli.terminal import theme
from dibs.model.card import FullCard
from dibs.model.fields import BLOCKED_BY, KIND, STATUS

_WIDEST = 100
_DEEPEST_REPLY = 4
# Beyond this, rendering would keep the reader waiting.
_LONGEST_RENDERED = 200_000
# rich drops HTML, so `Vec<T>` would lose its end. Read this way, it is text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def print_page(card: FullCard) -> None:
    console = _reading_console()
    console.print(
        Text.assemble((safe_line(card.id), theme.ID), "  ", (safe_line(card.title), "bold"))
    )
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    styles = {
        STATUS.label: theme.STAGES[card.stage],
        KIND.label: theme.kind_style(card.kind).replace("dim", ""),
        BLOCKED_BY.label: "red",
    }
    for label, text in facts(card):
        grid.add_row(Text(label), Text(text, styles.get(label, "")))
    console.print(Padding(grid, (1, 0, 0, 0), expand=False))
    if card.body.strip():
        console.print()
        console.print(_rendered(_numbered(card)))
    depths: dict[int | None, int] = {}
    for comment in card.comments:
        depths[comment.n] = min(depths.get(comment.re, -1) + 1, _DEEPEST_REPLY)
        margin = (1, 0, 0, 2 * depths[comment.n])
        rule = Rule(Text(comment_heading(comment), "bold"), align="left", style="dim")
        console.print(Padding(rule, margin), Padding(_rendered(comment.body), margin))


def _numbered(card: FullCard) -> str:
    """The description, with the number that `dibs tick` takes after each box."""
    parts, at = [], 0
    for box in card.boxes:
        parts += [card.body[at : box.mark + 2], f" **{box.n}**"]
        at = box.mark + 2
    return "".join([*parts, card.body[at:]])


def print_markdown(text: str) -> None:
    _reading_console().print(_rendered(text))


def _reading_console() -> Console:
    console = theme.console()
    console.width = min(console.width, _WIDEST)
    return console


def _rendered(text: str) -> RenderableType:
    if len(text) > _LONGEST_RENDERED:
        return Text(safe(text))
    rendered = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    rendered.parsed = _PARSER.parse(safe(text))
    for token in rendered.parsed:
        for child in token.children or ():
            child.content = safe(child.content)  # `&#27;` has become the character itself
    return rendered
