"""The pages that span all projects: the agenda, and each project's open cards."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from dibs.core import clock
from dibs.model.agenda import sort_out
from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.web.pages.views import Pages


class Week(NamedTuple):
    """Open cards, each in the first list that fits it."""

    overdue: list[Card]
    slipped: list[Card]
    today: list[Card]
    week: list[Card]
    rest: list[Card]


class WeekPages(Pages):
    def agenda(self) -> bytes:
        boards, today = [each for each in self._catalog.boards if not each.archived], clock.today()
        week = _week((card for board in boards for card in self._cards(board)), today)
        titles = {board.name: board.title for board in boards}
        return self._page("agenda", "Agenda", here="/agenda", week=week, titles=titles, today=today)

    def projects(self) -> bytes:
        today, boards = clock.today(), self._catalog.boards
        weeks = [(each, _week(self._cards(each), today)) for each in boards if not each.archived]
        archived = [board for board in boards if board.archived]
        return self._page(
            "projects",
            "All projects",
            here="/projects",
            weeks=weeks,
            archived=archived,
            today=today,
        )

    def _cards(self, board: Board) -> list[Card]:
        return [card for card in self._catalog.snapshot(board).cards if card.stage != CLOSED]


def _week(cards: Iterable[Card], day: date) -> Week:
    cards = list(cards)
    now, soon = sort_out(cards, "today", day), sort_out(cards, "week", day)
    seen: set[tuple[str, str]] = set()

    def unseen(*groups: Iterable[Card]) -> list[Card]:
        new = [card for group in groups for card in group if (card.project, card.path) not in seen]
        seen.update((card.project, card.path) for card in new)
        return new

    # What is planned for the whole week or month isn't today's in particular.
    planned_today = [card for card in now.planned if card.values("planned_date") == (str(day),)]
    late = unseen(now.overdue), unseen(now.slipped)
    return Week(
        *late, unseen(now.due, planned_today), unseen(soon.due, soon.planned), unseen(cards)
    )
