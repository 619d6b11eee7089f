"""Open tickets that have one title, as when two people file the same bug on two branches."""

from collections.abc import Iterable, Iterator

from dibs.core.problems import Problem
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.model.merging import title_letters


def duplicate_titles(cards: Iterable[Card]) -> Iterator[Problem]:
    by_title: dict[str, dict[str, Card]] = {}
    for card in cards:
        if card.stage != CLOSED and not any(each.change == "deleted" for each in card.elsewhere):
            by_title.setdefault(title_letters(card.title), {}).setdefault(card.id, card)
    for namesakes in (found for found in by_title.values() if len(found) > 1):
        first, *later = (namesakes[key] for key in sorted(namesakes))
        for card in later:
            message = f"{_placed(card)} has the same title as {_placed(first)}: {card.title!r:.80}"
            hint = f"if they are one: dibs close {card.id} --duplicate-of {first.id}"
            if not (card.is_here and first.is_here):
                hint = hint.replace("one:", "one, then once both are here:")
            # `check` points at a file that is here, if either is.
            path = first.path if first.is_here and not card.is_here else card.path
            yield Problem("duplicate-title", "warning", path, None, message, hint)


def _placed(card: Card) -> str:
    places = "" if card.is_here else ", ".join(each.place for each in card.elsewhere)
    return f"{card.id} (on {places})" if places else card.id
