"""Which cards a list should hold."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dibs.core.text import fold, searchable
from dibs.model.board import Column, find_column, require_column
from dibs.model.card import CLOSED_COLUMNS, Card


class Query(NamedTuple):
    """A card must have one of the statuses, one of the kinds, all the tags and all of `where`."""

    statuses: Sequence[str] = ()
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    where: Mapping[str, str] = {}
    only_open: bool = False

    def select(self, cards: list[Card], columns: Sequence[Column]) -> list[Card]:
        if self.statuses:
            wanted = {fold(column) for column in self._columns(cards, columns)}
            cards = [card for card in cards if fold(card.column) in wanted]
        if self.only_open:
            closed = {column.name for column in columns if fold(column.name) in CLOSED_COLUMNS}
            closed.update(CLOSED_COLUMNS)
            cards = [card for card in cards if card.column not in closed]
        if self.kinds:
            kinds = set(map(searchable, self.kinds))
            cards = [card for card in cards if card.kind in kinds]
        if self.tags:
            tags = set(map(_tag, self.tags))
            cards = [card for card in cards if tags.issubset(map(_tag, card.tags))]
        for key, value in self.where.items():
            cards = [card for card in cards if _has_value(card, key, value)]
        return cards

    def _columns(self, cards: list[Card], columns: Sequence[Column]) -> Iterable[str]:
        for status in self.statuses:
            undeclared = not find_column(columns, status)
            if undeclared and any(fold(card.column) == fold(status) for card in cards):
                yield status
            else:
                yield require_column(columns, status).name


def _tag(text: str) -> str:
    return searchable(text).removeprefix("#")


def _has_value(card: Card, key: str, value: str) -> bool:
    """`KEY=` asks for cards without the key; `bo` is found in `ada, bo`."""
    held = card.values(key)
    if not value.strip():
        return not held
    compared = fold if fold(key) in ("status", "column") else searchable
    parts = {compared(part.strip()) for text in held for part in (text, *text.split(","))}
    return compared(value.strip()) in parts
