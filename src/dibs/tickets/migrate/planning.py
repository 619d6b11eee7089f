"""Planning the move from counter-numbered tickets (`0042-slug.md`, `T0042`) to ids."""

import re
from collections.abc import Iterator
from datetime import datetime

from dibs.core import clock
from dibs.core.errors import DuplicateIdError, FileError, GitError
from dibs.core.text import clean, decode, restyle
from dibs.git.base import Base
from dibs.git.command import pathspec
from dibs.git.log import log_changes, working_changes
from dibs.model.plan import Plan
from dibs.tickets import edit
from dibs.tickets.allocation import BackdatedIds
from dibs.tickets.epoch import read_epoch
from dibs.tickets.field_lines import first_value
from dibs.tickets.folder import TicketFolder
from dibs.tickets.format import parse, parse_head
from dibs.tickets.ids import WIDTH, TicketId, counter_in_name, id_in_name
from dibs.tickets.migrate.first_added import first_added
from dibs.tickets.migrate.mentions import Mentions, OldTicket


def plan_migration(plan: Plan, folder: TicketFolder, base: Base | None) -> list[TicketId]:
    """Fill `plan`, and return the ids that it gives out."""
    names = sorted(folder.names())
    olds = [
        _read_old(folder, name, *found)
        for name in names
        if (found := counter_in_name(name)) and folder.has_fields(name)
    ]
    plan.report = {"renamed": [], "undecided": []}
    if ".counter" in names:
        plan.remove(folder.shown(".counter"))
    new_ids = _choose_ids(folder, olds, names, base) if olds else {}
    for old, new_id in new_ids.items():
        path, new_path = folder.shown(old.name), folder.shown(f"{new_id.bare}-{old.slug}.md")
        if plan.read(new_path) is not None:
            raise DuplicateIdError(
                f"{path} is also here as {new_path}, which a merge brought from the base",
                "migrate first, and then merge: git merge --abort && dibs migrate",
            )
        raw = plan.read(path) or ""
        plan.write(path, restyle(raw, _without_own_number(clean(raw), old.number)))
        plan.move(path, new_path)
        plan.report["renamed"].append({"old": f"T{old.number:04}", "new": new_id, "path": new_path})
    earlier, own_files = _migrated_before(folder, names, base)
    if new_ids or earlier:
        Mentions(folder, new_ids, earlier).rewrite_all(plan, own_files)
    return list(new_ids.values())


def _read_old(folder: TicketFolder, name: str, number: int, slug: str) -> OldTicket:
    head = parse_head(folder.read(name)[1], folder.shown(name))
    return OldTicket(name, number, slug, first_value(head.fields, "date"))


def _choose_ids(
    folder: TicketFolder, olds: list[OldTicket], names: list[str], base: Base | None
) -> dict[OldTicket, TicketId]:
    home = folder.home
    if home.in_git and home.git.is_shallow():
        raise GitError(
            "this clone is shallow, and ids come from the dates of old commits",
            "fetch the rest of the history first: git fetch --unshallow",
        )
    tree = home.git.tree(base.commit, folder.name) if base else {}
    on_base = {name: blob for path, blob in tree.items() if (name := folder.name_of(path))}
    new_ids = dict(_migrated_on_base(folder, olds, on_base))
    taken = (found.bare for name in (*names, *on_base) if (found := id_in_name(name)))
    free = BackdatedIds(taken, read_epoch(folder))
    added = first_added(home, [folder.shown(old.name) for old in olds])
    now = clock.now()

    def moment(old: OldTicket) -> datetime:
        return added.get(folder.shown(old.name), now)

    for old in sorted(olds, key=lambda old: (moment(old), old.number)):
        if old not in new_ids:
            new_ids[old] = free.take(moment(old))
    return {old: new_ids[old] for old in olds}


def _migrated_on_base(
    folder: TicketFolder, olds: list[OldTicket], on_base: dict[str, str]
) -> Iterator[tuple[OldTicket, TicketId]]:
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


def _migrated_before(
    folder: TicketFolder, names: list[str], base: Base | None
) -> tuple[dict[OldTicket, TicketId], set[str]]:
    """Tickets whose migration this branch has merged in, and the files that it has changed."""
    if not base or not base.merge_bases:
        return {}, set()
    git, paths = folder.home.git, [pathspec(folder.name)]
    own_files = {change.path for change in working_changes(git, base.merge_bases[0], ["."])}
    earlier: dict[OldTicket, TicketId] = {}
    for commit in (
        log_changes(git, base.merge_bases, paths, "--diff-filter=AD") if own_files else ()
    ):
        changed = [folder.name_of(change.path) or "" for change in commit.changes]
        arrived = {name[WIDTH + 1 : -3]: new for name in changed if (new := id_in_name(name))}
        for name in set(changed) - set(names):
            if (old := counter_in_name(name)) and old[1] in arrived:
                earlier.setdefault(OldTicket(name, *old, None), arrived[old[1]])
    return earlier, own_files


def _without_own_number(text: str, number: int) -> str:
    """A ticket with the id dropped from its heading, and from replies within its own thread."""
    ticket = parse(text)
    for block in reversed(ticket.blocks):
        for field in block.fields:
            reply = re.fullmatch(r"T(\d+)\\?(#\d+)", field.value)
            if field.name == "re" and reply and int(reply[1]) == number:
                text = edit.set_value(text, field, reply[2])
                break
    heading = re.fullmatch(r"T\d{4,6}\s*+[-:.\u2013\u2014]\s*+(.+)", ticket.head.title)
    return edit.set_title(text, heading[1]) if heading else text
