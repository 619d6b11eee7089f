"""The fields that have an option of their own on the command line, and an argument over MCP."""

from collections.abc import Sequence
from typing import Any

from dibs.core.text import split_commas
from dibs.model.fields import BLOCKED_BY, FIELDS, PLANNING_FIELDS, Field
from dibs.model.query import Texts, several

#: By the option's name. One that is repeated names a single value: `--tag` gives `tags`.
ARGUMENTS = {
    field.aliases[0] if field.many and field.aliases else field.argument: field
    for field in (*FIELDS, *PLANNING_FIELDS)
    if field.argument
}
_BY_ARGUMENT = {field.argument: field for field in FIELDS}


def typed_items(field: Field, texts: Sequence[str]) -> list[str]:
    """The values of a field that has many. Commas part them, except in a blocker's free text."""
    return list(texts) if field is BLOCKED_BY else split_commas(",".join(texts))


def named_fields(**arguments: Texts | None) -> dict[str, Any]:
    """The fields that have arguments of their own, checked. An empty one removes its field."""
    named = {}
    for argument, given in arguments.items():
        if given is not None:
            field = _BY_ARGUMENT[argument]
            texts = list(filter(None, several(given if field.many else str(given))))
            for text in texts:
                field.require(text)
            named[field.name] = (texts if field.many else "".join(texts)) or None
    return named
