"""Cards as plain text, for pipes."""

from collections.abc import Iterator, Sequence

from dibs.cli.output import safe, safe_line
from dibs.model.card import Card, Comment, FullCard, as_texts
from dibs.model.columns import CLOSED

_LABELS = {"github": "GitHub", "due_date": "Due"}
_UNSHOWN = ("position",)


def card_lines(cards: Sequence[Card]) -> Iterator[str]:
    """Id, column, kind, title and any badges, between tabs."""
    several = spans_projects(cards)
    for card in cards:
        cells = [card.id, card.column, card.kind or "-", card.title]
        if marks := badges(card, with_project=several):
            cells.append(" ".join([text for text, _ in marks]))
        yield "\t".join(cells if "".join(cells).isprintable() else map(safe_line, cells))


def spans_projects(cards: Sequence[Card]) -> bool:
    return bool(cards) and cards[0].project != cards[-1].project


def badges(card: Card, *, with_project: bool = False) -> list[tuple[str, str]]:
    """What else a list says of a card: (text, what it is)."""
    marks = [(f"#{tag}", "tag") for tag in card.tags]
    if card.priority:
        marks.append((f"!{card.priority}", "priority"))
    if card.due_date:
        marks.append((f"due:{card.due_date}", "due"))
    if card.blocked and card.stage != CLOSED:
        marks.append(("blocked", "blocked"))
    if card.claimed_by and card.stage != CLOSED:
        marks.append((f"@{card.claimed_by.branch or card.claimed_by.worktree}", "claim"))
    if with_project:
        marks.append((f"[{card.project}]", "project"))
    return marks


def facts(card: FullCard) -> list[tuple[str, str]]:
    """A card's fields that have values, as (label, text)."""
    claim = None if card.stage == CLOSED else card.claimed_by
    rows = {
        "Status": card.status or card.column,
        "Kind": card.kind,
        "Priority": card.priority,
        "Due": card.due_date,
        "Tags": card.tags,
        "Blocked by" if card.blocked else "Was blocked by": card.blocked_by,
        "Claimed by": claim and f"{claim.branch or 'detached'} in {claim.worktree}",
    }
    shown = {label.lower() for label, value in rows.items() if value}
    extra = [
        row for row in card.extra.items() if str(row[0]).lower().replace("_", " ") not in shown
    ]
    details = (item for item in card.details.items() if item[0] not in _UNSHOWN)
    labelled = [(_LABELS.get(k) or k.replace("_", " ").capitalize(), v) for k, v in details]
    return [
        (safe_line(str(label)), safe_line(", ".join(as_texts(value))))
        for label, value in (*rows.items(), *labelled, *extra, ("File", card.path))
        if value not in (None, "", (), [])
    ]


def comment_heading(comment: Comment) -> str:
    reply = f", in reply to #{comment.re}" if comment.re else ""
    return safe_line(f"#{comment.n} {comment.author}, {comment.date}{reply}")


def card_page(card: FullCard) -> str:
    parts = [
        safe_line(f"{card.id} {card.title}"),
        "\n".join(f"{label}: {text}" for label, text in facts(card)),
        safe(card.body.rstrip("\n")),
        *(f"--- {comment_heading(c)}\n\n{safe(c.body)}" for c in card.comments),
    ]
    return "\n\n".join(filter(None, parts))
