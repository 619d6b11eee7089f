"""What `check` says about a board's parents, originals and circles."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from dibs.core.errors import shell_word
from dibs.core.problems import Problem
from dibs.model.card import Card
from dibs.model.circles import Waits, cycles, freeing_hint, spelt_out
from dibs.model.relations import Relations


def tie_problems(
    cards: Sequence[Card],
    noun: str,
    is_elsewhere: Callable[[Card, str], bool],
    named: Iterable[str] = (),
) -> Iterator[Problem]:
    """`is_elsewhere` tells whether a name that is on no card may be right all the same.

    Circles through the cards in `named` have been reported already.
    """
    relations = Relations(cards)

    def problem(code: str, card_id: str, message: str, hint: str) -> Problem:
        card = relations.find(card_id)
        assert card
        return Problem(
            code, "warning", card.path, None, message, hint.replace("{}", shell_word(card_id))
        )

    def is_missing(card: Card, name: str | None) -> bool:
        return bool(name and not relations.find(name) and not is_elsewhere(card, name))

    for card in cards:
        if is_missing(card, card.parent):
            message = f"its parent, {card.parent:.80}, is not a {noun} here"
            hint = "name another, or none: dibs edit {} --parent none"
            yield problem("missing-parent", card.id, message, hint)
        if is_missing(card, card.duplicate_of):
            message = f"its original, {card.duplicate_of:.80}, is not a {noun} here"
            hint = "name another, or take the work up again: dibs reopen {}"
            yield problem("missing-original", card.id, message, hint)

    def circles_of(link: Callable[[Card], str | None]) -> Iterator[list[str]]:
        found = ((card.id, relations.find(link(card))) for card in cards)
        links = {card_id: [other.id] for card_id, other in found if other}
        return cycles(links, lambda card_id: links.get(card_id, ()))

    said = set(named)
    for circle in circles_of(lambda card: card.parent):
        said.update(circle)
        message = f"these {noun}s are parents of each other: {spelt_out(circle)}"
        yield problem("parent-cycle", circle[0], message, "free one: dibs edit {} --parent none")
    for circle in circles_of(lambda card: card.duplicate_of):
        message = f"these {noun}s are duplicates of each other: {spelt_out(circle)}"
        yield problem("duplicate-cycle", circle[0], message, "keep one open: dibs reopen {}")
    for circle in Waits(relations).circles():
        if said.isdisjoint(circle):
            message = f"these {noun}s wait for each other: {spelt_out(circle)}"
            yield problem("blocker-cycle", circle[0], message, freeing_hint(circle[0]))
