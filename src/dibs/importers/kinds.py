"""A ticket's kind, from the words that other trackers use for it."""

import re
from collections.abc import Iterable

from dibs.tickets.values import DEFAULT_KIND

_WORDS = {
    "bug": {"bug", "defect", "regression"},
    "feature": {"feature", "enhancement", "featurerequest"},
    "chore": {"chore"},
}
_PREFIX = r"^(?:type|kind|category|[a-z])[\s:/_-]+"


def kind_from(own_type: str | None, labels: Iterable[str]) -> str:
    """A type outranks labels. `bug`, `type: bug` and `C-bug` are alike; `not a bug` is not."""
    for names in ([own_type or ""], labels):
        words = {re.sub(r"[^a-z]+", "", re.sub(_PREFIX, "", name.lower())) for name in names}
        for kind, meaning in _WORDS.items():
            if words & meaning:
                return kind
    return DEFAULT_KIND
