"""A tool's arguments: their JSON Schema, and the reading of what an agent sent."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from dibs.core.errors import InvalidInputError, did_you_mean


class Argument(NamedTuple):
    schema: Mapping[str, Any]
    expected: str
    #: Gives the value as the library takes it, or raises ValueError.
    read: Callable[[Any], Any]


def text(description: str) -> Argument:
    return Argument({"type": "string", "description": description}, "a string", _text)


def texts(description: str) -> Argument:
    schema = {"type": "array", "items": {"type": "string"}, "description": description}
    return Argument(schema, "an array of strings", _texts)


def numbers(description: str) -> Argument:
    schema = {"type": "array", "items": {"type": "integer"}, "description": description}
    return Argument(schema, "an array of whole numbers", lambda value: [*map(int, _texts(value))])


def objects(description: str) -> Argument:
    schema = {"type": "array", "items": {"type": "object"}, "description": description}
    return Argument(schema, "an array of objects", _objects)


def flag(description: str) -> Argument:
    return Argument({"type": "boolean", "description": description}, "true or false", _flag)


def pairs(description: str) -> Argument:
    return Argument({"type": "object", "description": description}, "an object", _pairs)


def number(description: str, least: int, most: int | None = None) -> Argument:
    def read(value: Any) -> int:
        whole = int(_text(value).removeprefix("#"))
        if whole < least or (most is not None and whole > most):
            raise ValueError
        return whole

    bounds = {"minimum": least} if most is None else {"minimum": least, "maximum": most}
    expected = f"a whole number from {least} {'up' if most is None else f'to {most}'}"
    return Argument({"type": "integer", **bounds, "description": description}, expected, read)


def read_arguments(
    tool: str, given: Mapping[str, Any], known: Mapping[str, Argument], required: tuple[str, ...]
) -> dict[str, Any]:
    """The given values, checked. Models often send null for what they mean to leave out."""
    values = {}
    for name, value in given.items():
        if name not in known:
            nearest = did_you_mean(name, known)
            hint = f"did you mean {nearest}?" if nearest else f"use some of: {', '.join(known)}"
            raise InvalidInputError(f"{tool} has no argument {name!r}", hint)
        try:
            if value is not None:
                values[name] = known[name].read(value)
        except ValueError:
            raise InvalidInputError(
                f"{name} can't be {value!r:.80}", f"make it {known[name].expected}"
            ) from None
    if missing := " and ".join(name for name in required if name not in values):
        raise InvalidInputError(f"{tool} needs {missing}", f"call it again with {missing}")
    return values


def _text(value: Any) -> str:
    # An RFD's number, and some ids, arrive as JSON numbers; to JSON Schema, 5.0 is an integer.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if type(value) not in (str, int):
        raise ValueError
    return str(value)


def _texts(value: Any) -> list[str]:
    value = _unquoted(value, list)
    return [_text(item) for item in (value if isinstance(value, list) else [value])]


def _flag(value: Any) -> bool:
    value = _unquoted(value, bool)
    if not isinstance(value, bool):
        raise ValueError
    return value


def _pairs(value: Any) -> dict[str, Any]:
    value = _unquoted(value, dict)
    if not isinstance(value, dict):
        raise ValueError
    return value


def _objects(value: Any) -> list[dict[str, Any]]:
    value = _unquoted(value, list)
    if not isinstance(value, list):
        raise ValueError
    return list(map(_pairs, value))


def _unquoted(value: Any, kind: type) -> Any:
    """Some clients send an array, an object or a boolean as a string of JSON."""
    with suppress(ValueError, RecursionError):
        # `[[1234]]` is JSON too, but it is meant as a link to a note.
        if isinstance(value, str) and not value.startswith("[["):
            parsed = json.loads(value)
            return parsed if isinstance(parsed, kind) else value
    return value
