"""Where RFDs and tickets meet: what implements or cites an RFD, and tickets for its phases."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dibs.core.errors import FileError, NotFoundError
from dibs.core.later import Later
from dibs.core.text import fold
from dibs.model.board import Patch
from dibs.model.card import Card, FullCard
from dibs.model.columns import ACTIVE
from dibs.rfds import citations
from dibs.rfds.document import head as document
from dibs.rfds.layout import DETAILS, Entry, Layout
from dibs.rfds.values import FullRfd, Mention, Rfd
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.rfds.document import phases as plans
    from dibs.rfds.document import relinking
else:
    plans = Later("dibs.rfds.document.phases")
    relinking = Later("dibs.rfds.document.relinking")


@dataclass(frozen=True)
class PhaseTicket:
    """A phase of an Implementation Plan, and its ticket's `id`: in a dry run, it may have none."""

    phase: str
    title: str
    id: str | None
    created: bool

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Promotion:
    """An RFD, and the closed ticket that it comes from."""

    rfd: Rfd
    ticket: FullCard

    def to_json(self) -> dict[str, Any]:
        return {**self.rfd.to_json(), "ticket": self.ticket.to_json()}


def in_full(stores: Stores, reference: int | str) -> FullRfd:
    store = stores.rfds
    layout = store.layout()
    entry = store.find(layout, reference)
    cards = stores.tickets.scan().cards if stores.has_tickets else []
    may_cite = stores.tickets.scan([_telling_part(entry)], full=True).cards if cards else []
    implementing = _naming(cards, "implements", entry)
    started = any(card.stage == ACTIVE for card in implementing)
    rfd, text = store.get(entry.path, [entry.number] if started and entry.digits else [])
    own = {card.id for card in (*implementing, *_naming(cards, "promoted_to", entry))}
    citing = [
        Mention(card.id, card.title, card.path)
        for card in may_cite
        if isinstance(card, FullCard) and _cites(layout, entry, _text_of(card), card.path)
    ]
    return FullRfd(
        **vars(rfd),
        body=document.body_of(text, entry.digits, entry.slug),
        files=_other_files(layout, entry, rfd.path),
        tickets=tuple(card for card in cards if card.id in own),
        cited_by=(*_citing_rfds(layout, entry), *citing),
    )


def file_phases(stores: Stores, reference: int | str, *, dry_run: bool) -> tuple[PhaseTicket, ...]:
    layout = stores.rfds.layout()
    entry = stores.rfds.find(layout, reference)
    rfd, text = stores.rfds.get(entry.path)
    phases = plans.find_phases(text) or plans.find_phases(
        _other_files(layout, entry, rfd.path).get(DETAILS, "")
    )
    if not phases:
        raise NotFoundError(
            f"{rfd.label} has no Implementation Plan with phases",
            "write `## Implementation Plan`, and below it a `### Phase 1: Title` for each phase",
        )
    board, results = stores.tickets, []
    with board.home.lock():
        filed = _filed_tickets(phases, _naming(board.scan().cards, "implements", entry))
        for phase, card in zip(phases, filed, strict=True):
            created = card is None and not dry_run
            if created:
                body = relinking.rebased(phase.body, rfd.path, board.folder.shown("ticket.md"))
                fields = {
                    "kind": "feature",
                    "implements": rfd.label,
                    "Phase": phase.label,
                }
                card = board.create(Patch(phase.title, body, fields=fields))
            results.append(
                PhaseTicket(phase.label, phase.title, str(card.id) if card else None, created)
            )
    return tuple(results)


def _filed_tickets(phases: "list[plans.Phase]", cards: list[Card]) -> list[Card | None]:
    """Each phase's ticket. Titles go first, since a phase that is put in renumbers the rest."""
    free = list(cards)
    filed: list[Card | None] = [None] * len(phases)
    for by_title in (True, False):
        for n, phase in enumerate(phases):
            matches = (
                card
                for card in free
                if (
                    fold(card.title) == fold(phase.title)
                    if by_title
                    else phase.label in card.values("phase")
                )
            )
            if filed[n] is None and (card := next(matches, None)):
                filed[n] = card
                free.remove(card)
    return filed


def _naming(cards: Sequence[Card], key: str, entry: Entry) -> list[Card]:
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


def _other_files(layout: Layout, entry: Entry, main: str) -> dict[str, str]:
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
