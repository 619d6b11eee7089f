"""What one working tree shows to be wrong with its tickets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from dibs.core.errors import FileError, shell_word
from dibs.core.problems import Problem, unreadable
from dibs.core.text import fold, line_at
from dibs.formats.citations import LineFinder, ticket_citations
from dibs.model.card import Card
from dibs.model.circles import cycles, spelt_out
from dibs.model.fields import DUPLICATE_OF, PARENT
from dibs.model.tie_problems import tie_problems
from dibs.model.ties import planning_field
from dibs.tickets import reading
from dibs.tickets.epoch import read_epoch
from dibs.tickets.field_lines import FIELD_START, first_value
from dibs.tickets.folder import LABELS_FILE, TicketFolder
from dibs.tickets.format import KEYS, UNHIDE_HINT, hidden_comment, parse, reply_number
from dibs.tickets.ids import TicketId
from dibs.tickets.scanning import identify, read_order
from dibs.tickets.values import Values
from dibs.tickets.vocabulary import Vocabulary, read_vocabulary

_PLAIN_COMMENT = r"\n-----\n\n- \*\*From\*\*: .*\n- \*\*Date\*\*: "


class TicketCheck:
    """Reads every ticket once. `problems` are their own; `citations` checks any other text."""

    def __init__(self, folder: TicketFolder) -> None:
        self._folder = folder
        ids, self.problems = identify(folder)
        self._names = {ticket_id: name for name, ticket_id in ids.items()}
        self._comment_count = cache(self._count_comments)
        self._blockers: dict[str, Sequence[str]] = {}
        self._issues: dict[str, str] = {}
        #: The path and text of each ticket that may name an RFD.
        self.naming_rfds: list[tuple[str, str]] = []
        self._vocabulary = Vocabulary()
        self._read_settings()
        heads = reading.HeadReader()
        read: list[tuple[str, str, str, Values]] = []
        for name, ticket_id in ids.items():
            path = folder.shown(name)
            try:
                text = folder.read(name)[1]
                title, values, head_end = heads.read(text, path)
                read.append((ticket_id, path, title, values))
                self.problems += self._check(ticket_id, path, text, values, head_end)
            except FileError as error:
                self.problems.append(unreadable(error))
            except FileNotFoundError:
                continue
        try:
            read_order(folder)
        except FileError as error:
            self.problems.append(unreadable(error))
        circles = list(cycles(self._blockers, lambda key: self._blockers.get(key, ())))
        self.problems += map(self._cycle_problem, circles)
        if any(
            planning_field(key) in (PARENT, DUPLICATE_OF)
            for key in {key for each in read for key in each[3].extra}
        ):
            self._check_ties([reading.card(*each, folder.scheme) for each in read], circles)

    def _check_ties(self, cards: list[Card], circles: list[list[str]]) -> None:
        named = {ticket_id for circle in circles for ticket_id in circle}
        # A parent whose file can't be read has a problem of its own.
        found = tie_problems(cards, "ticket", lambda _, name: name in self._names, named)
        said = {
            (card.path, _not_here(name))
            for card in cards
            for name in (card.parent, card.duplicate_of)
            if name and name not in self._names
        }
        self.problems = [*(p for p in self.problems if (p.path, p.message) not in said), *found]

    def citations(self, path: str, text: str) -> Iterator[Problem]:
        lines = LineFinder(text)
        for cited, n, offset in ticket_citations(text):
            if cited not in self._names:
                # A word such as T-shapers has the form of an id.
                if cited[2:].isalpha():
                    continue
                message, hint = _not_here(cited), f"look for it: dibs show {cited}"
            elif n is not None and not 1 <= n <= self._comment_count(cited):
                message = f"cites {cited}#{n}, and there is no such comment"
                hint = f"see the thread: dibs show {cited}"
            else:
                continue
            yield Problem(
                "dangling-citation", "warning", path, lines.line_at(offset), message, hint
            )

    def _read_settings(self) -> None:
        """Their faults are warnings, since every ticket can be read without these files."""
        try:
            read_epoch(self._folder)
        except FileError as error:
            self.problems.append(replace(unreadable(error), code="bad-epoch", severity="warning"))
        try:
            self._vocabulary = read_vocabulary(self._folder)
        except FileError as error:
            self.problems.append(replace(unreadable(error), code="bad-labels", severity="warning"))

    def _check(
        self, ticket_id: str, path: str, text: str, values: Values, head_end: int
    ) -> Iterator[Problem]:
        if not reading.is_sound(values, self._folder.scheme):
            yield from reading.field_problems(ticket_id, path, text, self._folder.scheme)
        if values.extra and reading.unusable_keys(values):
            yield from reading.unusable_values(ticket_id, path, text)
        for tag in values.tags:
            if not self._vocabulary.allows(tag):
                yield _unknown_label(ticket_id, path, tag)
        if "T-" in text:
            yield from self.citations(path, text)
        if text[head_end : head_end + 1].strip():
            yield from _stray_fields(path, text, head_end)
        if text.find("**", head_end) >= 0 and not _is_plain_thread(text[head_end:]):
            yield from _thread_problems(path, text)
        if "RFD" in text or "ADR" in text or values.known.keys() & {"implements", "promotedto"}:
            self.naming_rfds.append((path, text))
        if values.blocked_by:
            self._blockers[ticket_id] = [b for b in values.blocked_by if isinstance(b, TicketId)]
        if issue := values.known.get("github", "").lstrip("\\#"):
            first = self._issues.setdefault(issue, ticket_id)
            if first != ticket_id:
                message = f"{ticket_id} and {first} both carry GitHub issue #{issue}"
                hint = f"keep one, and delete the other: dibs delete {ticket_id}"
                yield Problem("duplicate-github", "warning", path, None, message, hint)

    def _count_comments(self, ticket_id: str) -> float:
        try:
            return len(parse(self._folder.read(self._names[ticket_id])[1]).blocks)
        except (FileError, FileNotFoundError):
            return float("inf")  # that file has its own problem

    def _cycle_problem(self, cycle: list[str]) -> Problem:
        return Problem(
            "blocker-cycle",
            "warning",
            self._folder.shown(self._names[cycle[0]]),
            None,
            f"these tickets block each other: {spelt_out(cycle)}",
            f"free one of them: dibs edit {cycle[0]} --unblock {[*cycle, *cycle][1]}",
        )


def _not_here(cited: str) -> str:
    return f"cites {cited}, which is not here"


def _unknown_label(ticket_id: str, path: str, tag: str) -> Problem:
    message = f"has the label {tag!r:.80}, which {LABELS_FILE} does not list"
    hint = f"list it there, or take it off: dibs edit {ticket_id} --untag {shell_word(tag)}"
    return Problem("unknown-label", "warning", path, None, message, hint)


def _is_plain_thread(body: str) -> bool:
    """Whether nothing is fenced, and all bold text is a From and a Date under a rule of dibs's.

    Then there is no reply to look up and no comment can be hidden, and parsing is slow.
    """
    fenced = "```" in body or "~~~" in body
    return not fenced and body.count("**") == 4 * len(re.findall(_PLAIN_COMMENT, body))


def _thread_problems(path: str, text: str) -> Iterator[Problem]:
    ticket = parse(text, path)
    lines = LineFinder(text)
    for n, block in enumerate(ticket.blocks, 1):
        reply = first_value(block.fields, "re")
        if reply and not 1 <= (reply_number(reply) or 0) < n:
            message = f"comment #{n} answers {reply}, which is not an earlier comment"
            hint = "correct its Re field, or remove it"
            line = lines.line_at(block.start)
            yield Problem("dangling-citation", "warning", path, line, message, hint)
    if (hidden := hidden_comment(ticket)) is not None:
        message = "this looks like a comment, but reads as part of the text above it"
        yield Problem(
            "hidden-comment", "warning", path, line_at(text, hidden), message, UNHIDE_HINT
        )


def _stray_fields(path: str, text: str, head_end: int) -> Iterator[Problem]:
    """Fields in the same list as the others, below a line that is no field and so ended them."""
    paragraph = text[head_end:].partition("\n\n")[0]
    for stray in re.finditer(f"(?m)^{FIELD_START}", paragraph):
        if fold(stray[2]) in KEYS:
            message = f"{stray[2]} is read as text, since a line above it is not a field"
            line = line_at(text, head_end + stray.start())
            yield Problem(
                "stray-field",
                "warning",
                path,
                line,
                message,
                "write that line as: - **Key**: value",
            )
