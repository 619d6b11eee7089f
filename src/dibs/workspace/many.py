"""One change to several things, all or none: several cards, or several boxes of one."""

from collections.abc import Sequence

from dibs.core.errors import DibsError, DuplicateIdError, InvalidInputError, shell_word
from dibs.model.board import Board, Patch
from dibs.model.card import FullCard
from dibs.model.columns import ACTIVE, require_column
from dibs.vault import ids
from dibs.vault.layout import stem_of
from dibs.workspace.cards import Cards, refuse_rule, status_in
from dibs.workspace.planning import arguments


def edit_all(
    cards: Cards,
    card_ids: Sequence[str],
    patch: Patch,
    to_project: str | None,
    force: bool,
    if_version: str | None,
) -> tuple[FullCard, ...]:
    if card_ids[1:] and (patch.title is not None or patch.body is not None or if_version):
        raise InvalidInputError(
            "a title, a description or a version is one card's", "give one id at a time for those"
        )
    boards = {card_id: cards.stores.board_of(card_id, cards.project) for card_id in card_ids}
    if not boards:
        return ()
    with cards.taking(card_ids, status_in(patch), force=force), boards[card_ids[0]].home.lock():
        # A card that is named twice is changed once, or a repeating task would move on twice.
        found = [(board, board.get(card_id)) for card_id, board in boards.items()]
        chosen = {(board.name, card.id): (board, card) for board, card in found}
        if to_project is not None:
            _refuse_taken_ids(cards, [card for _, card in chosen.values()], to_project)
        for board, card in chosen.values():
            try:
                _rehearse(cards, board, card, patch, to_project, force)
            except DibsError as error:
                error.details = (*error.details, f"so {card.id} and the others are unchanged")
                raise
        written = [
            Cards(cards.stores, project).update(
                card_id, patch, to_project, force=force, if_version=if_version
            )
            for project, card_id in chosen
        ]
    return tuple(map(cards.with_news, written))


def _rehearse(
    cards: Cards, board: Board, card: FullCard, patch: Patch, to_project: str | None, force: bool
) -> None:
    refuse_rule(board, patch)
    resolved = arguments.resolved(board, patch, card) if patch.planning else patch
    if to_project is not None and (vault := cards.stores.vault):
        vault.project(board.name).rehearse_move(card.id, vault.project(to_project), resolved)
    else:
        board.rehearse(card.id, resolved)
    status = status_in(patch) if "claims" in board.supports and not force else None
    if status and require_column(board.columns(), str(status)).stage == ACTIVE:
        cards.claims.refuse_if_held(card)


def _refuse_taken_ids(cards: Cards, moving: Sequence[FullCard], to_project: str) -> None:
    vault = cards.stores.vault
    if vault is None or not all("projects" in _board(cards, card).supports for card in moving):
        raise InvalidInputError("tickets have no projects", "use a tag instead: --tag NAME")
    target, arriving = vault.project(to_project), set()
    for card in (card for card in moving if card.project != target.name):
        if ids.caseless(card.id) in arriving or target.has(card.id):
            message = f"{to_project} would have two tasks with the id {card.id}"
            raise DuplicateIdError(message, "leave that one out")
        name = stem_of(card.path.rpartition("/")[2])
        if ids.caseless(name) in arriving:
            message = f"{to_project} would have two notes with the name {name}"
            raise DuplicateIdError(message, "leave that one out")
        arriving |= {ids.caseless(card.id), ids.caseless(name)}


def _board(cards: Cards, card: FullCard) -> Board:
    return cards.stores.boards(card.project)[0]


def tick(cards: Cards, card_id: str, numbers: Sequence[int], *, done: bool) -> FullCard:
    with cards.stores.board_of(card_id, cards.project).home.lock():
        card = cards.get(card_id)
        total = card.checklist.total
        if not total:
            hint = 'give its description lines such as "- [ ] Write the tests"'
            raise InvalidInputError(f"{card.id} has no checklist", hint)
        wrong = [n for n in numbers if not 1 <= n <= total]
        if wrong or not numbers:
            fault = f"has no box {wrong[0]}" if wrong else "needs a box's number"
            hint = f"see their numbers: dibs show {shell_word(card.id)}"
            raise InvalidInputError(f"{card.id} {fault}: it has {total}", hint)
        # With the version, a line that an editor adds meanwhile can't shift the numbers.
        patch = Patch(ticks=dict.fromkeys(numbers, done))
        card = cards.update(card_id, patch, if_version=card.version)
    return cards.with_news(card)
