"""JSON values spelt as YAML that readers of versions 1.1 and 1.2 agree on."""

import math
import re
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import typed_text
from dibs.formats.yaml.scalars import MAX_DEPTH

_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "<<", "="}
# Wider than any reader's numbers, dates and times: a needless pair of quotes does no harm.
_NUMERIC = r"(?i)[-+.0-9][-+.:_0-9a-fotxz \t]*+|[-+]?\.(?:inf|nan)"
_UNPRINTABLE = "\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_NEEDS_QUOTES = rf"""^[-?:,\[\]{{}}#&*!|>'"%@`.\s]|[:\s]$|:\s|\s#|[{_UNPRINTABLE}]"""
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


class Bare(str):
    """A day or a time that gets no quotes, since the program that reads it writes none."""

    __slots__ = ()


def json_value(value: object, key: str, depth: int = 1) -> Any:
    """`value` as plain lists, dicts and scalars. Refuses what front matter can't hold."""
    if depth >= MAX_DEPTH:
        raise InvalidInputError(
            f"the value of {key} is nested beyond the limit of {MAX_DEPTH} levels", "flatten it"
        )
    if isinstance(value, str):
        typed_text(value, f"value of {key}")
        return str(value)
    if isinstance(value, list | tuple):
        return [json_value(item, key, depth + 1) for item in value]
    if isinstance(value, dict):
        return {json_value(str(k), key): json_value(v, key, depth + 1) for k, v in value.items()}
    if isinstance(value, int) and abs(value) < 10**300:
        return value
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise InvalidInputError(
        f"the value of {key} can't be stored", "give text, a finite number, a list or a mapping"
    )


def inline(value: Any, *, in_flow: bool = False, quote: str = "") -> str:
    """A value on one line. Text takes the quotes named by `quote`, where it can."""
    if isinstance(value, str):
        return _text(value, in_flow, quote)
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, in_flow=True) for item in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(flow_entry(key, item) for key, item in value.items()) + "}"
    if isinstance(value, float):
        # YAML 1.1 takes 1e-07 for text: it wants a point.
        digits, e, exponent = repr(value).partition("e")
        return (digits if "." in digits else digits + ".0") + e + exponent
    return "null" if value is None else str(value).lower()


def flow_entry(key: str, value: Any) -> str:
    return f"{inline(key, in_flow=True)}: {inline(value, in_flow=True)}"


def takes_lines(value: Any) -> bool:
    return isinstance(value, list | dict) and bool(value)


def block(value: list[Any] | dict[str, Any], indent: int = 0) -> str:
    """A list or a mapping as whole lines."""
    margin = " " * indent
    if isinstance(value, list):
        return "".join(
            f"{margin}- {block(item, indent + 2).lstrip(' ')}"
            if takes_lines(item)
            else f"{margin}- {inline(item)}\n"
            for item in value
        )
    return "".join(
        f"{margin}{inline(key)}:\n{block(item, indent + 2)}"
        if takes_lines(item)
        else f"{margin}{inline(key)}: {inline(item)}\n"
        for key, item in value.items()
    )


def _text(text: str, in_flow: bool, quote: str) -> str:
    if not quote and (isinstance(text, Bare) or _is_safe_bare(text, in_flow)):
        return text
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + re.sub(rf'["\\{_UNPRINTABLE}]', _escape, text) + '"'


def _is_safe_bare(text: str, in_flow: bool) -> bool:
    return not (
        not text
        or text.lower() in _KEYWORDS
        or re.fullmatch(_NUMERIC, text)
        or re.search(_NEEDS_QUOTES, text)
        or (in_flow and any(char in text for char in ",[]{}?:"))
    )


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04x}"
