"""Puts an issue's text into its ticket, and keeps whatever was written here."""

from collections import Counter
from collections.abc import Sequence

from dibs.core import clock
from dibs.importers.github.issues import AUTHOR_PREFIX, Texts
from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.field_lines import first_value
from dibs.tickets.format import Ticket, parse

_KEPT = "*Before this ticket was linked to GitHub, it said:*"


def with_texts(ticket: Ticket, texts: Texts) -> str:
    """The thread stays as it is down to its last local comment, so no reply loses its number."""
    if _has_own_text(ticket) and (ticket.head.title, ticket.body) != (texts.title, texts.body):
        ticket = parse(edit.append_comments(ticket.text, [_as_comment(ticket)]))
    comments = ticket.comments
    kept = max((comment.n for comment in comments if _is_local(comment)), default=0)
    wanted = _without(texts.comments, comments[:kept])
    text = ticket.text
    if list(map(_said, wanted)) != list(map(_said, comments[kept:])):
        text = edit.append_comments(_cut_thread(ticket, kept), wanted)
    if texts.title != ticket.head.title:
        text = edit.set_title(text, texts.title)
    return edit.set_body(text, texts.body)


def _has_own_text(ticket: Ticket) -> bool:
    """Whether the title and description may have been written here, and not by an import."""
    if local := [comment for comment in ticket.comments if _is_local(comment)]:
        # A linked ticket takes no comments, so a later one means that the link was cut.
        return not local[-1].body.startswith(_KEPT)
    return not _author(ticket).startswith(AUTHOR_PREFIX)


def _as_comment(ticket: Ticket) -> Comment:
    author = _author(ticket)
    if not author or author.startswith(AUTHOR_PREFIX):
        author = "unknown"
    body = f"{_KEPT}\n\n### {ticket.head.title}\n\n{ticket.body}".rstrip("\n")
    return Comment(len(ticket.blocks) + 1, author, clock.stamp(clock.now()), None, body)


def _cut_thread(ticket: Ticket, kept: int) -> str:
    if not kept:
        return edit.without_comments(ticket.text)
    return ticket.text[: ticket.blocks[kept - 1].end].rstrip("\n") + "\n"


def _without(comments: Sequence[Comment], present: Sequence[Comment]) -> list[Comment]:
    left = Counter(map(_said, present))
    missing = []
    for comment in comments:
        left[_said(comment)] -= 1
        if left[_said(comment)] < 0:
            missing.append(comment)
    return missing


def _said(comment: Comment) -> tuple[str, str, str]:
    return comment.author, comment.date, comment.body


def _is_local(comment: Comment) -> bool:
    return not comment.author.startswith(AUTHOR_PREFIX)


def _author(ticket: Ticket) -> str:
    return first_value(ticket.head.fields, "authors") or ""
