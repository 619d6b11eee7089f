"""Writes issues as tickets. Nothing here uses the network, so it may hold the lock."""

from dibs.core.cards import FullCard
from dibs.core.errors import InvalidInputError, shell_word
from dibs.importers.github.issues import AUTHOR_PREFIX, GHOST, Issue, Texts, new_ticket
from dibs.importers.origins import Origins
from dibs.importers.results import Action
from dibs.tickets import edit
from dibs.tickets.format import Ticket
from dibs.tickets.store import TicketBoard


class IssueTickets:
    def __init__(self, board: TicketBoard) -> None:
        self._board = board
        self._origins = Origins(board.folder, "GitHub", _digits)

    def find(self, number: int) -> list[FullCard]:
        """The tickets that carry an issue. A merge of two imports can leave more than one."""
        cards = (self._board.get(known.id) for known in self._origins.find(str(number)))
        return [card for card in cards if _digits(card.details["github"] or "") == str(number)]

    def save(self, issue: Issue, texts: Texts) -> list[tuple[Action, FullCard]]:
        with self._board.home.lock():
            if not self._origins.find(str(issue.number)):
                self._origins.catch_up()
            if cards := self.find(issue.number):
                return [self._update(card, issue, texts) for card in cards]
            return [("added", self._board.create(new_ticket(issue, texts), None, texts.comments))]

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
        saved = self._board.rewrite(card.id, lambda _, ticket: _with_texts(ticket, texts))
        return "unchanged" if saved.version == card.version else "updated", saved


def _digits(value: str) -> str:
    return value.lstrip("\\#")


def _is_of_another_issue(card: FullCard, issue: Issue) -> bool:
    """`GitHub: #5` names no repository, but no issue changes its date, and few their author."""
    author = card.details["authors"] or ""
    same_author = author == issue.author or issue.author == GHOST
    return author.startswith(AUTHOR_PREFIX) and not (
        same_author and card.details["date"] == issue.day
    )


def _with_texts(ticket: Ticket, texts: Texts) -> str:
    text = ticket.text
    if texts.title != ticket.head.title:
        text = edit.set_title(text, texts.title)
    if texts.comments == ticket.comments:
        return edit.set_body(text, texts.body)
    text = edit.set_body(edit.without_comments(text), texts.body)
    return edit.append_comments(text, texts.comments)
