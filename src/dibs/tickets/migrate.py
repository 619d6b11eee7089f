"""Planning the move from counter-numbered tickets (`0042-slug.md`, `T0042`) to ids."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from dibs.core import clock, files
from dibs.core.base import Base
from dibs.core.citations import Citation, LineFinder, rewrite
from dibs.core.errors import FileError, GitError
from dibs.core.plan import Plan
from dibs.core.text import clean, decode, restyle
from dibs.tickets import edit
from dibs.tickets.allocation import BackdatedIds
from dibs.tickets.fields import first_value
from dibs.tickets.first_added import first_added
from dibs.tickets.folder import ORDER_FILE, TicketFolder
from dibs.tickets.format import parse, parse_head
from dibs.tickets.ids import WIDTH, TicketId, counter_in_name, id_in_name

# An old citation, or an old file name as a link has it: with `.md`, or without for a site.
_MENTION = r"(?<![A-Za-z0-9])T(\d{4,6})(?![A-Za-z0-9])|(?<![\w-])(\d{4,6}-[\w%.-]*+)"


class _Old(NamedTuple):
    name: str
    number: int
    slug: str
    day: str | None


def plan_migration(plan: Plan, folder: TicketFolder, base: Base | None) -> list[TicketId]:
    """Fill `plan`, and return the ids that it gives out."""
    names = sorted(folder.names())
    olds = [_read_old(folder, name, *found) for name in names if (found := counter_in_name(name))]
    plan.report = {"renamed": [], "undecided": []}
    if ".counter" in names:
        plan.remove(folder.shown(".counter"))
    if not olds:
        return []
    new_ids = _choose_ids(folder, olds, names, base)
    for old, new_id in new_ids.items():
        path, new_path = folder.shown(old.name), folder.shown(f"{new_id.bare}-{old.slug}.md")
        raw = plan.read(path) or ""
        plan.write(path, restyle(raw, _without_own_number(clean(raw))))
        plan.move(path, new_path)
        plan.report["renamed"].append({"old": f"T{old.number:04}", "new": new_id, "path": new_path})
    _Mentions(folder, new_ids).rewrite_all(plan)
    return list(new_ids.values())


def _read_old(folder: TicketFolder, name: str, number: int, slug: str) -> _Old:
    head = parse_head(folder.read(name)[1], folder.shown(name))
    return _Old(name, number, slug, first_value(head.fields, "date"))


def _choose_ids(
    folder: TicketFolder, olds: list[_Old], names: list[str], base: Base | None
) -> dict[_Old, TicketId]:
    home = folder.home
    if home.in_git and home.git.is_shallow():
        raise GitError(
            "this clone is shallow, and ids come from the dates of old commits",
            "fetch the rest of the history first: git fetch --unshallow",
        )
    tree = home.git.tree(base.commit, folder.name) if base else {}
    on_base = {name: blob for path, blob in tree.items() if (name := folder.name_of(path))}
    new_ids = dict(_migrated_on_base(folder, olds, on_base))
    free = BackdatedIds(found.bare for name in (*names, *on_base) if (found := id_in_name(name)))
    added = first_added(home, [folder.shown(old.name) for old in olds])
    now = clock.now()

    def moment(old: _Old) -> datetime:
        return added.get(folder.shown(old.name), now)

    for old in sorted(olds, key=lambda old: (moment(old), old.number)):
        if old not in new_ids:
            new_ids[old] = free.take(moment(old))
    return {old: new_ids[old] for old in olds}


def _migrated_on_base(
    folder: TicketFolder, olds: list[_Old], on_base: dict[str, str]
) -> Iterator[tuple[_Old, TicketId]]:
    slugs = {old.slug for old in olds}
    names = sorted(name for name in on_base if id_in_name(name) and name[WIDTH + 1 : -3] in slugs)
    blobs = folder.home.git.objects(on_base[name] for name in names)
    twins: dict[tuple[str, str | None], list[str]] = {}
    for name in names:
        try:
            day = first_value(parse_head(decode(blobs[on_base[name]], name)).fields, "date")
        except FileError:
            continue
        twins.setdefault((name[WIDTH + 1 : -3], day), []).append(name)
    for old in olds:
        if (found := twins.get((old.slug, old.day))) and (twin := id_in_name(found.pop(0))):
            yield old, twin


def _without_own_number(text: str) -> str:
    """A ticket with the id dropped from its heading, and from replies within its own thread."""
    ticket = parse(text)
    for block in reversed(ticket.blocks):
        for field in block.fields:
            reply = re.fullmatch(r"T(\d+)\\?(#\d+)", field.value)
            if field.name == "re" and reply:
                text = edit.set_value(text, field, reply[2])
                break
    heading = re.fullmatch(r"T\d{4,6}\s*+:\s*+(.+)", ticket.head.title)
    return edit.set_title(text, heading[1]) if heading else text


class _Mentions:
    """Rewrites what names an old ticket, and lists what it can't be sure of."""

    def __init__(self, folder: TicketFolder, new_ids: dict[_Old, TicketId]) -> None:
        self._folder = folder
        uses = Counter(old.number for old in new_ids)
        self._ids = {o.number: new if uses[o.number] == 1 else None for o, new in new_ids.items()}
        self._stems = {old.name[:-3]: f"{new.bare}-{old.slug}" for old, new in new_ids.items()}
        self._own = {folder.shown(old.name) for old in new_ids}

    def rewrite_all(self, plan: Plan) -> None:
        order_file = self._folder.shown(ORDER_FILE)
        tracked, untracked = self._text_files()
        for path in sorted({*tracked, *untracked, *self._own, order_file}):
            text = plan.read_text_file(path)
            in_folder = self._folder.name_of(path) is not None
            ours = path == order_file or (
                path.lower().endswith((".md", ".markdown")) and (in_folder or path in tracked)
            )
            lines = LineFinder(text)
            certain, undecided = [], set()
            for start, end, replacement in self._find(path, text):
                if ours and replacement:
                    certain.append(Citation(start, end, replacement))
                else:
                    undecided.add(lines.line_at(start))
            if certain:
                plan.write(path, rewrite(text, certain))
            final = plan.final_path(path)
            plan.report["undecided"] += [{"path": final, "line": n} for n in sorted(undecided)]

    def _find(self, path: str, text: str) -> Iterator[tuple[int, int, str | None]]:
        for match in re.finditer(_MENTION, text):
            if match[1]:
                if int(match[1]) in self._ids:
                    yield match.start(), match.end(), self._ids[int(match[1])]
                continue
            stem = match[2].rstrip(".").removesuffix(".md")
            if stem in self._stems and self._folder.is_linked(path, text, match.start()):
                yield match.start(), match.start() + len(stem), self._stems[stem]

    def _text_files(self) -> tuple[set[str], set[str]]:
        home = self._folder.home
        needles = {f"T{number:04}"[:3] for number in self._ids} | set(self._stems)
        if home.in_git:
            tracked = set(home.git.files_holding(needles, untracked=False))
            return tracked, set(home.git.files_holding(needles)) - tracked
        return set(files.markdown_below(home.root)), set()
