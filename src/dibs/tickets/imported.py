"""A ticket that is linked to a GitHub issue gets its text from there, at every import."""

from dibs.core.errors import InvalidInputError
from dibs.tickets.format import Ticket
from dibs.tickets.reading import values_of


def guard_imported_text(ticket_id: str, before: Ticket, after: Ticket) -> None:
    """Refuse a change that the next import would undo."""
    if (after.head.title, after.body) != (before.head.title, before.body):
        refuse_if_imported(ticket_id, after)
    was, now = (values_of(ticket.head).known for ticket in (before, after))
    # The import keeps the text of a ticket whose author is not from GitHub.
    if "github" in now and "github" not in was and now.get("authors", "").startswith("gh:"):
        raise InvalidInputError(
            f"the next import would take the text of {ticket_id} for its own, and replace it",
            f"say that it is yours: dibs edit {ticket_id} --set GitHub=NUMBER --author NAME",
        )


def refuse_if_imported(ticket_id: str, ticket: Ticket) -> None:
    """The next import replaces such a ticket's text, so anything written here would be lost."""
    if issue := values_of(ticket.head).known.get("github", "").removeprefix("\\"):
        raise InvalidInputError(
            f"the text and comments of {ticket_id} come from GitHub issue {issue}",
            f"write on GitHub, then: dibs import github {issue.lstrip('#')}"
            f" (or cut the link: dibs edit {ticket_id} --unset GitHub)",
        )
