"""Cards as plain text: all that a pipe gets, and the words that a terminal is given."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

from dibs.formats.checklists import Box
from dibs.model.card import DETAILS, Card, Comment, FullCard, as_texts
from dibs.model.columns import CLOSED
from dibs.model.fields import (
    BLOCKED_BY,
    COLOR,
    CREATED,
    DUE,
    KIND,
    PLANNED,
    POSITION,
    PRIORITY,
    REPEAT,
    STATUS,
    TAGS,
    UPDATED,
    Field,
)
from dibs.model.ties import COMPLETED

_FIRST = (STATUS, KIND, PRIORITY, DUE, TAGS, BLOCKED_BY)
# Scripts read these words, so in a pipe they stand in for the declared labels.
_PIPED_LABELS = {
    PLANNED: "Planned date",
    COLOR: "Color",
    REPEAT: "Repeat",
    CREATED: "Created at",
    UPDATED: "Updated at",
}
_CHANGES = {"added": "new-on", "changed": "on", "deleted": "deleted-on"}
# Control characters, and those that reverse the direction of the text around them.
_UNSAFE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)
_UNSAFE_IN_LINE = {**_UNSAFE, **dict.fromkeys([9, 10, 0x2028, 0x2029], " ")}


def safe(text: str) -> str:
    """Text from a file, with nothing in it that a terminal would act on."""
    return text.translate(_UNSAFE)


def safe_line(text: str) -> str:
    return text if text.isprintable() else text.translate(_UNSAFE_IN_LINE)


def card_lines(cards: Sequence[Card], margins: Sequence[str] = ()) -> Iterator[str]:
    """Id, column, kind, title and any badges, between tabs. `margins` go before the titles."""
    several = spans_projects(cards)
    for card, margin in zip(cards, margins or repeat(""), strict=False):
        cells = [card.id, card.column, card.kind or "-", margin + card.title]
        if marks := badges(card, with_project=several):
            cells.append(" ".join([text for text, _ in marks]))
        yield "\t".join(cells if "".join(cells).isprintable() else map(safe_line, cells))


def spans_projects(cards: Sequence[Card]) -> bool:
    return bool(cards) and any(card.project != cards[0].project for card in cards)


def badges(
    card: Card, *, with_project: bool = False, most_tags: int | None = None
) -> list[tuple[str, str]]:
    """What else a list says of a card: (text, what it is)."""
    marks, is_open = [], card.stage != CLOSED
    for tag in card.tags[:most_tags]:
        marks.append((f"#{tag}", "tag"))
    if most_tags is not None and (left_out := len(card.tags) - len(marks)):
        marks.append((f"+{left_out:,}", "tag"))
    if card.priority:
        marks.append((f"!{card.priority}", "priority"))
    if is_open and (planned := card.details.get(PLANNED.name)):
        marks.append((f"planned:{planned}", "planned"))
    if card.due_date:
        marks.append((f"due:{card.due_date}", "due"))
    if is_open and card.repeats:
        marks.append(("repeats", "repeats"))
    if card.blocked and is_open:
        marks.append(("blocked", "blocked"))
    if (claim := card.claimed_by) and is_open:
        marks.append((f"@{claim.label}{' (stale)' * claim.stale}", "claim"))
    if card.on_lines:
        marks += _from_lines(card)
    if with_project:
        marks.append((f"[{card.project}]", "project"))
    # Newer badges come last, so that a script finds the others where they were.
    if card.waiting_on and is_open:
        others = f"+{len(card.waiting_on) - 2}" * bool(card.waiting_on[2:])
        marks.append((f"waits:{','.join(card.waiting_on[:2])}{others}", "waits"))
    if owners := card.ties.assignees:
        marks.append((f"owner:{','.join(owners)}", "owner"))
    if not is_open and card.resolution != COMPLETED:
        marks.append((str(card.resolution), "resolution"))
    return marks


def _from_lines(card: Card) -> Iterator[tuple[str, str]]:
    if card.awaiting_merge:
        yield "awaiting-merge", "claim"
    holder = card.claimed_by and card.stage != CLOSED and card.claimed_by.branch
    for each in card.elsewhere:
        if each.change != "changed" or each.place != holder:
            yield f"{_CHANGES[each.change]}:{each.place}", "elsewhere"


def _lines_facts(card: Card) -> Iterator[tuple[str, str]]:
    if card.awaiting_merge:
        yield "Awaiting merge", "closed on a branch, and not yet on the base"
    for each in card.elsewhere:
        column = f"{each.column}, " if each.column else ""
        worktree = f", in {each.worktree}" if each.branch and each.worktree else ""
        yield f"On {each.place}", f"{column}{each.change} by {each.author}, {each.time}{worktree}"


def facts(card: FullCard, labels: Mapping[Field, str] = {}) -> list[tuple[str, str]]:
    """A card's fields that have values, as (label, text). `labels` replace declared ones."""
    values = {field: getattr(card, field.name) for field in _FIRST}
    values[STATUS] = card.status or card.column
    if not card.blocked:
        labels = {**labels, BLOCKED_BY: "Was blocked by"}
    rows = [(labels.get(field, field.label), value) for field, value in values.items() if value]
    if card.claimed_by and card.stage != CLOSED:
        claim = card.claimed_by
        place = claim.worktree or f"a clone of {claim.holder}'s"
        rows.append(("Claimed by", f"{claim.branch or 'detached'} in {place}"))
    rows += _lines_facts(card)
    shown = {label.lower() for label, _ in rows}
    for field in DETAILS:
        if field is not POSITION and as_texts(value := card.details.get(field.name)):
            rows.append((labels.get(field, field.label), value))
            shown.update(_keys_also_in_extra(field))
    rows += (row for row in card.extra.items() if _as_words(row[0]) not in shown)
    return [
        (safe_line(str(label)), safe_line(", ".join(as_texts(value))))
        for label, value in (*rows, ("File", card.path))
        if value not in (None, "", (), [])
    ]


def _keys_also_in_extra(field: Field) -> list[str]:
    keys = (key for key in (field.ticket, field.note) if key and not key.is_native)
    return [_as_words(spelling) for key in keys for spelling in key.spellings]


def _as_words(key: object) -> str:
    return str(key).lower().replace("_", " ")


def comment_heading(comment: Comment) -> str:
    reply = f", in reply to #{comment.re}" if comment.re else ""
    return safe_line(f"#{comment.n} {comment.author}, {comment.date}{reply}")


def box_line(box: Box) -> str:
    return f"{box.n} [{'x' if box.done else ' '}] {box.text}"


def checklist_lines(card: FullCard) -> list[str]:
    """The boxes again, with the numbers that `dibs tick` takes."""
    done, total = card.checklist
    lines = [safe_line(box_line(box)) for box in card.boxes]
    return [f"--- Checklist: {done} of {total} done", "", *lines] if total else []


def card_page(card: FullCard) -> str:
    parts = [
        safe_line(f"{card.id} {card.title}"),
        "\n".join(f"{label}: {text}" for label, text in facts(card, _PIPED_LABELS)),
        safe(card.body.rstrip("\n")),
        *(f"--- {comment_heading(c)}\n\n{safe(c.body)}" for c in card.comments),
        "\n".join(checklist_lines(card)),
    ]
    return "\n\n".join(filter(None, parts))
