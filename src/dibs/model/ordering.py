"""Cards sorted, and put in lanes, by their values of any key."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from dibs.core.text import fold, searchable, split_commas
from dibs.model.card import Card
from dibs.model.columns import STAGES, Column, find_column
from dibs.model.fields import field_named

#: Keys whose values name columns.
COLUMN_KEYS = ("status", "column")
_NEVER_LISTS = ("id", "title", "path", "project")


def items_under(card: Card, key: str) -> Sequence[str]:
    """A card's values of a key one by one: `ada, bo` is two."""
    texts = card.values(key)
    if fold(key) in _NEVER_LISTS:
        return texts
    return [item for text in texts for item in split_commas(text)]


def means_stage(key: str, cards: Sequence[Card]) -> bool:
    """`stage` is that of a card's column, unless the cards have a key of that name themselves."""
    return fold(key) == "stage" and not any(card.values(key) for card in cards)


def _reader(key: str, cards: Sequence[Card]) -> Callable[[Card], Sequence[str]]:
    if means_stage(key, cards):
        return lambda card: (card.stage,)
    return lambda card: items_under(card, key)


def comparable(key: str) -> Callable[[str], str]:
    """Gives one text for all the spellings of a value: `Bob` and `bob`, `#ui` and `UI`."""
    if fold(key) in COLUMN_KEYS:
        return fold
    field = field_named(key)
    return tag_name if field and field.name == "tags" else searchable


def tag_name(tag: str) -> str:
    return searchable(tag.strip()).lstrip("#") or tag


def sorted_cards(cards: list[Card], keys: Sequence[str], columns: Sequence[Column]) -> list[Card]:
    """`-KEY` reverses. Cards without a key come last either way, and ties keep their order."""
    for signed in reversed(keys):
        key, reverse = signed.removeprefix("-"), signed.startswith("-")
        rank, read = _rank(key, columns), _reader(key, cards)
        ranked = [(min(map(rank, read(c)), default=None), c) for c in cards]
        having = [(at, card) for at, card in ranked if at is not None]
        having.sort(key=lambda pair: pair[0], reverse=reverse)
        cards = [card for _, card in having] + [card for at, card in ranked if at is None]
    return cards


def lanes(cards: Sequence[Card], key: str, columns: Sequence[Column]) -> dict[str, list[Card]]:
    """Cards by each of their values, under its commonest spelling. "", for none, is last."""
    same, rank, read = comparable(key), _rank(key, columns), _reader(key, cards)
    members: dict[str, list[Card]] = {}
    spellings: dict[str, Counter[str]] = {}
    without = []
    for card in cards:
        items = {same(item): item for item in read(card)}
        for value, item in items.items():
            members.setdefault(value, []).append(card)
            spellings.setdefault(value, Counter())[item] += 1
        if not items:
            without.append(card)
    names = {value: max(seen, key=lambda s: (seen[s], s)) for value, seen in spellings.items()}
    named = {names[value]: members[value] for value in sorted(names, key=lambda v: rank(names[v]))}
    return named | ({"": without} if without else {})


def _rank(key: str, columns: Sequence[Column]) -> Callable[[str], tuple[Any, ...]]:
    field, same = field_named(key), comparable(key)
    if fold(key) == "id":
        return lambda text: (text,)
    if fold(key) in COLUMN_KEYS:
        places = {column.name: at for at, column in reversed(list(enumerate(columns)))}

        def by_column(text: str) -> tuple[Any, ...]:
            column = find_column(columns, text)
            return (places[column.name], "") if column else (len(columns), fold(text))

        return by_column
    choices = field.type.choices if field else STAGES if fold(key) == "stage" else ()
    places = {word: at for at, word in enumerate(choices)}
    return lambda text: (places.get(same(text), len(places)), *_natural(same(text)))


def _natural(text: str) -> tuple[Any, ...]:
    """Numbers first, by size. In other text, digits count as numbers too: `v9`, then `v10`."""
    if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text):
        return 0, float(text)
    return 1, re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text)
