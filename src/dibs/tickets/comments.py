"""Adding to a ticket's thread, and redacting it."""

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.format import Ticket
from dibs.tickets.imported import refuse_if_imported
from dibs.tickets.patching import typed_body

_MARKERS = {reason: f"*[redacted: {reason}]*" for reason in ("deleted", "off-topic", "spam")}


def with_comment(ticket_id: str, ticket: Ticket, body: str, re: int | None, author: str) -> str:
    text = typed_body(body, "comment")
    if not text.strip():
        raise InvalidInputError("the comment is empty", "give some text")
    refuse_if_imported(ticket_id, ticket)
    if re is not None:
        _require_comment(ticket_id, ticket, re)
    comment = Comment(len(ticket.blocks) + 1, author, clock.stamp(clock.now()), re, text)
    return edit.append_comments(ticket.text, [comment])


def with_redaction(ticket_id: str, ticket: Ticket, n: int, reason: str) -> str:
    if reason not in _MARKERS:
        raise InvalidInputError(f"{reason!r} is not a reason", f"use one of: {', '.join(_MARKERS)}")
    refuse_if_imported(ticket_id, ticket)
    _require_comment(ticket_id, ticket, n)
    return edit.set_comment_text(ticket.text, n, _MARKERS[reason])


def is_redacted(body: str) -> bool:
    return body in _MARKERS.values()


def _require_comment(ticket_id: str, ticket: Ticket, n: int) -> None:
    if not 1 <= n <= len(ticket.blocks):
        raise InvalidInputError(
            f"{ticket_id} has no comment #{n}: it has {len(ticket.blocks) or 'none'}",
            f"see the thread: dibs show {ticket_id}",
        )
