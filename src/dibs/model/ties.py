"""A card's parent, owners and resolution, read from keys that also stay in its `extra`."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Final, NamedTuple

from dibs.core.text import fold, searchable, split_commas
from dibs.model.fields import ASSIGNEES, DUPLICATE_OF, PARENT, PLANNING_FIELDS, RESOLUTION, Field

COMPLETED: Final = "completed"
WONT_FIX: Final = "wont-fix"
DUPLICATE: Final = "duplicate"

#: As people and other trackers write them, folded.
_RESOLUTIONS = {
    "completed": COMPLETED,
    "wontfix": WONT_FIX,
    "wontdo": WONT_FIX,
    "notplanned": WONT_FIX,
    "duplicate": DUPLICATE,
}
_BY_KEY = {
    fold(spelling): field
    for field in PLANNING_FIELDS
    for key in (field.ticket, field.note)
    if key
    for spelling in key.spellings
}


class Ties(NamedTuple):
    """What a file says, whether its card is open or closed."""

    parent: str | None = None
    assignees: tuple[str, ...] = ()
    resolution: str | None = None
    duplicate_of: str | None = None

    @property
    def original(self) -> str | None:
        """What the card is a duplicate of, once it is closed."""
        return self.duplicate_of if self.resolution in (None, DUPLICATE) else None

    def given_up(self) -> "Ties":
        """Those of a card in a column such as Cancelled, unless its file gives a reason."""
        return self if self.resolution or self.duplicate_of else self._replace(resolution=WONT_FIX)


NO_TIES = Ties()


@lru_cache(maxsize=4096)
def planning_field(key: object) -> Field | None:
    """The field that a ticket or a note keeps under a key, however that is spelt."""
    return _BY_KEY.get(fold(str(key)))


def ties_in(extra: Mapping[str, Any], read_id: Callable[[str], str | None]) -> Ties:
    """`read_id` gives the id that a piece of text names, as that kind of file writes them."""
    parent = resolution = original = None
    assignees: tuple[str, ...] = ()
    for key, value in extra.items():
        if (field := planning_field(key)) and (text := _text(value)):
            if field is ASSIGNEES:
                assignees = tuple(dict.fromkeys((*assignees, *split_commas(text))))
            elif field is PARENT:
                parent = parent or read_id(text) or text
            elif field is RESOLUTION:
                resolution = resolution or resolution_named(text)
            elif field is DUPLICATE_OF:
                original = original or read_id(text) or text
    is_tied = parent or assignees or resolution or original
    return Ties(parent, assignees, resolution, original) if is_tied else NO_TIES


def resolution_named(text: str) -> str | None:
    return _RESOLUTIONS.get(fold(text).replace("'", "").replace("\u2019", ""))


def cleared(extra: Mapping[str, Any]) -> dict[str, None]:
    """The keys that reopening removes. A resolution in somebody's own words stays."""
    return {
        key: None
        for key, value in extra.items()
        if planning_field(key) is DUPLICATE_OF
        or (planning_field(key) is RESOLUTION and resolution_named(_text(value)))
    }


def person(name: str) -> str:
    """One text for all the spellings of a name: `Ada`, `ada` and `@ada`."""
    return searchable(name.strip()).lstrip("@")


def _text(value: object) -> str:
    """A note's value may be a number or a list. A mapping is some other program's."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    return "" if value is None or isinstance(value, dict | bool) else str(value).strip()
