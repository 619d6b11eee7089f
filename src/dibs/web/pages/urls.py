"""Where each page is: on the server, and in the static site."""

import os
import re
from urllib.parse import quote

from dibs.core.hashing import short_hash
from dibs.core.paths import TreePath
from dibs.core.text import slugify
from dibs.model.card import Card
from dibs.rfds.values import Rfd
from dibs.tickets.folder import PROJECT
from dibs.web.pictures import SVG, picture_type

# A static host chooses a file's type by its name, so any other name gets a harmless ending.
_INERT_ENDINGS = (
    ".pdf",
    ".txt",
    ".csv",
    ".zip",
    ".docx",
    ".xlsx",
    ".pptx",
    ".mp3",
    ".mp4",
    ".json",
    ".tsv",
    ".toml",
    ".yaml",
    ".yml",
    ".usda",
    ".log",
)
_TICKET_ID = re.compile("T-[0-9a-z]{7}")
_PLAIN_NAME = re.compile("[0-9][0-9a-z-]{0,100}")


class LiveUrls:
    live = True
    at_top = False

    def home(self) -> str:
        return "/"

    def asset(self, name: str) -> str:
        return f"/assets/{name}"

    def board(self, project: str) -> str:
        return f"/board/{_encoded(project)}"

    def card(self, project: str, card_id: str) -> str:
        folder = "ticket" if project == PROJECT else f"task/{_encoded(project)}"
        return f"/{folder}/{_encoded(card_id)}"

    def attachment(self, project: str, card_id: str, name: str) -> str:
        task = f"/api/projects/{_encoded(project)}/tasks/{_encoded(card_id)}"
        return f"{task}/attachments/{_encoded(name)}"

    def agenda(self) -> str:
        return "/agenda"

    def projects(self) -> str:
        return "/projects"

    def rfds(self) -> str:
        return "/rfd"

    def rfd(self, rfd: Rfd) -> str:
        return f"/rfd/{_encoded(rfd.number)}"

    def rfd_file(self, rfd: Rfd, path: TreePath) -> str:
        return f"{self.rfd(rfd)}/{quote(path, errors='replace')}"

    def serial(self, number: str) -> str:
        return f"/serials/{number}"

    def serials(self) -> str:
        return "/serials"


class SiteUrls:
    """Links from a page that is `depth` folders down. At depth 0 they are the files' paths."""

    live = False

    def __init__(self, depth: int = 0) -> None:
        self._top = "../" * depth
        self.at_top = not depth

    def home(self) -> str:
        return f"{self._top}index.html"

    def asset(self, name: str) -> str:
        return f"{self._top}assets/{name}"

    def board(self, project: str) -> str:
        return f"{self._top}board/{_folder(project)}/index.html"

    def search_index(self, project: str) -> str:
        return f"{self._top}board/{_folder(project)}/search.js"

    def card(self, project: str, card_id: str) -> str:
        if project == PROJECT and _TICKET_ID.fullmatch(card_id):
            return f"{self._top}ticket/{card_id}/index.html"
        return f"{self._top}task/{_folder(project)}/{_portable(card_id)}/index.html"

    def attachment(self, project: str, card_id: str, name: str) -> str:
        return self.card(project, card_id).removesuffix("index.html") + _inert(name)

    def word_index(self, name: str = "") -> str:
        return f"{self._top}assets/index/{name}"

    def agenda(self) -> str:
        return f"{self._top}task/agenda/index.html"

    def projects(self) -> str:
        return f"{self._top}task/index.html"

    def rfds(self) -> str:
        return f"{self._top}rfd/index.html"

    def rfd(self, rfd: Rfd) -> str:
        folder = rfd.number if _PLAIN_NAME.fullmatch(rfd.number) else _portable(rfd.number)
        return f"{self._top}rfd/{folder}/index.html"

    def rfd_file(self, rfd: Rfd, path: TreePath) -> str:
        return self.rfd(rfd).removesuffix("index.html") + _inert(path)

    def serials(self) -> str:
        return f"{self._top}serials/index.html"


Urls = LiveUrls | SiteUrls


def _encoded(name: str) -> str:
    return quote(name, safe="", errors="replace")


def _folder(project: str) -> str:
    return project if project == PROJECT else _portable(project)


def _portable(name: str) -> str:
    """A name that every file system and host takes as it is, and that no other name gets."""
    return f"{slugify(name)[:40]}-{_digest(name)}"


def _inert(path: str) -> str:
    stem, ending = os.path.splitext(os.path.basename(path))
    if ending.lower() not in _INERT_ENDINGS and picture_type(path) in (None, SVG):
        ending = ".bin"
    return f"{slugify(stem)[:40]}-{_digest(path)}{ending.lower()}"


def _digest(name: str) -> str:
    return short_hash(name.encode(errors="replace"), 5)


def absent_url(card: Card) -> str:
    """By its path, since another line's card may have an id that means something else here."""
    project = quote(card.project, safe="", errors="replace")
    return f"/elsewhere/{project}/{quote(card.path, errors='replace')}"
