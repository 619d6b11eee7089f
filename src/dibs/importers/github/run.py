"""One import: fetch some issues, write their tickets under the lock, and go on to the next."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Literal

from dibs.core.errors import (
    DibsError,
    DuplicateIdError,
    FileError,
    InvalidInputError,
    NotFoundError,
)
from dibs.core.problems import Problem
from dibs.importers.github import issues
from dibs.importers.github.client import GitHub, GoneError
from dibs.importers.github.issues import Issue, Texts
from dibs.importers.github.memory import Checkpoint
from dibs.importers.github.repository import choose_repository
from dibs.importers.github.tickets import IssueTickets, Saved
from dibs.importers.origins import Create
from dibs.importers.results import Imported, ImportReport
from dibs.model.card import Comment
from dibs.tickets.board import TicketBoard
from dibs.workspace.api import Workspace, stores_of

_STATES = ("open", "closed", "all")
# On a slow network, a batch is written before it is full, so that progress shows.
_MOST_SECONDS_UNWRITTEN = 1.0


def import_github(
    workspace: Workspace,
    numbers: Iterable[int] = (),
    *,
    repo: str | None = None,
    all: bool = False,
    state: str | None = None,
    progress: Callable[[Imported], None] = lambda _: None,
    waiting: Callable[[str], None] = lambda _: None,
) -> ImportReport:
    """Make or update the tickets of the given issues or, with `all`, of those in `state`.

    `progress` hears of each ticket, and `waiting` of each pause that GitHub asks for. What stops
    the import, such as a rate limit, is raised; the tickets written until then stay.
    """
    wanted = list(dict.fromkeys(numbers))
    if bool(wanted) == bool(all or state):
        raise InvalidInputError(
            "give either issue numbers, or --all", "for every open issue: dibs import github --all"
        )
    if state not in (None, *_STATES):
        raise InvalidInputError(f"{state!r} is not a state", f"use one of: {', '.join(_STATES)}")
    stores = stores_of(workspace)[0]
    name = choose_repository(stores.home, repo)
    with closing(GitHub(waiting)) as github:
        request = f"{github.address} {name.lower()} {wanted or state or 'open'}"
        run = _Run(github, name, stores.tickets, request, progress)
        return run.take(run.numbered(wanted) if wanted else run.listed(state or "open"))


class _Run:
    def __init__(
        self,
        github: GitHub,
        repo: str,
        board: TicketBoard,
        request: str,
        progress: Callable[[Imported], None],
    ) -> None:
        self._github = github
        self._repo = repo
        #: The names of the repository, which may have been renamed.
        self._names = {repo.lower()}
        self._progress = progress
        self._problems: list[Problem] = []
        self._tickets = IssueTickets(board, self._problems.append)
        self._checkpoint = Checkpoint(board.folder, request)
        #: Each with its texts or, if an earlier run brought them up to date, its tickets.
        self._unwritten: list[tuple[Issue, Texts | Saved]] = []
        self._last_write = time.monotonic()
        self._done: list[Imported] = []

    def take(self, found: Iterable[Issue]) -> ImportReport:
        try:
            self._take_each(found)
            self._link()
        except DibsError as error:
            details = [*error.details, *(problem.describe() for problem in self._problems)]
            if self._done:
                details.append(f"tickets that are up to date so far: {len(self._done):,}")
            error.details = tuple(details)
            raise
        self._checkpoint.clear()
        return ImportReport(tuple(self._done), tuple(self._problems))

    def listed(self, state: str) -> Iterator[Issue]:
        # Oldest first: ids then follow the issues' order, and a new issue shifts no page.
        query = {"state": state, "sort": "created", "direction": "asc"}
        seen = set()
        try:
            for item in self._github.each(f"repos/{self._repo}/issues", query):
                issue = None if issues.is_pull_request(item) else issues.read_issue(item)
                if issue and issue.number not in seen:
                    seen.add(issue.number)
                    self._names.add(issue.repository.lower())
                    yield issue
        except GoneError:
            hint = "if it is a fork, name its parent: --repo OWNER/NAME"
            raise NotFoundError(f"{self._repo} has its issues turned off", hint) from None
        except NotFoundError as error:
            raise NotFoundError(f"GitHub has no repository {self._repo}", error.hint) from None

    def numbered(self, numbers: Iterable[int]) -> Iterator[Issue]:
        for number in numbers:
            try:
                item, moved = self._github.get(f"repos/{self._repo}/issues/{number}")
            except NotFoundError as error:
                self._missing(number, error)
                continue
            if issues.is_pull_request(item):
                self._note("pull-request", number, "is a pull request", "give an issue's number")
                continue
            issue = issues.read_issue(item)
            if moved:
                hint = "nothing is needed: its ticket keeps this number, and follows it there"
                self._note("moved", number, f"is now {issue.page_url}", hint, "warning")
            # In another repository it has another number, which here may be another issue's.
            yield issue._replace(number=number)

    def _take_each(self, found: Iterable[Issue]) -> None:
        try:
            for issue in found:
                self._fetch(issue)
                full = len(self._unwritten) >= self._tickets.origins.batch_size
                if full or time.monotonic() - self._last_write > _MOST_SECONDS_UNWRITTEN:
                    self._write()
        finally:
            self._write()  # what came before a rate limit has been paid for

    def _fetch(self, issue: Issue) -> None:
        try:
            cards = self._tickets.find(issue.number) if issue.comment_count else []
        except (FileError, NotFoundError, DuplicateIdError) as error:
            self._refused(issue, error)
            return
        if cards and all(self._checkpoint.has(issue, card.version) for card in cards):
            self._unwritten.append((issue, [("unchanged", card) for card in cards]))
            return
        try:
            texts = issues.texts_of(issue, self._comments(issue))
            self._unwritten.append((self._with_links(issue), texts))
        except NotFoundError as error:
            self._missing(issue.number, error)

    def _with_links(self, issue: Issue) -> Issue:
        """Links are triage, which only a first import brings."""
        if self._tickets.origins.find(str(issue.number)):
            return issue
        path = f"repos/{self._repo}/issues/{issue.number}/dependencies/blocked_by"
        try:
            blockers = list(self._github.each(path, {})) if issue.has_blockers else []
        except NotFoundError:
            blockers, hint = [], "see them on GitHub, and add them: dibs edit ID --block-on ID"
            self._note(
                "lost-blockers", issue.number, "has blockers that can't be read", hint, "warning"
            )
        return issue._replace(links=issues.read_links(issue, blockers, self._names))

    def _link(self) -> None:
        places = {ticket.id: at for at, ticket in enumerate(self._done)}
        for number, card in self._tickets.link():
            ticket = Imported(f"#{number}", "updated", card.id, card.title, card.path)
            if (at := places.get(card.id)) is None:
                self._done.append(ticket)
            elif self._done[at].action == "unchanged":
                self._done[at] = ticket
            else:
                continue
            self._progress(ticket)

    def _write(self) -> None:
        batch, self._unwritten = self._unwritten, []
        if not batch:
            return
        with self._tickets.origins.batch() as create:
            written = [
                (issue, self._save(issue, item, create) if isinstance(item, Texts) else item)
                for issue, item in batch
            ]
        # Progress may wait for a pager, so it comes after the lock.
        for issue, saved in written:
            self._record(issue, saved)
        self._last_write = time.monotonic()

    def _save(self, issue: Issue, texts: Texts, create: Create) -> Saved:
        try:
            saved = self._tickets.save(issue, texts, create)
        except DibsError as error:
            self._refused(issue, error)
            return []
        for _, card in saved if issue.comment_count else ():
            self._checkpoint.add(issue, card.version)
        return saved

    def _comments(self, issue: Issue) -> list[Comment]:
        if not issue.comment_count:
            return []
        url = issue.comments_url
        if not self._github.is_own(url):  # behind a proxy, GitHub doesn't know its address
            url = f"repos/{self._repo}/issues/{issue.number}/comments"
        return issues.read_comments(self._github.each(url, {}))

    def _record(self, issue: Issue, saved: Saved) -> None:
        for action, card in saved:
            self._done.append(Imported(f"#{issue.number}", action, card.id, card.title, card.path))
            self._progress(self._done[-1])
        if saved[1:]:
            message = f"is carried by {' and '.join(card.id for _, card in saved)}"
            hint = f"keep one, and delete the other: dibs delete {saved[-1][1].id}"
            self._note("duplicate-github", issue.number, message, hint, "warning")

    def _missing(self, number: int, error: NotFoundError) -> None:
        if isinstance(error, GoneError):
            hint = "if it has a ticket, cut the link: dibs edit ID --unset GitHub"
            self._note("gone", number, "was deleted, or its repository has no issues", hint)
        else:
            self._note("not-found", number, "was not found", error.hint)

    def _refused(self, issue: Issue, error: DibsError) -> None:
        self._note("not-imported", issue.number, f"was left out: {error.message}", error.hint)

    def _note(
        self,
        code: str,
        number: int,
        message: str,
        hint: str,
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        message = f"{self._repo}#{number} {message}"
        self._problems.append(Problem(code, severity, "", None, message, hint))
