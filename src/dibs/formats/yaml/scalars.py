"""YAML values as they were typed, and what they mean in YAML 1.2."""

import math
import re
from typing import Any, TypeAlias

#: A value as typed: `010` and `no` are still text. Only null has been recognised.
Raw: TypeAlias = "str | list[Raw] | dict[str, Raw] | None"

NULLS = frozenset(("", "~", "null", "Null", "NULL"))
MAX_DEPTH = 64

_BOOLEANS = {
    spelling: word == "true"
    for word in ("true", "false")
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = (
    r"([-+]?[0-9]++)|(0o[0-7]++|0x[0-9a-fA-F]++)"
    r"|[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?"
)
# Python refuses to print far longer integers, and no other reader would keep their digits.
_MAX_NUMBER_LENGTH = 400


class Quoted(str):
    """Text that its quotes, or its style, keep from being a number or a boolean."""

    __slots__ = ()


def typed(raw: Raw) -> Any:
    """The JSON value that YAML 1.2 gives `raw`. What JSON lacks, such as `.nan`, stays text."""
    if type(raw) is str:
        return _number(raw) if raw[0] in "0123456789+-." else _BOOLEANS.get(raw, raw)
    if isinstance(raw, list):
        return [typed(item) for item in raw]
    if isinstance(raw, dict):
        return {key: typed(item) for key, item in raw.items()}
    return None if raw is None else str(raw)


def _number(text: str) -> int | float | str:
    match = len(text) <= _MAX_NUMBER_LENGTH and re.fullmatch(_NUMBER, text)
    if not match:
        return text
    if match[1] or match[2]:
        return int(text, 10 if match[1] else 0)
    return float(text) if math.isfinite(float(text)) else text
