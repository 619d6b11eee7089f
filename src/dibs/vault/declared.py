"""The id that a note declares, found fast: any file may hold the one that is asked for."""

import re

from dibs.core.errors import FileError
from dibs.core.text import clean
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import NULLS
from dibs.vault.ids import is_id

_START = (b"---", b"\xef\xbb\xbf---")
# Ordinary lines up to the end of the front matter, or up to an id that is plainly written.
_PLAIN = re.compile(
    rb"---\r?\n(?=\w|---)(?>(?:(?!id\b|---)[-\w #][^\r\n]*+\r?\n)*)"
    rb"""(?:---\r?\n|id: (["']?)(\w[^\r\n"'#\\/]*+)\1\r?\n(?=\w|---))"""
)
_ANYHOW = r"""(?m)^id: ++(?:"([^"\\\n]++)"|'([^'\n]++)'|(\w[^\n#]*+))"""


def likely_id(data: bytes) -> str | None:
    """The id that the note declares. It may be wrong only about a note that declares none."""
    match = _PLAIN.match(data)
    if match and match[2] is None:
        return None
    if match and data.find(b"\nid:", match.end() - 1) < 0:
        value = match[2].decode(errors="replace")
        if value.isprintable():  # YAML has line breaks of its own, beyond ASCII
            return value if match[1] else value.rstrip(" ")
    return declared_id(clean(data.decode(errors="replace"))) if data.startswith(_START) else None


def declared_id(text: str) -> str | None:
    """The id in clean text. A broken note keeps the id that it seems to have."""
    end = front_matter(text).rest
    try:
        value = frontmatter.read(text[:end])[0].get("id")
    except FileError:
        match = re.search(_ANYHOW, text[:end])
        value = match and (match[1] or match[2] or match[3].rstrip())
        value = None if value in NULLS else value
    return str(value) if isinstance(value, str) and is_id(value) else None
