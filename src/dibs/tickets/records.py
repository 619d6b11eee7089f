"""Tickets as `check`, `refresh` and the merge driver see them: files in any commit."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.text import clean, restyle
from dibs.formats.citations import TICKET_CITATION, Citation
from dibs.formats.conflicts import our_side
from dibs.git.command import glob_escape
from dibs.git.home import Home
from dibs.model.plan import Plan, raw_text
from dibs.model.records import Gist, Merged, Renumbering, Sides
from dibs.tickets import issued
from dibs.tickets.field_lines import first_value
from dibs.tickets.folder import ORDER_FILE, TicketFolder
from dibs.tickets.format import parse
from dibs.tickets.ids import WIDTH, TicketId, counter_in_name, id_in_name
from dibs.tickets.order import Order, parse_order, render_order, with_renamed
from dibs.tickets.scanning import identify, paths_by_id
from dibs.tickets.values import blocker_id

if TYPE_CHECKING:
    from urllib import parse as urls

    from dibs.tickets.merge import order as order_merge
    from dibs.tickets.merge import ticket as ticket_merge
else:
    urls = Later("urllib.parse")
    order_merge = Later("dibs.tickets.merge.order")
    ticket_merge = Later("dibs.tickets.merge.ticket")

#: The fields in which an id may stand without its `T-`.
_NAMING_FIELDS = (
    r"(?im)^ {0,3}(?:[-*+][ \t]++)?\*\*(?:blocked[ _-]?by|parent|duplicate[ _-]?of)"
    r"(?:\*\* ?:|:\*\*)(.*+(?:\n[ \t]++\w.*+)*)"
)


class TicketRecords:
    """Implements `RecordKind`."""

    noun = "ticket"
    id_in_text = False
    id_only_in_name = True

    def __init__(self, folder: TicketFolder) -> None:
        self._folder = folder

    @property
    def home(self) -> Home:
        return self._folder.home

    @property
    def folder(self) -> str:
        return self._folder.name

    def holds(self, path: str) -> bool:
        return self.record_id(path, "") is not None

    def record_id(self, path: str, text: str) -> str | None:
        return id_in_name(self._folder.name_of(path) or "")

    def folder_of(self, path: str) -> str | None:
        return None

    def stated_id(self, text: str) -> str | None:
        return None

    def slug(self, path: str, text: str) -> str:
        return path.rpartition("/")[2][WIDTH:]

    def gist(self, path: str, text: str) -> Gist:
        try:
            ticket = parse(our_side(text))
        except FileError:
            return Gist("", text)
        title = ticket.head.title
        if counter_in_name(path.rpartition("/")[2]):
            title = re.sub(r"^T\d+:", "", title)
        day, status = (first_value(ticket.head.fields, name) or "" for name in ("date", "status"))
        return Gist(title, ticket.body, day, status)

    def working_records(self) -> dict[str, list[str]]:
        return paths_by_id(self._folder, identify(self._folder)[0])

    def renumber(
        self, plan: Plan, path: str, taken: Collection[str], *, dry_run: bool, to: str | None = None
    ) -> Renumbering:
        name = path.rpartition("/")[2]
        known = [*self._folder.names(), *(TicketId(other).bare for other in taken)]
        new_id = TicketId(to) if to else next(issued.fresh_ids(self._folder, known))
        if not (dry_run or to):
            issued.remember(self.home, new_id)
        new_path = self._folder.shown(new_id.bare + name[WIDTH:])
        plan.move(path, new_path)
        return Renumbering(str(id_in_name(name)), new_id, path, new_path)

    def reindex(self, plan: Plan, change: Renumbering, is_ours: bool, shared: str | None) -> None:
        path = self._folder.shown(ORDER_FILE)
        raw = plan.read_text_file(path)
        try:
            order = parse_order(clean(raw), path, self._folder.scheme)
        except FileError:
            plan.skipped.append(path)
            return
        # An entry that the other record's side has too is that record's.
        theirs = self._order_at(shared) if shared and not is_ours else {}
        own = {
            column: ids for column, ids in order.items() if change.old not in theirs.get(column, ())
        }
        renamed = order | with_renamed(own, {change.old: change.new})
        if renamed != order:
            plan.write(path, restyle(raw, render_order(clean(raw), renamed, self._folder.scheme)))

    def _order_at(self, commit: str) -> Order:
        name = f"{commit}:{self._folder.shown(ORDER_FILE)}"
        try:
            data = self.home.git.objects([name]).get(name, b"")
            return parse_order(clean(raw_text(data)), "", self._folder.scheme)
        except FileError:
            return {}

    def is_index(self, path: str) -> bool:
        return path == self._folder.shown(ORDER_FILE)

    def index_pathspecs(self) -> Sequence[str]:
        return []

    def needles(self, change: Renumbering) -> Sequence[str]:
        return [TicketId(change.old).bare]

    def citations(self, change: Renumbering, path: str, text: str) -> Iterator[Citation]:
        old, new = TicketId(change.old), TicketId(change.new)
        for match in re.finditer(TICKET_CITATION, text):
            if match[1].lower() == old.bare:
                yield Citation(match.start(), match.end(1), new)
        stem = change.path.rpartition("/")[2][:-3]
        spellings = "|".join(map(re.escape, {stem, urls.quote(stem, errors="surrogateescape")}))
        for match in re.finditer(rf"(?<![\w-])(?:{spellings})(?![\w-])", text):
            is_name = len(stem) > WIDTH or text.startswith(".md", match.end())
            if is_name and self._folder.is_linked(path, text, match.start()):
                yield Citation(match.start(), match.start() + WIDTH, new.bare, exact=True)
        for field in re.finditer(_NAMING_FIELDS, text) if self.holds(path) else ():
            for word in re.compile(r"(?<![\w-])\w++(?![-.])").finditer(text, *field.span(1)):
                if blocker_id(word[0]) == old:
                    yield Citation(*word.span(), new)

    def settle(self, plan: Plan, kept: str, given_up: Collection[str]) -> None:
        """The order lists ids, which a retitle leaves alone."""

    def merge_patterns(self) -> Sequence[str]:
        folder = glob_escape(self._folder.shown("")) or "/"
        return [f"{folder}*.md", folder + ORDER_FILE]

    def merge(self, path: str, sides: Sides) -> Merged | None:
        if self.is_index(path):
            return order_merge.merge_order(sides, self._folder.scheme)
        return ticket_merge.merge_ticket(sides, self._folder.scheme) if self.holds(path) else None
