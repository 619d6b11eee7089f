"""Sorts open cards into what is overdue, has slipped, is due and is planned."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.problems import Problem
from dibs.formats import dates
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.model.fields import PLANNED, PRIORITY
from dibs.model.readiness import is_archived

SPANS = ("today", "tomorrow", "week", "month")
_RANKS = {word: rank for rank, word in enumerate(PRIORITY.type.choices)}


@dataclass(frozen=True)
class Agenda:
    """Open cards, for the days from `first` to `last`. Each is in the first list that fits it."""

    first: date
    last: date
    #: Due before today.
    overdue: tuple[Card, ...]
    #: Planned for a day, a week or a month that is over.
    slipped: tuple[Card, ...]
    due: tuple[Card, ...]
    planned: tuple[Card, ...]
    problems: tuple[Problem, ...] = ()

    def lists(self) -> dict[str, tuple[Card, ...]]:
        return {name: getattr(self, name) for name in ("overdue", "slipped", "due", "planned")}

    def to_json(self) -> dict[str, Any]:
        return {name: [card.to_json() for card in cards] for name, cards in self.lists().items()}


def days_of(span: str, today: date) -> tuple[date, date]:
    """A week and a month are what is left of the calendar's. A week ends on Sunday."""
    if span not in SPANS:
        raise InvalidInputError(f"there is no agenda for {span!r:.80}", f"give {', '.join(SPANS)}")
    if span in ("week", "month"):
        return today, dates.span(str(dates.period(f"this{span}", today)))[1]
    day = today + timedelta(days=span == "tomorrow")
    return day, day


def sort_out(
    cards: Iterable[Card], span: str, today: date, problems: Iterable[Problem] = ()
) -> Agenda:
    """Each list is in the order of its days, then by priority, and then as `cards` are."""
    first, last = days_of(span, today)
    overdue: list[tuple[date, Card]] = []
    slipped, due, planned = overdue.copy(), overdue.copy(), overdue.copy()
    for card in cards:
        if card.stage == CLOSED or is_archived(card):
            continue
        deadline = date.fromisoformat(card.due_date) if card.due_date else None
        period = card.details.get(PLANNED.name)
        plan = dates.span(period) if period else None
        if deadline and deadline < today:
            overdue.append((deadline, card))
        elif plan and plan[1] < today:
            slipped.append((plan[1], card))
        elif deadline and first <= deadline <= last:
            due.append((deadline, card))
        elif plan and plan[0] <= last and first <= plan[1]:
            # By its end, so that a day's tasks come before those that have all week.
            planned.append((plan[1], card))
    lists = _in_order(overdue), _in_order(slipped), _in_order(due), _in_order(planned)
    return Agenda(first, last, *lists, tuple(problems))


def _in_order(rows: list[tuple[date, Card]]) -> tuple[Card, ...]:
    rows.sort(key=lambda row: (row[0], _RANKS.get(row[1].priority or "", len(_RANKS))))
    return tuple(card for _, card in rows)
