"""What a search looks in: a card's title, tags, text and comments, and its ids.

Words are compared as `searchable` gives them.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dibs.core.text import searchable
from dibs.formats.markdown import unescaped
from dibs.model.card import FullCard

#: The key under which an imported ticket keeps the id that it had before.
IMPORTED_FROM = "Imported from"

_SHORTEST_PART_OF_ID = 4


def search_text(card: FullCard) -> str:
    comments = (comment.body for comment in card.comments)
    return searchable("\n".join([title_forms(card.title), *card.tags, card.body, *comments]))


def title_forms(title: str) -> str:
    """A title is found both as it is written and as it is shown."""
    return f"{title}\n{unescaped(title)}" if "\\" in title else title


def card_holds(card: FullCard, words: Sequence[str]) -> bool:
    return parts_hold(words_not_in(card.id, (), words, card.extra), search_text(card))


def words_not_in(
    card_id: str, tags: Iterable[str], words: Sequence[str], extra: Mapping[str, Any] = {}
) -> list[str]:
    """The words that are left to be found in a card's title, text or comments."""
    if IMPORTED_FROM in extra:
        words = words_not_in(str(extra[IMPORTED_FROM]), (), words)
    card_id, tagged = searchable(card_id), searchable("\n".join(tags))
    return [w for w in words if w not in tagged and not (w in card_id and _names(w, card_id))]


def parts_hold(words: Sequence[str], *parts: str) -> bool:
    text = searchable("\n".join(parts))
    return all(word in text for word in words)


def _names(word: str, card_id: str) -> bool:
    """Ids are random letters and digits, in which any short word turns up now and then."""
    is_telling = len(word) >= _SHORTEST_PART_OF_ID and any(char in "0123456789" for char in word)
    return is_telling or word == card_id
