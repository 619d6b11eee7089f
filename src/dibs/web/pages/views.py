"""Each page, as bytes."""

import os
import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dibs.core.errors import DibsError, NotFoundError
from dibs.formats.dates import is_day
from dibs.formats.markdown import unescaped
from dibs.formats.yaml import frontmatter
from dibs.model.board import Board
from dibs.model.card import Comment, FullCard
from dibs.model.columns import usual_column
from dibs.rfds.citations import numbers_in_field
from dibs.rfds.document.head import body_of
from dibs.rfds.document.relations import phrase
from dibs.rfds.values import Rfd
from dibs.tickets.values import DEFAULT_KIND
from dibs.web.fields import choices, picked_fields, typed_fields
from dibs.web.pages import ASSETS, CONTENT_POLICY, prose
from dibs.web.pages.board_data import board_data
from dibs.web.pages.catalog import Catalog
from dibs.web.pages.links import Links
from dibs.web.pages.properties import Properties, tone
from dibs.web.pages.relatives import Relatives
from dibs.web.pages.urls import SiteUrls, Urls
from dibs.web.snapshots import Snapshot

# Listing every board on every page would make a site grow as the square of its size.
_MOST_BOARDS_ON_EVERY_PAGE = 30


class _Entry(NamedTuple):
    """A board in the sidebar."""

    name: str
    title: str
    archived: bool


class _OtherFile(NamedTuple):
    """A further Markdown file in an RFD's folder. A SKILL.md has a name and a description."""

    name: str
    document: prose.Document
    about: dict[str, str]


class Pages:
    def __init__(self, catalog: Catalog, urls: Urls) -> None:
        self._catalog = catalog
        self._urls = urls
        self._entries: dict[str, _Entry] | None = None

    def board(
        self,
        board: Board,
        *,
        whole: bool = True,
        view: str = "board",
        snapshot: Snapshot | None = None,
    ) -> bytes:
        data = board_data(snapshot or self._catalog.snapshot(board), self._urls, whole=whole)
        if isinstance(self._urls, SiteUrls):
            data["searchIndex"] = self._urls.search_index(board.name)
        return self._page(
            "board",
            board.title,
            here=board.name,
            board=board,
            data=data | {"view": view},
            pickers=picked_fields(board),
            default_kind=DEFAULT_KIND,
        )

    def card(self, board: Board, card: FullCard) -> bytes:
        links = Links(self._catalog, self._urls, board.root, card.path, card)
        snapshot = self._catalog.snapshot(board)
        columns, relatives = snapshot.columns, Relatives(snapshot, card, self._urls)
        # The next import would replace whatever was written here.
        writable = self._urls.live and not card.details.get("github")
        return self._page(
            "card",
            card.title,
            here=board.name,
            board=board,
            card=card,
            links=links,
            writable=writable,
            columns=columns,
            column=next((c for c in columns if c.name == card.column), usual_column(card.column)),
            values=card.to_json(),
            pickers=picked_fields(board),
            boxes=typed_fields(board),
            properties=Properties(board, card, links, relatives, self._urls),
            relatives=relatives,
            body=prose.render(card.body, links, tickable=writable, title=card.title),
            threads=[
                [
                    (comment, prose.render(comment.body, links, part=f"comment-{comment.n}"))
                    for comment in thread
                ]
                for thread in _threads(card.comments)
            ],
            citing=self._catalog.citing(card),
        )

    def rfds(self) -> bytes:
        catalog = self._catalog
        title = f"{catalog.layout.noun if catalog.layout else 'RFD'}s"
        return self._page(
            "rfds", title, here="/rfd", rfds=catalog.rfds, relations=catalog.relations
        )

    def rfd(self, path: str) -> bytes:
        """The RFD whose main file is at `path`."""
        catalog = self._catalog
        rfd = next((rfd for rfd in catalog.rfds if rfd.path == path), None)
        if rfd is None:
            raise NotFoundError(f"{path} is not an RFD here", "see which there are: dibs rfd list")
        texts = dict(catalog.rfd_texts[path])
        links = Links(catalog, self._urls, catalog.stores.home.root, path, rfd)
        body = prose.document(catalog.body(rfd, texts.pop(path, "")), links)
        others = [_other_file(other, text, rfd, links) for other, text in texts.items()]
        citing = catalog.citing(rfd)
        tickets = [card for card in citing if isinstance(card, FullCard) and _serves(card, rfd)]
        return self._page(
            "rfd",
            f"{rfd.label}: {rfd.title}",
            here="/rfd",
            rfd=rfd,
            body=body,
            others=others,
            relations=catalog.relations[rfd.number],
            contents=_contents(body, others),
            links=links,
            tickets=tickets,
            citing=[record for record in citing if not any(record is card for card in tickets)],
        )

    def serials(self) -> bytes:
        sites, serials, _ = self._catalog.registers
        local = self._catalog.rfd_by_number
        return self._page(
            "serials", "Serials", here="/serials", sites=sites, serials=serials, local=local
        )

    def no_projects(self) -> bytes:
        return self._page("no_projects", "No projects yet", here="")

    def error(self, status: int, error: DibsError) -> bytes:
        title = "Not found" if status == 404 else "This can’t be shown"
        try:
            return self._page("error", title, here="", error=error)
        except DibsError:  # the boards can't even be listed
            self._entries = {}
            return self._page("error", title, here="", error=error)

    def _page(self, template: str, title: str, **context: Any) -> bytes:
        catalog = self._catalog
        if self._entries is None:
            self._entries = {b.name: _Entry(b.name, b.title, b.archived) for b in catalog.boards}
        boards: Collection[_Entry] = self._entries.values()
        if len(boards) > _MOST_BOARDS_ON_EVERY_PAGE and not (self._urls.live or self._urls.at_top):
            boards = [here] if (here := self._entries.get(context["here"])) else []
        page = _templates().get_template(f"{template}.html")
        html = page.render(
            title=unescaped(title),
            rfd_noun=catalog.layout.noun if catalog.layout else "RFD",
            urls=self._urls,
            workspace=catalog.name,
            boards=boards,
            board_count=len(self._entries),
            has_vault=catalog.stores.vault is not None,
            default_project=catalog.stores.default_project,
            has_rfds=bool(catalog.layout),
            has_serials=bool(catalog.layout and not catalog.layout.plain),
            **context,
        )
        return html.encode(errors="replace")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(os.path.join(os.path.dirname(ASSETS), "templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals["content_policy"] = CONTENT_POLICY
    environment.globals["choices"] = choices
    environment.filters["day"] = _day
    environment.filters["phrase"] = phrase
    environment.filters["with_code"] = prose.title_html
    environment.filters["tone"] = tone
    return environment


def _day(text: str, today: date) -> str:
    """A day as people say it. A week or a month stays as it is written."""
    if not is_day(text):
        return text
    day = date.fromisoformat(text)
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day - today).days)
    return near or f"{day:%a} {day.day} {day:%b}" + f" {day.year}" * (day.year != today.year)


def _other_file(path: str, text: str, rfd: Rfd, links: Links) -> _OtherFile:
    name, about = posixpath.basename(path), {}
    with suppress(DibsError):
        keys = frontmatter.read(text)[0]
        about = {key: str(keys[key]) for key in ("name", "description") if keys.get(key)}
    return _OtherFile(name, prose.document(body_of(text, rfd.number), links, name), about)


def _contents(body: prose.Document, others: Sequence[_OtherFile]) -> list[prose.Heading]:
    """The top two levels of the main text, and each further file with its top level."""

    def top(headings: list[prose.Heading], first: int) -> list[prose.Heading]:
        highest = min((heading.level for heading in headings), default=0)
        ranked = (each._replace(level=each.level - highest + first) for each in headings)
        return [heading for heading in ranked if heading.level <= 2]

    contents = top(body.headings, 1)
    for other in others:
        contents += [prose.Heading(1, other.name, other.name), *top(other.document.headings, 2)]
    return contents


def _threads(comments: Sequence[Comment]) -> list[list[Comment]]:
    """Each comment that answers none, followed by all that answer it or its answers."""
    threads: list[list[Comment]] = []
    thread_of: dict[int | None, list[Comment]] = {}
    for comment in comments:
        thread = thread_of[comment.n] = thread_of.get(comment.re, [])
        if not thread:
            threads.append(thread)
        thread.append(comment)
    return threads


def _serves(card: FullCard, rfd: Rfd) -> bool:
    named = (card.details.get(key) for key in ("implements", "promoted_to"))
    return rfd.number.isdecimal() and any(int(rfd.number) in numbers_in_field(v) for v in named)
