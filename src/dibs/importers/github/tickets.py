"""Writes issues as tickets. Nothing here uses the network, so it may hold the lock."""

from dibs.core.errors import InvalidInputError, shell_word
from dibs.importers.github.issues import AUTHOR_PREFIX, GHOST, Issue, Texts, new_ticket
from dibs.importers.github.texts import with_texts
from dibs.importers.origins import Create, Origins
from dibs.importers.results import Action
from dibs.model.card import FullCard
from dibs.tickets.board import TicketBoard

#: An issue's tickets, and what was done to each. A merge of two imports can leave more than one.
Saved = list[tuple[Action, FullCard]]


class IssueTickets:
    def __init__(self, board: TicketBoard) -> None:
        self.origins = Origins(board, "GitHub", _number)

    def find(self, number: int) -> list[FullCard]:
        found = self.origins.find(str(number))
        cards = (self.origins.board_of(known.path).get(known.id) for known in found)
        return [card for card in cards if _number(card.details["github"] or "") == str(number)]

    def save(self, issue: Issue, texts: Texts, create: Create) -> Saved:
        """Call this in one of `origins`' batches."""
        if cards := self.find(issue.number):
            return [self._update(card, issue, texts) for card in cards]
        return [("added", create(new_ticket(issue, texts), texts.comments))]

    def _update(self, card: FullCard, issue: Issue, texts: Texts) -> tuple[Action, FullCard]:
        if (card.title, card.body, card.comments) == texts:
            return "unchanged", card
        if card.title != texts.title and _is_of_another_issue(card, issue):
            raise InvalidInputError(
                f"{card.id} has that number but another title, author or date, so it may be from"
                " another repository",
                "import into another folder with --dir; or, if it is this issue: dibs edit"
                f" {card.id} --author {shell_word(issue.author)} --set Date={issue.day}",
            )
        board = self.origins.board_of(card.path)
        saved = board.rewrite(card.id, lambda _, ticket: with_texts(ticket, texts))
        return "unchanged" if saved.version == card.version else "updated", saved


def _number(value: str) -> str:
    return value.lstrip("\\#")


def _is_of_another_issue(card: FullCard, issue: Issue) -> bool:
    """`GitHub: #5` names no repository, but no issue changes its date, and few their author."""
    author = card.details["authors"] or ""
    same_author = author == issue.author or issue.author == GHOST
    return author.startswith(AUTHOR_PREFIX) and not (
        same_author and card.details["date"] == issue.day
    )
