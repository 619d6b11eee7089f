"""What an imported ticket waits for, belongs to and cites, as the ids of other tickets.

Until a link's other end has a ticket, its old id stands in. So a blocked ticket is blocked from
the start, and a run that is cut short leaves all that the next one needs to finish the links.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dibs.core.text import fold, split_commas
from dibs.model.fields import BLOCKED_BY, DUPLICATE_OF, PARENT
from dibs.tickets import edit
from dibs.tickets.field_lines import FieldLine
from dibs.tickets.format import parse, parse_head
from dibs.tickets.values import blocker_id

#: From an old id to the ids of its tickets. What has no ticket yet stays as it was given.
Resolve = Callable[[str], list[str]]

#: For blockers that are finished and have no ticket, and so must not block.
CLOSED_BLOCKERS = "Closed blockers"

_CITATIONS = "## Related"
#: Only a ticket's id may stand under these keys: jp refuses any other `Parent`.
_SINGLE = (PARENT.label, DUPLICATE_OF.label)


class Links(NamedTuple):
    """All by old ids."""

    blockers: Sequence[str] = ()
    parent: str = ""
    #: What it is a duplicate of.
    original: str = ""
    #: The others, each as (how it is related, to what).
    cited: Sequence[tuple[str, str]] = ()
    closed_blockers: Sequence[str] = ()

    def ends(self) -> list[str]:
        cited = (old for _, old in self.cited)
        ends = (*self.blockers, self.parent, self.original, *cited, *self.closed_blockers)
        return list(filter(None, ends))


class Linker(NamedTuple):
    #: The tracker's name, which starts the keys of links that have no ticket: `Backlog parent`.
    tracker: str
    resolve: Resolve

    def fields(self, links: Links) -> dict[str, str]:
        blockers = self._all(links.blockers)
        closed = self._all(links.closed_blockers)
        fields = {
            BLOCKED_BY.label: ", ".join([*blockers, *filter(blocker_id, closed)]),
            CLOSED_BLOCKERS: ", ".join(old for old in closed if not blocker_id(old)),
        }
        for key, old in zip(_SINGLE, (links.parent, links.original), strict=True):
            new = self._only(old)
            fields[key if new else self.stand_in(key)] = new or old
        return {key: value for key, value in fields.items() if value}

    def citations(self, links: Links) -> str:
        """The last section of the description, if there is anything to cite."""
        lines = [f"- {how}: {self._only(old) or old}" for how, old in links.cited]
        return "\n".join([_CITATIONS, "", *lines]) if lines else ""

    def stand_in(self, key: str) -> str:
        return f"{self.tracker} {key.lower()}"

    def mended(self, ticket_id: str, text: str, old_parent: str = "") -> str:
        """A ticket's text with new ids for the old ones that have tickets by now."""
        if old_parent and _items(text, PARENT.label) == [old_parent]:
            # Earlier versions of dibs wrote the old id under the key itself.
            text = edit.set_field(text, PARENT.label, None)
            text = edit.set_field(text, self.stand_in(PARENT.label), old_parent)
        closed = self._all(_items(text, CLOSED_BLOCKERS))
        if arrived := list(filter(blocker_id, closed)):
            text = _with_items(text, CLOSED_BLOCKERS, [old for old in closed if old not in arrived])
        blockers = self._all([*_items(text, BLOCKED_BY.label), *arrived])
        text = _with_items(text, BLOCKED_BY.label, [b for b in blockers if b != ticket_id])
        for key in _SINGLE:
            text = self._with_single(ticket_id, text, key)
        return self._with_citations(text) if _CITATIONS in text else text

    def _with_citations(self, text: str) -> str:
        end = parse(text).body_end
        above, heading, section = text[:end].rpartition(f"\n{_CITATIONS}\n")
        if not heading:
            return text
        section = re.sub(r"(?m)^(- [^:\n]++: )(\S++)$", self._citation, section)
        return above + heading + section + text[end:]

    def _citation(self, line: re.Match[str]) -> str:
        return line[1] + (self._only(line[2]) or line[2])

    def _with_single(self, ticket_id: str, text: str, key: str) -> str:
        stand_in = self.stand_in(key)
        new = self._only(", ".join(_items(text, stand_in)))
        if new and new != ticket_id and not _items(text, key):
            return edit.set_field(edit.set_field(text, stand_in, None), key, new)
        return text

    def _all(self, olds: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(new for old in olds for new in self.resolve(old)))

    def _only(self, old: str) -> str | None:
        """The id of an old id's ticket, if it has just one."""
        found = self.resolve(old) if old else []
        return found[0] if len(found) == 1 and found[0] != old else None


@lru_cache(maxsize=1)
def _fields(text: str) -> list[FieldLine]:
    return parse_head(text).fields


def _items(text: str, key: str) -> list[str]:
    name = fold(key)
    return [
        item for line in _fields(text) if line.name == name for item in split_commas(line.value)
    ]


def _with_items(text: str, key: str, items: list[str]) -> str:
    if items == list(dict.fromkeys(_items(text, key))):
        return text
    return edit.set_field(text, key, ", ".join(items) or None)
