"""A short cut for front matter of one-line values and flat lists, which is nearly all of it.

It is ten times as fast as the YAML parser, and gives up on whatever it isn't sure of.
"""

import re
from functools import lru_cache

from dibs.formats.yaml.scalars import NULLS, Quoted, Raw

_KEY = r"\w[\w-]{0,99}+(?: [\w-]{1,99}+){0,8}"
_FIRST = r"""(?:[^-?:,\[\]{}#&*!|>'"%@` \n]|-(?=[0-9]))"""
_BARE = _FIRST + r"[^ :\n]*+(?>(?:(?::(?=[^ \n])| ++(?=[^#\n]))[^ :\n]*+)*)"
_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_ENTRY = re.compile(
    rf"({_KEY}):(?: ++(?:({_BARE})|({_QUOTED})|(\[[^\]\n]*+\])))?(?: ++#.*+| *+)\n"
    r"((?: *+- .*+\n)*)"
    r"|(?:#.*+| *+)\n"
    r"|(.++)\n"
)
_ITEM = rf"({_BARE})|{_QUOTED}"
_FLOW_ITEM = rf"({_FIRST}[^\[{{}}:?#]*+)|{_QUOTED}"

#: A key, its value, and where that starts and ends.
Located = tuple[str, Raw, int, int]


def read_simple(lines: str) -> dict[str, Raw] | None:
    """The values in `lines`, exactly as the YAML parser gives them; None if it must be asked."""
    if not lines.replace("\n", "").isprintable():
        return None
    values: dict[str, Raw] = {}
    for key, bare, quoted, flow, items, other in _ENTRY.findall(lines):
        if other or key in values:
            return None
        if items or flow:
            found = None if bare or quoted or (items and flow) else _list(items or flow)
            if found is None:
                return None
            values[key] = list(found)
        elif quoted:
            values[key] = Quoted(quoted[1:-1])
        elif key:
            values[key] = None if bare in NULLS else bare
    return values


def locate_simple(lines: str) -> list[Located] | None:
    """`read_simple`, with the place of each value."""
    values = read_simple(lines)
    if values is None:
        return None
    found = []
    for entry in _ENTRY.finditer(lines):
        if key := entry[1]:
            spans = (entry.span(group) for group in (2, 3, 4, 5) if entry[group])
            after_colon = entry.end(1) + 1
            found.append((key, values[key], *next(spans, (after_colon, after_colon))))
    return found


@lru_cache(maxsize=1024)
def _list(source: str) -> tuple[Raw, ...] | None:
    if source[0] == "[":
        pattern, items = _FLOW_ITEM, source[1:-1].split(",") if source[1:-1].strip() else []
    else:
        dash = "\n" + source[: source.index("-") + 2]
        pattern, items = _ITEM, ("\n" + source[:-1]).split(dash)
        del items[0]
    found: list[Raw] = []
    for item in items:
        match = re.fullmatch(pattern, item.strip(" "))
        if not match or "\n" in item:
            return None
        found.append(
            (None if match[1] in NULLS else match[1]) if match[1] else Quoted(match[0][1:-1])
        )
    return tuple(found)
