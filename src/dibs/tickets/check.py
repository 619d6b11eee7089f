"""What one working tree shows to be wrong with its tickets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from dibs.core.errors import FileError, shell_word
from dibs.core.problems import Problem, unreadable
from dibs.core.text import fold, line_at
from dibs.formats.citations import LineFinder, ticket_citations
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
        for name, ticket_id in ids.items():
            path = folder.shown(name)
            try:
                text = folder.read(name)[1]
                self.problems += self._check(ticket_id, path, text, *heads.read(text, path)[1:])
            except FileError as error:
                self.problems.append(unreadable(error))
            except FileNotFoundError:
                continue
        try:
            read_order(folder)
        except FileError as error:
            self.problems.append(unreadable(error))
        self.problems += map(self._cycle_problem, _cycles(self._blockers))

    def citations(self, path: str, text: str) -> Iterator[Problem]:
        lines = LineFinder(text)
        for cited, n, offset in ticket_citations(text):
            if cited not in self._names:
                # A word such as T-shapers has the form of an id.
                if cited[2:].isalpha():
                    continue
                message, hint = (
                    f"cites {cited}, which is not here",
                    f"look for it: dibs show {cited}",
                )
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
        if not reading.is_sound(values):
            yield from reading.field_problems(ticket_id, path, text)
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
            f"these tickets block each other: {' -> '.join([*cycle, cycle[0]])}",
            f"free one of them: dibs edit {cycle[0]} --unset 'Blocked by'",
        )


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


def _cycles(blockers: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Cycles that share no ticket. A loop, since chains can be longer than Python's stack."""
    visited: set[str] = set()
    for start in blockers:
        trail: dict[str, Iterator[str]] = {}
        if start not in visited:
            trail[start] = iter(blockers[start])
        while trail:
            current = next(reversed(trail))
            visited.add(current)
            blocker = next(trail[current], None)
            if blocker is None:
                del trail[current]
            elif blocker in trail:
                cycle = [trail.popitem()[0]]
                while cycle[-1] != blocker:
                    cycle.append(trail.popitem()[0])
                yield cycle[::-1]
            elif blocker not in visited:
                trail[blocker] = iter(blockers.get(blocker, ()))
