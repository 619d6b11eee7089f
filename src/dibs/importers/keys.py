"""Keeping another tracker's values in a ticket, under keys that mean nothing else there."""

import re
from collections.abc import Mapping

from dibs.core.text import fold
from dibs.model.fields import DUPLICATE_OF, PARENT
from dibs.model.search import IMPORTED_FROM
from dibs.tickets.format import KEYS

_TAKEN = {*KEYS, "author", "body", "id", "tag", "tags", "title", "assignee"} | {
    fold(key) for key in (IMPORTED_FROM, PARENT.label, DUPLICATE_OF.label)
}


def with_other_keys(
    fields: Mapping[str, str], others: Mapping[str, str], tracker: str
) -> dict[str, str]:
    """Both, less the empty ones. A key that is taken gets the tracker's name in front."""
    result = dict(fields)
    taken = _TAKEN | set(map(fold, fields))
    for key, value in others.items():
        name = " ".join(re.sub(r"[*:_]", " ", key).split())[:80]
        if fold(name) in taken or not fold(name):
            name = f"{tracker} {name}".strip()
        if fold(name) in taken:
            name = f"{name} {len(taken)}"
        taken.add(fold(name))
        result[name[0].upper() + name[1:]] = value
    return {key: value for key, value in result.items() if value}


def storable(text: str | None) -> str:
    """JSON can hold what a text file can't, and one such character must not stop an import."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text or "")
