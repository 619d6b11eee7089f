"""The fields that have an option of their own on the command line, and an argument over MCP."""

from collections.abc import Sequence

from dibs.core.text import split_commas
from dibs.model.fields import BLOCKED_BY, FIELDS, PLANNING_FIELDS, Field

#: By the option's name. One that is repeated names a single value: `--tag` gives `tags`.
ARGUMENTS = {
    field.aliases[0] if field.many and field.aliases else field.argument: field
    for field in (*FIELDS, *PLANNING_FIELDS)
    if field.argument
}


def typed_items(field: Field, texts: Sequence[str]) -> list[str]:
    """The values of a field that has many. Commas part them, except in a blocker's free text."""
    return list(texts) if field is BLOCKED_BY else split_commas(",".join(texts))
