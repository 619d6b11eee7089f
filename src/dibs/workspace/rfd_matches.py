"""Whether RFDs match a search for cards too. Where there are none, nothing of theirs is loaded."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dibs.core.errors import DibsError
from dibs.core.later import Later
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.rfds import search
else:
    search = Later("dibs.rfds.search")


def matching_noun(stores: Stores, words: Sequence[str]) -> str | None:
    """What the documents are called, if one of them has all the words."""
    with suppress(DibsError):  # `dibs rfd search` and `dibs check` say what is wrong
        if words and stores.vault_is_here and stores.places.may_have_any():
            layout = search.Layout(stores.home, stores.config, stores.places)
            return layout.noun if any(search.matching(layout, words, [])) else None
    return None
