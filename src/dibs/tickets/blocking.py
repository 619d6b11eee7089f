"""One ticket's blockers: reading their files, and adding or removing one."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache

from dibs.core.errors import DibsError
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.model.fields import BLOCKED_BY
from dibs.tickets import edit
from dibs.tickets.field_lines import FieldLine
from dibs.tickets.folder import TicketFolder
from dibs.tickets.format import parse_head
from dibs.tickets.ids import WIDTH, TicketId, id_in_name
from dibs.tickets.reading import card, values_of
from dibs.tickets.values import blocker_id, blocker_parts, blockers


def finder(folder: TicketFolder, known: dict[str, list[str]]) -> Callable[[str], Card | None]:
    """Reads tickets by id. `known` has the files' names for the ids that are expected."""

    @cache
    def all_names() -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in folder.names():
            names.setdefault(name[:WIDTH].lower(), []).append(name)
        return names

    def read(ticket_id: str, name: str) -> Card:
        head = parse_head(folder.read(name)[1])
        return card(ticket_id, folder.shown(name), head.title, values_of(head), folder.scheme)

    @cache
    def find(name: str) -> Card | None:
        if name in known:
            names = known[name]
        else:
            names = all_names().get(name[2:], []) if name == blocker_id(name) else []
        try:
            cards = [read(name, each) for each in names if id_in_name(each)]
        except (DibsError, FileNotFoundError):
            return None
        return min(cards, key=lambda each: each.stage != CLOSED, default=None)

    return find


def with_blockers_changed(text: str, add: Sequence[str], remove: Collection[str]) -> str:
    """The other blockers stay as they were typed, with their notes and links."""
    for field in reversed(_lines(text)):
        if any(name in remove for name in blockers(field.value)):
            kept = _without(text[field.value_start : field.value_end], field, remove)
            if kept.strip():
                text = text[: field.value_start] + kept + text[field.value_end :]
            else:
                text = edit.remove_fields(text, [field])
    present = values_of(parse_head(text)).blocked_by
    for name in dict.fromkeys(name for name in add if name not in present):
        text = _with_added(text, name)
    return text


def _lines(text: str) -> list[FieldLine]:
    return [field for field in parse_head(text).fields if field.name == "blockedby"]


def _is_a_list(raw: str) -> bool:
    """Whether the value is items of their own lines, below its key."""
    return re.match(r"\s*\n\s+[-*] ", raw) is not None


def _without(raw: str, field: FieldLine, remove: Collection[str]) -> str:
    def unwanted(part: str) -> bool:
        part = " ".join(part.split())
        return (blocker_id(part) or part) in remove

    def rest_of(part: str) -> str:
        if not blocker_parts(part.strip())[1:]:
            return "" if unwanted(part) else part
        # Ids with only spaces or `and` between them.
        words = re.findall(r"(\s*(?:and\s+)?)(\S+)", part)
        kept = [(gap, word) for gap, word in words if not unwanted(word)]
        return "".join((gap if n else words[0][0]) + word for n, (gap, word) in enumerate(kept))

    def line_without(line: str) -> str:
        if unwanted(line) and not blocker_parts(line.strip())[1:]:
            return ""
        return ",".join(filter(None, map(rest_of, line.split(",")))).strip().removesuffix(",")

    if not _is_a_list(raw):
        return line_without(raw)
    items = re.findall(r"(\s*\n\s+[-* ]*)(.*)", raw)
    return "".join(bullet + kept for bullet, item in items if (kept := line_without(item)))


def _with_added(text: str, name: str) -> str:
    assert BLOCKED_BY.ticket
    last = next(reversed(_lines(text)), None)
    if last and not last.value:
        return edit.set_value(text, last, name)
    # Beside an id, each comma in free text would start another blocker.
    if not last or ("," in last.value and not any(map(_is_id, blockers(last.value)))):
        return edit.add_field(text, BLOCKED_BY.ticket.name, name)
    raw = text[last.value_start : last.value_end]
    gap = re.findall(r"\n\s+[-* ]*", raw)[-1] if _is_a_list(raw) else ", "
    return text[: last.value_end] + gap + name + text[last.value_end :]


def _is_id(name: str) -> bool:
    return isinstance(name, TicketId)
