"""Where the names and addresses in one file's text lead."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from markupsafe import Markup, escape
from mdit_py_plugins.anchors.index import slugify

from dibs.core.files import MAX_FILE_SIZE
from dibs.formats.citations import TICKET_CITATION
from dibs.formats.links import wiki_names
from dibs.model.card import FullCard
from dibs.rfds.citations import find_citations
from dibs.rfds.values import Rfd
from dibs.tickets.old_ids import OLD_ID
from dibs.vault.attachments import attachments_folder
from dibs.web.pages.catalog import Catalog, is_ticket
from dibs.web.pages.urls import LiveUrls, Urls
from dibs.web.pictures import embedded

_ADDRESS = re.compile(r"https?://[^\s<>]++")
_OLD_ID = re.compile(OLD_ID)
_TICKET = re.compile(TICKET_CITATION)


def anchor(heading: str, part: str = "") -> str:
    """A heading's id: GitHub's name for it, after a prefix that none of the page's own ids has."""
    return f"{part}{'-' * bool(part)}h-{slugify(heading)}"


class Target(NamedTuple):
    """One without an address dangles."""

    href: str | None
    title: str

    def at(self, heading: str, part: str = "") -> "Target":
        """The same page, at a heading of one of its texts, or else at the start of that text."""
        place = anchor(heading, part) if heading else part
        if self.href is None or not place:
            return self
        return self._replace(href=f"{self.href}#{quote(place)}")

    def html(self, label: str) -> Markup:
        if self.href is None:
            return Markup('<span class="dangling" title="{}">{}</span>').format(self.title, label)
        return Markup('<a href="{}" title="{}">{}</a>').format(self.href, self.title, label)


class Links:
    """For the text of the file at `path` below `root`, which is `record`'s if that is given."""

    def __init__(
        self,
        catalog: Catalog,
        urls: Urls,
        root: str,
        path: str,
        record: FullCard | Rfd | None = None,
    ) -> None:
        self._catalog = catalog
        self._urls = urls
        self._root = root
        self._folder = posixpath.dirname(path)
        self._card = record if isinstance(record, FullCard) else None
        self._rfd = record if isinstance(record, Rfd) else None
        self._project = self._card.project if self._card else None
        self._room_for_pictures = 2 * MAX_FILE_SIZE

    def linked(self, text: str) -> Markup:
        """Plain text as HTML, with its citations and web addresses as links."""
        parts, position = [], 0
        for start, end, target in sorted(self._spans(text), key=lambda span: span[0]):
            if start >= position:
                label = text[start:end]
                if label.startswith("T-"):  # or a line might break at its hyphen
                    label = Markup('<span class="ticket-id">{}</span>').format(label)
                parts += [escape(text[position:start]), target.html(label)]
                position = end
        return Markup("").join([*parts, text[position:]])

    def record(self, record: FullCard | Rfd) -> Target:
        if isinstance(record, Rfd):
            return Target(self._urls.rfd(record), record.title)
        return Target(self._urls.card(record.project, record.id), record.title)

    def wiki(self, inside: str) -> Target:
        whole = wiki_names(inside)[0]
        for name in wiki_names(inside):
            if note := self._catalog.note(name, self._project) if name else self._card:
                # In `Note#Part#Detail` the last heading counts. A `^block` has no anchor.
                heading = whole[len(name) :].rpartition("#")[2].strip()
                return self.record(note).at("" if heading.startswith("^") else heading)
        return self._attachment(name, self._in_vault(name)) or Target(None, "There is no such note")

    def file(self, address: str) -> Target:
        """Where a link to a file of the repository or vault leads."""
        path, _, heading = map(unquote, address.partition("#"))
        for found in (
            *self._candidates(path),
            *filter(None, [self._in_vault(path, relative=True)]),
        ):
            if record := self._catalog.by_file.get(posixpath.join(self._root, found)):
                beside = isinstance(record, Rfd) and found != record.path and found.endswith(".md")
                return self.record(record).at(heading, posixpath.basename(found) * beside)
            if self._rfd and found in self._catalog.files_beside(self._rfd):
                return Target(self._urls.rfd_file(self._rfd, found), posixpath.basename(found))
        return self._attachment(path, self._in_vault(path, relative=True)) or Target(
            None, f"{path} has no page here"
        )

    def picture(self, path: str, *, is_wiki: bool = False) -> str | None:
        name = posixpath.basename(path)
        nearby = [posixpath.join(folder, "attachments", name) for folder in (self._folder, "")]
        own = [f"{attachments_folder(self._folder, self._card.id)}/{name}"] if self._card else []
        if listed := self._files.get(name):
            own.append(os.path.relpath(listed, self._root))
        # A task's own attachment comes before a namesake that is further away.
        near = [*self._candidates(path)[:: -1 if is_wiki else 1], *own, *nearby]
        anywhere = filter(None, [self._in_vault(path, relative=not is_wiki)])
        for found in (*near, *anywhere) if self._room_for_pictures > 0 else ():
            is_ignored = posixpath.join(self._root, found) in self._catalog.ignored
            if not is_ignored and (data := embedded(self._root, found)):
                self._room_for_pictures -= len(data)
                return data
        return None

    def rfd(self, digits: str) -> Target:
        if rfd := self._catalog.rfd_by_number.get(int(digits)):
            return self.record(rfd)
        serial = self._catalog.serials.get(int(digits))
        if serial and not (serial.url and serial.state == "allocated"):
            return Target(f"{self._urls.serials()}#{digits}", serial.slug or serial.state)
        is_unread = len(digits) == 4 and int(digits[0]) in self._catalog.registers.unread
        if is_unread and isinstance(self._urls, LiveUrls):
            # The register is read when the link is followed, so that this page needn't wait.
            source = self._catalog.stores.config.rfds.get("sources", {}).get(digits[0], {})
            row = f"{self._urls.serials()}#{digits}"
            return Target(self._urls.serial(digits) if "url" in source else row, "At another site")
        if url := serial.url if serial else self._catalog.stores.rfds.citation_url(digits):
            return Target(url, "At another site")
        if is_unread:
            return Target(None, f"Not known: site {digits[0]}’s register couldn’t be read")
        layout = self._catalog.layout
        return Target(None, f"There is no such {layout.noun if layout else 'RFD'}")

    def _spans(self, text: str) -> Iterator[tuple[int, int, Target]]:
        for match in _ADDRESS.finditer(text):
            address = match[0].rstrip(".,;:!?'\"]" + ")" * ("(" not in match[0]))
            yield match.start(), match.start() + len(address), Target(address, address)
        for match in _TICKET.finditer(text):
            ticket = self._catalog.tickets.get(f"T-{match[1].lower()}")
            target = self.record(ticket) if ticket else Target(None, "There is no such ticket")
            if ticket and match[2]:
                target = target._replace(href=f"{target.href}#comment-{int(match[2])}")
            yield *match.span(), target
        if self._catalog.old_ids:
            yield from self._old_id_spans(text)
        if "RFD" in text or "ADR" in text or "RFC" in text:
            yield from self._rfd_spans(text)

    def _rfd_spans(self, text: str) -> Iterator[tuple[int, int, Target]]:
        layout = self._catalog.layout
        for cited in layout.citations(text) if layout else find_citations(text):
            target = self.rfd(cited.digits)
            # An RFC that isn't here is most likely the IETF's.
            if target.href or not (layout and layout.noun == "RFC"):
                yield cited.start, cited.end, target
        for start, end, entry in layout.citations_by_name(text) if layout else ():
            if rfd := self._catalog.by_file.get(
                posixpath.join(self._catalog.stores.home.root, entry.path)
            ):
                yield start, end, self.record(rfd)

    def _old_id_spans(self, text: str) -> Iterator[tuple[int, int, Target]]:
        # `#7` means an issue only in text that came from GitHub.
        from_github = self._card and self._card.details.get("github")
        for match in _OLD_ID.finditer(text):
            ticket_id = self._catalog.old_ids.get(match[0].lower())
            is_other = ticket_id and not (self._card and self._card.id == ticket_id)
            if ticket_id and is_other and (from_github or match[0][0] != "#"):
                yield *match.span(), self.record(self._catalog.tickets[ticket_id])

    def _candidates(self, path: str) -> list[str]:
        starts = ("",) if path.startswith("/") else (self._folder, "")
        return [posixpath.normpath(posixpath.join(start, path.lstrip("/"))) for start in starts]

    def _in_vault(self, target: str, *, relative: bool = False) -> str | None:
        """Where a link leads, if it is in a note."""
        if self._card is None or is_ticket(self._card):
            return None
        return self._catalog.vault_file(target, self._project, relative=relative)

    @cached_property
    def _files(self) -> dict[str, str]:
        return self._catalog.files_of(self._card) if self._card else {}

    def _attachment(self, typed: str, found: str | None) -> Target | None:
        """`found` is the file that the link leads to. One that the task lists needs only a name."""
        name, card = posixpath.basename(typed), self._card
        if not card:
            return None
        if name not in card.details.get("attachments", ()):
            name = posixpath.basename(found or "")
            if not found or self._files.get(name) != os.path.join(self._root, found):
                return None
        return Target(self._urls.attachment(card.project, card.id, name), name)
