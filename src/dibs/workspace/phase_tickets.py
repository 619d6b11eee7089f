"""A ticket for each phase of an RFD's Implementation Plan."""

from dataclasses import dataclass
from typing import Any

from dibs.core.errors import NotFoundError
from dibs.core.text import fold
from dibs.model.board import Patch
from dibs.model.card import Card
from dibs.rfds.document.phases import Phase, find_phases
from dibs.rfds.document.relinking import rebased
from dibs.rfds.layout import DETAILS
from dibs.workspace.rfd_tickets import cards_naming, other_files
from dibs.workspace.stores import Stores


@dataclass(frozen=True)
class PhaseTicket:
    """A phase of an Implementation Plan, and its ticket's `id`: in a dry run, it may have none."""

    phase: str
    title: str
    id: str | None
    created: bool

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def file_phases(stores: Stores, reference: int | str, *, dry_run: bool) -> tuple[PhaseTicket, ...]:
    layout = stores.rfds.layout()
    entry = stores.rfds.find(layout, reference)
    rfd, text = stores.rfds.get(entry.path)
    phases = find_phases(text) or find_phases(other_files(layout, entry, rfd.path).get(DETAILS, ""))
    if not phases:
        raise NotFoundError(
            f"{rfd.label} has no Implementation Plan with phases",
            "write `## Implementation Plan`, and below it a `### Phase 1: Title` for each phase",
        )
    board, results = stores.tickets, []
    with board.home.lock():
        filed = _filed_tickets(phases, cards_naming(board.scan().cards, "implements", entry))
        for phase, card in zip(phases, filed, strict=True):
            created = card is None and not dry_run
            if created:
                body = rebased(phase.body, rfd.path, board.folder.shown("ticket.md"))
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


def _filed_tickets(phases: list[Phase], cards: list[Card]) -> list[Card | None]:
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
