"""The options that set a card's fields, made from the declared ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from dibs.cli.options import Decorator, combined, key_value_pairs
from dibs.cli.output import Output
from dibs.core.text import fold
from dibs.model.arguments import ARGUMENTS, typed_items
from dibs.model.card import Card
from dibs.model.fields import TAGS, field_named

Pairs = Sequence[tuple[str, str]]


def field_option(name: str) -> Decorator:
    field = ARGUMENTS[name]

    def items(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> list[str] | None:
        return typed_items(field, texts) if texts else None

    return click.option(
        f"--{name.replace('_', '-')}",
        str(field.argument),
        multiple=field.many,
        callback=items if field.many else None,
        metavar=field.type.name.upper().replace(" ", "_"),
        help=field.help,
    )


field_options = combined(
    *map(field_option, ARGUMENTS),
    click.option(
        "--set",
        "pairs",
        multiple=True,
        callback=lambda _, __, texts: key_value_pairs(texts),
        metavar="KEY=VALUE",
        help="Set any other field.",
    ),
)


def library_arguments(options: Mapping[str, Any], pairs: Pairs) -> dict[str, Any]:
    """The options that were given, and `--set`. A field that holds many gets all its values."""
    arguments = {name: value for name, value in options.items() if value is not None}
    fields: dict[str, Any] = dict(pairs)
    for group in _by_field(pairs).values():
        keys, texts = zip(*group, strict=True)
        field = field_named(keys[0])
        if not field or not field.many:
            continue
        # `--tag` adds to what `--set` gives. The other options would replace it.
        more = [] if field is TAGS else arguments.pop(field.argument or "", [])
        if texts[1:] or more:
            fields = {key: value for key, value in fields.items() if key not in keys}
            fields[keys[0]] = typed_items(field, texts) + more
    return arguments | {"fields": fields}


def warn_of_dropped(out: Output, card: Card, options: Mapping[str, Any], pairs: Pairs) -> None:
    """Name each field that holds one value, and was given two."""
    named = [(name, value) for name, value in options.items() if isinstance(value, str)]
    for name, group in _by_field([*pairs, *named]).items():
        keys, texts = zip(*group, strict=True)
        field = field_named(name)
        # To a note, `owner` and `Owner` are two keys.
        kept_apart = len(card.extra.keys() & keys) == len(keys)
        if len(set(texts)) > 1 and not (field and field.many) and not kept_apart:
            out.warn(
                f"{keys[0]} is given {len(texts)} values, and only one is kept",
                "give it once" if field else "to keep them all, give them between commas",
            )


def _by_field(pairs: Pairs) -> dict[str, list[tuple[str, str]]]:
    groups: dict[str, list[tuple[str, str]]] = {}
    for key, value in pairs:
        field = field_named(key)
        groups.setdefault(field.name if field else fold(key), []).append((key, value))
    return groups
