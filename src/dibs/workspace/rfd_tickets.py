"""Where RFDs and tickets meet: what implements or cites an RFD."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from dibs.core.errors import FileError
from dibs.model.card import Card, FullCard
from dibs.model.columns import ACTIVE
from dibs.rfds import citations
from dibs.rfds.document import head as document
from dibs.rfds.layout import Entry, Layout
from dibs.rfds.values import FullRfd, Mention
from dibs.workspace.stores import Stores


def in_full(stores: Stores, reference: int | str) -> FullRfd:
    store = stores.rfds
    layout = store.layout()
    entry = store.find(layout, reference)
    cards = stores.tickets.scan().cards if stores.has_tickets else []
    may_cite = stores.tickets.scan([_telling_part(entry)], full=True).cards if cards else []
    implementing = cards_naming(cards, "implements", entry)
    started = any(card.stage == ACTIVE for card in implementing)
    rfd, text = store.get(entry.path, [entry.number] if started and entry.digits else [])
    own = {card.id for card in (*implementing, *cards_naming(cards, "promoted_to", entry))}
    citing = [
        Mention(card.id, card.title, card.path)
        for card in may_cite
        if isinstance(card, FullCard) and _cites(layout, entry, _text_of(card), card.path)
    ]
    return FullRfd(
        **vars(rfd),
        body=document.body_of(text, entry.digits, entry.slug),
        files=other_files(layout, entry, rfd.path),
        tickets=tuple(card for card in cards if card.id in own),
        cited_by=(*_citing_rfds(layout, entry), *citing),
    )


def cards_naming(cards: Sequence[Card], key: str, entry: Entry) -> list[Card]:
    if not entry.digits:
        return [c for c in cards if entry.id in re.split(r"[\s,]++", str(c.details.get(key)))]
    return [c for c in cards if entry.number in citations.numbers_in_field(c.details.get(key))]


def _text_of(card: FullCard) -> str:
    return "\n\n".join([card.title, card.body, *(comment.body for comment in card.comments)])


def _telling_part(entry: Entry) -> str:
    """What every text that cites a document holds."""
    return str(entry.number) if entry.digits else entry.stem.partition("-")[0]


def _cites(layout: Layout, entry: Entry, text: str, path: str) -> bool:
    if _telling_part(entry) not in text:
        return False
    is_named = entry.slug and not entry.is_draft and entry.stem in text
    return bool(is_named) or entry.id in layout.cited(text, path)


def _citing_rfds(layout: Layout, entry: Entry) -> Iterator[Mention]:
    others = ((other, path, text) for other, path, text in layout.texts() if other != entry)
    citing = (other for other, path, text in others if _cites(layout, entry, text, path))
    for other in dict.fromkeys(citing):
        with suppress(FileError):
            path, text = layout.read_main(other)
            title = document.title_of(text, other.digits, other.slug) or other.slug
            yield Mention(layout.label(other), title, path)


def other_files(layout: Layout, entry: Entry, main: str) -> dict[str, str]:
    texts = {}
    for name in layout.markdown_in(entry):
        if (path := f"{entry.path}/{name}") != main:
            try:
                texts[name] = layout.read(path)
            except FileError as error:  # it must not hide the RFD, nor go missing itself
                texts[name] = f"This file {error.cause}.\n"
    return texts


def developed(stores: Stores) -> set[int]:
    """The numbers of the RFDs that a ticket in progress implements."""
    cards = stores.tickets.scan().cards if stores.has_tickets else []
    started = [card for card in cards if card.stage == ACTIVE]
    implemented = (card.details.get("implements") for card in started)
    return {number for text in implemented for number in citations.numbers_in_field(text)}
