"""From a ticket's text to its card, and to what is wrong with its fields."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from dibs.core.errors import shell_word
from dibs.core.problems import Problem
from dibs.core.text import fold, line_at, searchable, split_commas
from dibs.formats.checklists import NO_BOXES, Checklist, checklist, may_hold_boxes
from dibs.formats.conflicts import may_hold_conflict
from dibs.formats.dates import is_day
from dibs.model.card import DETAILS, Card, FullCard, with_text
from dibs.model.fields import Field
from dibs.model.search import parts_hold, title_forms
from dibs.model.ties import NO_TIES, ties_in
from dibs.tickets.folder import PROJECT
from dibs.tickets.format import KEYS, REQUIRED_KEYS, Head, Ticket, parse, parse_head
from dibs.tickets.scheme import USUAL, Scheme
from dibs.tickets.values import (
    DEFAULT_KIND,
    Values,
    blocker_id,
    field_under,
)

# A head exactly as dibs writes it, and followed by nothing that could belong to it.
_USUAL_HEAD = (
    r"# (\S.*+)\n\n((?>(?:- \*\*[^*:\n]{1,100}+\*\*: .*+\n)+))"
    r"(?:\n++(?![ \t]|(?:[-*+][ \t\xa0]++)?\*\*)|\Z)"
)
_EXAMPLES = {"status": "Todo", "kind": "Chore", "authors": "NAME", "date": "YYYY-MM-DD"}
_DETAILS = {fold(f.ticket.name): f.name for f in DETAILS if f.ticket}
_NO_DETAILS = dict.fromkeys(_DETAILS.values())
_LISTS = [f.name for f in DETAILS if f.ticket and f.many]


class HeadReader:
    """Reads many tickets' titles and fields quickly: most are alike, and share most lines."""

    def __init__(self) -> None:
        self._usual = re.compile(_USUAL_HEAD).match
        self._row = lru_cache(maxsize=8192)(_row)

    def read(self, text: str, path: str) -> tuple[str, Values, int]:
        """The title, the fields, and where they end."""
        match = self._usual(text)
        if match and not may_hold_conflict(text):
            rows = map(self._row, match[2][:-1].split("\n"))
            return match[1].strip(), Values(rows), match.end(2)
        head = parse_head(text, path)
        return head.title, values_of(head), head.end


def _row(line: str) -> tuple[str, str, str]:
    key, _, value = line[4:].partition("**: ")
    return key.strip(), fold(key), value.strip()


def values_of(head: Head) -> Values:
    return Values((field.key, field.name, field.value) for field in head.fields)


def card(
    ticket_id: str,
    path: str,
    title: str,
    values: Values,
    scheme: Scheme = USUAL,
    ticked: Checklist = NO_BOXES,
) -> Card:
    """A card that is not yet marked as blocked: that takes the other tickets."""
    known, ties = values.known, NO_TIES
    column = scheme.column_for(status := known.get("status"))
    details: dict[str, Any] = _NO_DETAILS.copy()
    for key in known:
        if key in _DETAILS:
            details[_DETAILS[key]] = known[key]
    for name in _LISTS:
        details[name] = []
    if github := details["github"]:
        details["github"] = github.removeprefix("\\")
    if values.extra:
        ties = ties_in(values.extra, blocker_id)
        for key, text in values.extra.items():
            if declared := _declared(key, text):
                details[declared[0]] = list(declared[1]) if declared[0] in _LISTS else declared[1]
    return Card(
        str(ticket_id),
        PROJECT,
        title,
        status,
        column.name,
        values.kind,
        tuple(dict.fromkeys(values.tags)) if values.tags else (),
        details.pop("priority", None),
        details.pop("due_date", None),
        tuple(dict.fromkeys(values.blocked_by)) if values.blocked_by else (),
        False,
        None,
        path,
        details,
        values.extra,
        stage=column.stage,
        checklist=ticked,
        ties=ties.given_up() if column.is_cancelled else ties,
    )


def full_card(
    ticket_id: str, path: str, ticket: Ticket, data: bytes, scheme: Scheme = USUAL
) -> FullCard:
    body, head = ticket.body, ticket.head
    short = card(ticket_id, path, head.title, values_of(head), scheme, checklist(body))
    return with_text(short, body, ticket.comments, data)


def checklist_after(text: str, head_end: int) -> Checklist:
    """The description's. Boxes in comments don't count, but most tickets need no parse to tell."""
    if not may_hold_boxes(text):
        return NO_BOXES
    before, _, after = text[head_end:].partition("\n-----")
    return checklist(parse(text).body if may_hold_boxes(after) else before)


@lru_cache(maxsize=4096)
def _declared(key: str, text: str) -> tuple[str, Any] | None:
    """A key that the format doesn't define counts as a field where it holds a usable value."""
    field = field_under(key)
    try:
        return (field.name, _read(field, text)) if field else None
    except ValueError:
        return None


def _read(field: Field, text: str) -> Any:
    read = field.type.read
    return tuple(dict.fromkeys(map(read, split_commas(text)))) if field.many else read(text)


def unusable_keys(values: Values) -> list[str]:
    """The keys that name a field, and hold what that field can't."""
    declared = ((key, text) for key, text in values.extra.items() if text and field_under(key))
    return [key for key, text in declared if not _declared(key, text)]


def unusable_values(ticket_id: str, path: str, text: str) -> Iterator[Problem]:
    head = parse_head(text, path)
    values = values_of(head)
    for key in unusable_keys(values):
        start = next(field.start for field in head.fields if field.key == key)
        expected = (field := field_under(key)) and field.type.expected
        message = f"{key} is {values.extra[key]!r:.80}, which is kept as text and has no effect"
        hint = f"make it {expected}: dibs edit {ticket_id} --set {shell_word(f'{key}=VALUE')}"
        yield Problem("invalid-value", "warning", path, line_at(text, start), message, hint)


def is_sound(values: Values, scheme: Scheme) -> bool:
    """A quick answer to whether `field_problems` would find nothing."""
    value = values.known.get
    return bool(
        scheme.column_named(value("status"))
        and value("kind", DEFAULT_KIND).lower() in scheme.kinds
        and value("authors")
        and is_day(value("date", ""))
        and not values.repeated
    )


def field_problems(ticket_id: str, path: str, text: str, scheme: Scheme) -> Iterator[Problem]:
    head = parse_head(text, path)
    values = values_of(head)
    lines = {field.name: field.start for field in reversed(head.fields)}

    def problem(code: str, name: str, message: str) -> Problem:
        line = line_at(text, lines.get(name, head.title_start))
        hint = f"dibs edit {ticket_id} --set '{KEYS[name]}={_EXAMPLES.get(name, 'VALUE')}'"
        return Problem(code, "error", path, line, message, hint)

    for name in _EXAMPLES:
        key, value = KEYS[name], values.known.get(name)
        if value is None:
            if name in REQUIRED_KEYS:
                yield problem("missing-field", name, f"has no {key}")
        elif expected := expectation(name, value, scheme):
            yield problem("invalid-field", name, f"{key} is {value!r}, not {expected}")
    for name in dict.fromkeys(values.repeated):
        yield problem("invalid-field", name, f"{KEYS[name]} is given twice, with different values")


def expectation(name: str, value: str, scheme: Scheme) -> str | None:
    """What a field's value should be, if it isn't that."""
    if name == "date" and not is_day(value):
        return "a day written as YYYY-MM-DD"
    return scheme.expected(name, value)


def text_holds(words: Sequence[str], title: str, text: str, head_end: int) -> bool:
    """Whether the title, description and comments hold all `words`. Fields don't count."""
    title = title_forms(title)
    rest = searchable(f"{title}\n{text[head_end:]}")
    in_prose = True
    for word in words:
        if (found := rest.find(word)) < 0:
            return False
        # Fields, rules and the other lines that dibs adds never start with a letter.
        in_prose = in_prose and rest[rest.rfind("\n", 0, found) + 1].isalpha()
    if in_prose:
        return True
    for mark in ("\n## comments", "\n-----", "\n\\", "<!-- "):
        rest = rest.partition(mark)[0]
    if all(word in rest for word in words):
        return True
    ticket = parse(text)
    return parts_hold(words, title, ticket.body, *(comment.body for comment in ticket.comments))
