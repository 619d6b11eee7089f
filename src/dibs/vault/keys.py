"""The keys that a note knows: the declared fields, as notes spell and hold them."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from dibs.core.later import Later
from dibs.formats.links import markdown_targets, wiki_names
from dibs.formats.yaml.scalars import Raw
from dibs.model.fields import FIELDS, Field, Key, native
from dibs.model.value_types import DAY, TEXT, line
from dibs.vault.ids import SUFFIX, composed, is_id

if TYPE_CHECKING:
    import json
    from urllib import parse
else:
    json = Later("json")
    parse = Later("urllib.parse")

DEFAULT_POSITION = 1000.0

#: One of several items in a line. A comma in a link is part of a note's name.
LIST_ITEM = r"(?>(?:\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|[^,\[]++|\[)+)"


def file_name(raw: Raw) -> str:
    """An id or an attachment's name, exactly as typed."""
    if not isinstance(raw, str) or not is_id(raw):
        raise ValueError(raw)
    return str(raw)


def only_item(raw: Raw) -> str:
    # Obsidian writes a property of the list type this way, even when one value is picked.
    return line(raw[0] if isinstance(raw, list) and len(raw) == 1 else raw)


def kind(raw: Raw) -> str | None:
    """A note may use this key for something else, so no value is a fault."""
    return raw.lower() or None if isinstance(raw, str) else None


def tag(raw: Raw) -> str:
    word = line(raw).lstrip("#").lower()
    if len(word.split()) != 1:
        raise ValueError(raw)
    return composed(word.strip())


class Reference(NamedTuple):
    """How a note names another."""

    #: An id, or a link's path without `.md`, its heading and its label.
    target: str
    form: Literal["id", "wiki", "markdown"] = "id"
    #: A link with its `#`, which may be part of a file's name.
    whole: str = ""

    @property
    def name(self) -> str:
        return self.target if self.form == "id" else self.target.rpartition("/")[2].strip()


def reference(raw: Raw) -> Reference:
    """An id or a link to a note. Without quotes, YAML reads `[[link]]` as lists."""
    raw = raw.get("uid") if isinstance(raw, dict) else raw  # as TaskNotes writes one
    linked = isinstance(raw, list)
    while isinstance(raw, list) and len(raw) == 1:
        raw = raw[0]
    text = line(raw)
    if text.startswith("[[") and text.endswith("]]"):
        linked, text = True, text[2:-2]
    if linked:
        whole, path = wiki_names(text)
        found = Reference(path.strip().removesuffix(SUFFIX), "wiki", whole * (whole != path))
    elif text.startswith("[") and (address := _address_in(text)):
        found = Reference(address.removesuffix(SUFFIX), "markdown")
    else:
        return Reference(text)
    file_name(found.name)
    return found


def _address_in(text: str) -> str | None:
    """The file in `[label](file)`. A link to a web page is free text."""
    address = next((span.of(text) for span in markdown_targets(text)), "")
    is_file = text.endswith(")") and not re.match(r"[A-Za-z][-+.\w]*+:|//", address)
    return parse.unquote(address) if is_file else None


def blocker(raw: Raw) -> str:
    return reference(raw).name


#: Where a note holds a field in a way of its own. For a list, this reads one item.
_READERS: dict[str, Callable[[Raw], Any]] = {
    "status": only_item,
    "kind": kind,
    "tags": tag,
    "blocked_by": blocker,
    "attachments": file_name,
}
TASK_FIELDS = tuple(
    field._replace(type=field.type._replace(read=_READERS.get(field.name, field.type.read)))
    for field in FIELDS
    if field.note
)
#: The lists whose items name other notes.
NAMING = ("blocked_by", "blocking")
_ID = TEXT._replace(read=file_name, expected="text without / or \\")
_TITLE = TEXT._replace(expected="text; put it in quotes")
#: What a note says besides a card's fields.
_OWN_FIELDS = (
    Field("id", "Id", _ID, note=native("id")),
    Field("title", "Title", _TITLE, note=native("title")),
    Field("postponed_until", "Postponed", DAY, note=native("postponed_until", "postponedUntil")),
    Field("completed_date", "Completed", DAY, note=Key("completedDate"), merge="latest"),
    Field(
        "blocking",
        "Blocking",
        TEXT._replace(read=blocker),
        note=Key("blocking"),
        many=True,
        merge="items",
    ),
)
#: Each field by every key that it may stand under.
BY_KEY = {
    key: field
    for field in (*_OWN_FIELDS, *TASK_FIELDS)
    if field.note
    for key in field.note.spellings
}
_SPELLINGS = {
    "project_id": ("project_id", "projectId"),
    **{field.name: field.note.spellings for field in BY_KEY.values() if field.note},
}
BY_NAME = {field.name: field for field in BY_KEY.values()}
#: The keys that stay out of a card's `extra`.
KNOWN_KEYS = frozenset(
    (
        "type",
        *_SPELLINGS["project_id"],
        *(k for k, f in BY_KEY.items() if f.note and f.note.is_native),
    )
)


def spellings(name: str) -> tuple[str, ...]:
    """The keys that a field may stand under, today's first."""
    return _SPELLINGS.get(name, (name,))


def expected(name: str) -> str:
    return BY_NAME[name].type.expected if name in BY_NAME else TEXT.expected


def items_of(key: str, raw: Raw) -> list[Raw]:
    """The items of a key that holds a list, in any of the ways that people write one."""
    if isinstance(raw, list):
        return raw
    if not isinstance(raw, str):
        return [] if raw is None else [raw]
    if key in NAMING:
        return [part.strip() for part in re.findall(LIST_ITEM, raw)]
    if key != "attachments":
        return [part.strip() for part in raw.split(",")]
    if raw.startswith("["):
        try:
            return [None if name is None else str(name) for name in json.loads(raw)]
        except (ValueError, RecursionError):
            pass
    return [raw]


def usable_item(name: str, item: Raw) -> str | None:
    try:
        return str((BY_NAME[name].type if name in BY_NAME else TEXT).read(item))
    except ValueError:
        return None


def identity(name: str, item: Raw) -> str:
    """What makes two items of a list the same one, however each is typed."""
    usable = usable_item(name, item)
    return (reference(item).target if usable and name in NAMING else usable) or str(item).lower()
