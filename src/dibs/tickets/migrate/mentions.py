"""Rewriting the places that name counter-numbered tickets, and listing the doubtful ones."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dibs.core import files
from dibs.formats.citations import Citation, LineFinder, rewrite
from dibs.git import search
from dibs.model.plan import Plan
from dibs.tickets.folder import ORDER_FILE, TicketFolder
from dibs.tickets.ids import TicketId

# An old citation, or an old file name as a link has it: with `.md`, or without for a site.
_MENTION = r"(?<![A-Za-z0-9])T(\d{4,6})(?![A-Za-z0-9])|(?<![\w-])(\d{4,6}-[\w%.-]*+)"


class OldTicket(NamedTuple):
    name: str
    number: int
    slug: str
    day: str | None


class _Names:
    """What old numbers and file names become. A number that two tickets had becomes None."""

    def __init__(self, new_ids: dict[OldTicket, TicketId]) -> None:
        uses = Counter(old.number for old in new_ids)
        self.ids = {o.number: new if uses[o.number] == 1 else None for o, new in new_ids.items()}
        self.stems = {old.name[:-3]: f"{new.bare}-{old.slug}" for old, new in new_ids.items()}


class Mentions:
    """Rewrites what names an old ticket, and lists what it can't be sure of."""

    def __init__(
        self,
        folder: TicketFolder,
        new_ids: dict[OldTicket, TicketId],
        earlier: dict[OldTicket, TicketId],
    ) -> None:
        self._folder = folder
        self._now = _Names(new_ids)
        self._ever = _Names(earlier | new_ids)
        self._own = {folder.shown(old.name) for old in new_ids}

    def rewrite_all(self, plan: Plan, own_files: set[str]) -> None:
        """Earlier migrations have seen to all but `own_files`."""
        order_file = self._folder.shown(ORDER_FILE)
        tracked, untracked = self._text_files()
        for path in sorted({*tracked, *untracked, *self._own, order_file}):
            text = plan.read_text_file(path)
            in_folder = self._folder.name_of(path) is not None
            ours = path == order_file or (
                path.lower().endswith((".md", ".markdown")) and (in_folder or path in tracked)
            )
            names = self._ever if path in own_files or path in self._own else self._now
            lines = LineFinder(text)
            certain, undecided = [], set()
            for start, end, replacement in self._find(path, text, names):
                if ours and replacement:
                    certain.append(Citation(start, end, replacement))
                else:
                    undecided.add(lines.line_at(start))
            if certain:
                plan.write(path, rewrite(text, certain))
            final = plan.final_path(path)
            plan.report["undecided"] += [{"path": final, "line": n} for n in sorted(undecided)]

    def _find(self, path: str, text: str, names: _Names) -> Iterator[tuple[int, int, str | None]]:
        for match in re.finditer(_MENTION, text):
            if match[1]:
                if int(match[1]) in names.ids:
                    in_address = text[match.start() - 1 : match.start()] == "/"
                    yield *match.span(), None if in_address else names.ids[int(match[1])]
                continue
            stem = match[2].rstrip(".").removesuffix(".md")
            if stem in names.stems and self._folder.is_linked(path, text, match.start()):
                yield match.start(), match.start() + len(stem), names.stems[stem]

    def _text_files(self) -> tuple[set[str], set[str]]:
        home = self._folder.home
        needles = {f"T{number:04}"[:3] for number in self._ever.ids} | set(self._ever.stems)
        if home.in_git:
            tracked = set(search.files_holding(home.git, needles, untracked=False))
            return tracked, set(search.files_holding(home.git, needles)) - tracked
        return set(files.markdown_below(home.root)), set()
