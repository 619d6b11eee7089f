"""Puts an issue's text into its ticket, and keeps whatever was written here."""

from collections import Counter
from collections.abc import Callable, Sequence

from dibs.core import clock
from dibs.importers.github.issues import AUTHOR_PREFIX, Texts
from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.field_lines import first_value
from dibs.tickets.format import Ticket, parse

_KEPT = "*Before this ticket was linked to GitHub, it said:*"
_REPLACED = "*An import from GitHub replaced this text, which may have been edited here:*"


def hand_edits(ticket: Ticket, is_from_github: Callable[[str], bool]) -> list[str]:
    """The parts that an import would replace, and that GitHub is not known to have written."""
    if _has_own_text(ticket) and not all(map(is_from_github, (ticket.head.title, ticket.body))):
        return []  # it was linked by hand, and `with_texts` keeps all of its text
    edits = [
        f"### {comment.author}, {comment.date}\n\n{comment.body}"
        for comment in ticket.comments[last_local(ticket.comments) :]
        if not is_from_github(comment.body)
    ]
    if not is_from_github(ticket.head.title) or (ticket.body and not is_from_github(ticket.body)):
        edits.insert(0, _head(ticket))
    return edits


def with_texts(ticket: Ticket, texts: Texts, edits: Sequence[str] = ()) -> str:
    """The thread stays as it is down to its last local comment, so no reply loses its number.

    `edits` are kept in a comment.
    """
    if _has_own_text(ticket) and (ticket.head.title, ticket.body) != (texts.title, texts.body):
        ticket = _with_comment(ticket, f"{_KEPT}\n\n{_head(ticket)}")
    elif edits:
        ticket = parse(_cut_thread(ticket, last_local(ticket.comments)))
        ticket = _with_comment(ticket, "\n\n".join([_REPLACED, *edits]))
    comments, kept = ticket.comments, last_local(ticket.comments)
    wanted = _without(texts.comments, comments[:kept])
    text = ticket.text
    if list(map(_said, wanted)) != list(map(_said, comments[kept:])):
        text = edit.append_comments(_cut_thread(ticket, kept), wanted)
    if texts.title != ticket.head.title:
        text = edit.set_title(text, texts.title)
    return edit.set_body(text, texts.body)


def last_local(comments: Sequence[Comment]) -> int:
    """The number of the last comment that was written here, or 0."""
    return max((comment.n for comment in comments if _is_local(comment)), default=0)


def _head(ticket: Ticket) -> str:
    return f"### {ticket.head.title}\n\n{ticket.body}".rstrip("\n")


def _has_own_text(ticket: Ticket) -> bool:
    """Whether the title and description may have been written here, and not by an import."""
    if local := [comment for comment in ticket.comments if _is_local(comment)]:
        # A linked ticket takes no comments, so a later one means that the link was cut.
        return not local[-1].body.startswith((_KEPT, _REPLACED))
    return not _author(ticket).startswith(AUTHOR_PREFIX)


def _with_comment(ticket: Ticket, body: str) -> Ticket:
    author = _author(ticket)
    if not author or author.startswith(AUTHOR_PREFIX):
        author = "unknown"
    comment = Comment(len(ticket.blocks) + 1, author, clock.stamp(clock.now()), None, body)
    return parse(edit.append_comments(ticket.text, [comment]))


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
