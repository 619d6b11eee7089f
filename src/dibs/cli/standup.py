"""The words of `dibs status`, for a terminal and a pipe alike."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from dibs import Card, Claim, Status
from dibs.core import clock
from dibs.formats import dates


class Row(NamedTuple):
    id: str
    title: str
    who: str = ""
    #: A branch, or what else there is to say of the card in this section.
    where: str = ""
    age: str = ""


class Section(NamedTuple):
    title: str
    rows: Sequence[Row]
    #: The command that lists all of them.
    command: str


def sections(status: Status, *, with_problems: bool = True) -> list[Section]:
    """Those that have anything in them."""

    def underway(card: Card) -> Row:
        work = status.underway[card.path]
        return Row(card.id, card.title, work.who or "", work.where or "", age(work.since))

    def of(title: str, cards: Sequence[Card], row: Callable[[Card], Row], flags: str) -> Section:
        return Section(title, list(map(row, cards)), f"dibs list {flags}")

    everywhere = "--all-branches --where"
    titles = {c.id: c.title for c in (*status.in_progress, *status.blocked, *status.ready)}
    stale = [_stale(claim, titles.get(claim.id, "")) for claim in status.stale_claims]
    problems = [
        Row("", each.message if each.code.startswith("duplicate-") else each.describe())
        for each in status.problems
        if with_problems
    ]
    found = [
        of("In progress", status.in_progress, underway, f"{everywhere} stage=active"),
        of("Awaiting merge", status.awaiting_merge, underway, f"{everywhere} awaiting_merge=true"),
        of("New elsewhere", status.new_elsewhere, _new, "--all-branches --open"),
        of("Blocked", status.blocked, _blocked, "--open --where blocked=true"),
        of("Overdue", status.overdue, _overdue, "--open --due-before yesterday"),
        of("Ready", status.ready, _ready, "--ready"),
        Section("Stale claims", stale, "dibs claims"),
        Section("Problems", problems, "dibs status --json"),
    ]
    return [section for section in found if section.rows]


def age(time: str | None) -> str:
    """How long ago, in its largest unit."""
    if not time:
        return ""
    minutes = int((clock.now() - dates.moment(time)).total_seconds()) // 60
    for unit, length in (("d", 24 * 60), ("h", 60), ("m", 1)):
        if minutes >= length:
            return f"{minutes // length}{unit}"
    return "now"


def _new(card: Card) -> Row:
    first = min(card.elsewhere, key=lambda each: (each.change != "added", each.time), default=None)
    return Row(
        card.id, card.title, *((first.author, first.place, age(first.time)) if first else ())
    )


def _blocked(card: Card) -> Row:
    first, *more = card.waiting_on or card.blocked_by
    blockers = f"by {first}" + (f" +{len(more)}" if more else "")
    return Row(card.id, card.title, ", ".join(card.assignees), blockers)


def _overdue(card: Card) -> Row:
    late = clock.today() - date.fromisoformat(str(card.due_date)[:10])
    due = f"due {card.due_date}"
    return Row(card.id, card.title, ", ".join(card.assignees), due, f"{late.days}d")


def _ready(card: Card) -> Row:
    words = " ".join(filter(None, (card.priority, card.kind)))
    return Row(card.id, card.title, ", ".join(card.assignees), words)


def _stale(claim: Claim, title: str) -> Row:
    return Row(claim.id, title, claim.holder or "", claim.branch or claim.worktree, age(claim.time))
