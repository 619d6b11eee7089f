"""Writes issues as tickets. Nothing here uses the network, so it may hold the lock."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from dibs.core.errors import InvalidInputError, NotFoundError, shell_word
from dibs.core.problems import Problem
from dibs.importers.github.issues import AUTHOR_PREFIX, GHOST, Issue, Texts, new_ticket
from dibs.importers.github.memory import SeenTexts
from dibs.importers.github.texts import hand_edits, last_local, with_texts
from dibs.importers.kinds import kinds_of
from dibs.importers.links import Linker
from dibs.importers.origins import Create, Origins
from dibs.importers.results import Action
from dibs.model.card import FullCard, version_of
from dibs.tickets.board import TicketBoard
from dibs.tickets.format import Ticket

#: An issue's tickets, and what was done to each. A merge of two imports can leave more than one.
Saved = list[tuple[Action, FullCard]]


class IssueTickets:
    def __init__(self, board: TicketBoard, warn: Callable[[Problem], None]) -> None:
        self._warn = warn
        self._home = board.home
        self._kinds = kinds_of(board)
        self._seen = SeenTexts(board.home)
        self.origins = Origins(board, "GitHub", _number)
        self._linker = Linker("GitHub", self._resolve)

    def find(self, number: int) -> list[FullCard]:
        found = self.origins.find(str(number))
        cards = (self.origins.board_of(known.path).get(known.id) for known in found)
        return [card for card in cards if _number(card.details["github"] or "") == str(number)]

    def save(self, issue: Issue, texts: Texts, create: Create) -> Saved:
        """Call this in one of `origins`' batches."""
        is_known = self._seen.has_issue(issue)
        self._seen.add(issue, texts)
        if cards := self.find(issue.number):
            return [self._update(card, issue, texts, is_known) for card in cards]
        patch = new_ticket(issue, texts, self._kinds)
        patch = patch._replace(fields={**patch.fields, **self._linker.fields(issue.links)})
        return [("added", create(patch, texts.comments))]

    def link(self) -> Iterator[tuple[str, FullCard]]:
        """Finish the links to issues that have tickets by now, and give the changed cards."""
        for number, known in self.origins.everything():
            if known.has_loose_ends:
                board = self.origins.board_of(known.path)
                with suppress(NotFoundError):  # it was deleted meanwhile
                    before = board.get(known.id)
                    card = board.rewrite(known.id, lambda id_, t: self._linker.mended(id_, t.text))
                    if card.version != before.version:
                        yield number, card

    def _resolve(self, old: str) -> list[str]:
        found = self.origins.find(old) if re.fullmatch(r"\\?#[0-9]+", old) else []
        return [known.id for known in found] or [old]

    def _update(
        self, card: FullCard, issue: Issue, texts: Texts, is_known: bool
    ) -> tuple[Action, FullCard]:
        if _texts_in(card) == texts:
            return "unchanged", card
        if card.title != texts.title and _is_of_another_issue(card, issue):
            raise InvalidInputError(
                f"{card.id} has that number but another title, author or date, so it may be from"
                " another repository",
                "import into another folder with --dir; or, if it is this issue: dibs edit"
                f" {card.id} --author {shell_word(issue.author)} --set Date={issue.day}",
            )
        board = self.origins.board_of(card.path)
        edits: list[str] = []
        # A clone that has never seen the issue takes every change on GitHub for a hand edit. So
        # there, text that git already holds is only pointed to.
        commit = None if is_known else self._commit_holding(card)

        def change(_: str, ticket: Ticket) -> str:
            nonlocal commit
            if (ticket.head.title, ticket.body, ticket.comments) != _texts_in(card):
                commit = None  # an editor has saved since
            edits[:] = hand_edits(ticket, lambda text: self._seen.has(issue, text))
            return with_texts(ticket, texts, () if commit else edits)

        saved = board.rewrite(card.id, change)
        if edits and saved.version != card.version:
            place = (
                f"in git: git show {shell_word(f'{commit[:12]}:{card.path}')}"
                if commit
                else f"as {card.id}#{last_local(saved.comments)}"
            )
            self._warn(_replaced_edit(saved, issue, place))
        return "unchanged" if saved.version == card.version else "updated", saved

    def _commit_holding(self, card: FullCard) -> str | None:
        head = next(iter(self._home.heads()), None)
        committed = self._home.git.objects([f"{head}:{card.path}"]) if head else {}
        return (
            head if any(version_of(data) == card.version for data in committed.values()) else None
        )


def _texts_in(card: FullCard) -> Texts:
    return Texts(card.title, card.body, card.comments)


def _replaced_edit(card: FullCard, issue: Issue, place: str) -> Problem:
    message = (
        f"had text that may have been edited here; issue #{issue.number} has replaced it,"
        f" and it is kept {place}"
    )
    hint = f"make such changes on GitHub, or cut the link: dibs edit {card.id} --unset GitHub"
    return Problem("replaced-edit", "warning", card.path, None, message, hint)


def _number(value: str) -> str:
    return value.lstrip("\\#")


def _is_of_another_issue(card: FullCard, issue: Issue) -> bool:
    """`GitHub: #5` names no repository, but no issue changes its date, and few their author."""
    author = card.details["authors"] or ""
    same_author = author == issue.author or issue.author == GHOST
    return author.startswith(AUTHOR_PREFIX) and not (
        same_author and card.details["date"] == issue.day
    )
