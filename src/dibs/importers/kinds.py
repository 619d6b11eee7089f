"""A ticket's kind, from the words that other trackers use for it."""

import re
from collections.abc import Iterable, Sequence

from dibs.tickets.board import TicketBoard
from dibs.tickets.vocabulary import usable_vocabulary

_WORDS = {
    "bug": {"bug", "defect", "regression"},
    "feature": {"feature", "enhancement", "featurerequest"},
    "chore": {"chore"},
}
_PREFIX = r"^(?:type|kind|category|[a-z])[\s:/_=-]+"


def kinds_of(board: TicketBoard) -> list[str]:
    """The board's kinds, and those that its folder has as labels, such as `type=task`."""
    return [*board.kinds, *usable_vocabulary(board.folder).offered("type")]


def kind_from(own_type: str | None, labels: Iterable[str], kinds: Sequence[str] = ()) -> str:
    """A type outranks labels. `bug`, `type: bug` and `C-bug` are alike; `not a bug` is not.

    Empty if they name none, which leaves it to the folder.
    """
    if own_type and own_type.lower() in kinds:
        return own_type.lower()
    meanings = _WORDS | {kind: {_letters(kind)} - {""} for kind in kinds if kind not in _WORDS}
    for names in ([own_type or ""], labels):
        words = {_letters(re.sub(_PREFIX, "", name.lower())) for name in names}
        for kind, meaning in meanings.items():
            if words & meaning:
                return kind
    return ""


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]+", "", name)
