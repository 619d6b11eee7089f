"""The tools for tickets and tasks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import split_commas
from dibs.mcp.arguments import flag, number, numbers, objects, pairs, text, texts
from dibs.mcp.team import ALL_BRANCHES
from dibs.mcp.tool import DIRECTORY, PAGE_SIZE, PAGING, PROJECT, Answer, Tool, page, warnings
from dibs.model.arguments import ARGUMENTS, typed_items
from dibs.model.card import Card, FullCard, as_texts
from dibs.workspace.api import Workspace, stores_of

_MOST_NAMED = 5
_NODES_A_PAGE = 100

_PLACE = {**PROJECT, **DIRECTORY}
_ID = {"id": text("Like T-02wt0kx.")}
_FIELDS = {
    "title": text("One line."),
    "body": text("Markdown."),
    **{name: (texts if field.many else text)(field.help) for name, field in ARGUMENTS.items()},
    "set": pairs("Other fields."),
}
_FILTERS = {
    "kind": texts("Any of these."),
    "tag": texts("All of these."),
    "where": pairs("Key to value or values."),
    "priority": texts("Any of these."),
    "parent": text("Its children."),
    "assignee": texts("Names, me or none."),
    "due_before": text("This day or earlier."),
    "due_after": text("This day or later."),
    "sort": texts("Like priority; -due reverses."),
}


def ticket_create(workspace: Workspace, title: str, **fields: Any) -> Answer:
    """File a ticket. Search with ticket_list first, so as not to file it twice. The id is final,
    and safe to cite at once."""
    return _written(workspace, workspace.add(title, **_changes(fields)))


def ticket_create_many(workspace: Workspace, tickets: list[Any]) -> Answer:
    """File a whole plan in one call: all of it or, if any item is wrong, none."""
    return _all_written(workspace.add_all(tickets))


def ticket_tick(workspace: Workspace, id: str, boxes: list[int], undo: bool = False) -> Answer:
    """Tick checklist boxes. Use it as you finish each step."""
    return _written(workspace, workspace.tick(id, *boxes, undo=undo))


def ticket_list(
    workspace: Workspace, search: str = "", limit: int = PAGE_SIZE, offset: int = 0, **given: Any
) -> Answer:
    """List or search tickets in board order, without their text. To take work, use ticket_next."""
    if given.get("agenda"):
        return _agenda(workspace, given | ({"search": search} if search else {}), limit, offset)
    given.pop("agenda", None)
    filters = _filters(given)
    found = workspace.search(search, **filters) if search.strip() else workspace.list(**filters)
    # A server holds its cards in full, so the short form has to be asked for.
    return page("cards", found.cards, Card.to_json, limit, offset) | warnings(found.problems)


def ticket_show(
    workspace: Workspace, id: str, related: bool = False, all_branches: bool = False
) -> Answer:
    """Read one ticket with its text and comments. Use it before you work on or edit one."""
    card = workspace.show(id, all_branches=all_branches)
    family = workspace.related(card, all_branches=all_branches).to_json() if related else {}
    return card.to_json() | family | _file(workspace, card) | warnings(card.warnings)


def ticket_graph(workspace: Workspace, id: str | None = None, offset: int = 0) -> Answer:
    """What waits on what, in the open work or around one ticket."""
    graph = workspace.graph(id)
    answer = page("nodes", graph.nodes, lambda node: node.to_json(), _NODES_A_PAGE, offset)
    ids = {node["id"] for node in answer["nodes"]}
    edges = [edge.to_json() for edge in graph.edges if edge.target in ids]
    return answer | {"edges": edges} | warnings(graph.problems)


def ticket_comment(workspace: Workspace, id: str, body: str, **options: Any) -> Answer:
    """Add a comment to a ticket. Use it to record progress and findings."""
    card = workspace.comment(id, body, **options)
    return _written(workspace, card) | {"comment": len(card.comments)}


def ticket_close(
    workspace: Workspace, id: str, message: str | None = None, **options: Any
) -> Answer:
    """Close a ticket. Use it when the work is finished, and commit the file with it."""
    return _written(workspace, workspace.close(id, comment=message, **options)[0])


def ticket_edit(workspace: Workspace, id: str, also: Sequence[str] = (), **changes: Any) -> Answer:
    """Change only the given parts of a ticket. Use status to start (and claim) or reopen it. body
    replaces the whole description."""
    if not changes.keys() - {"force", "if_version"}:
        raise InvalidInputError("there is nothing to change", "give a title, body, status or field")
    if also:
        return _all_written(workspace.edit([id, *also], **_changes(changes)))
    return _written(workspace, workspace.edit(id, **_changes(changes)))


def ticket_next(workspace: Workspace, claim: bool = True, **given: Any) -> Answer:
    """Claim and start the first ticket that is ready, and read it. No other worktree gets the
    same one. The id is null if nothing is ready."""
    found = workspace.next(claim=claim, **_filters(given))
    answer = found.card.to_json() | _file(workspace, found.card) if found.card else {"id": None}
    notes = [] if found.card else ["nothing is ready; ticket_list shows what is blocked or claimed"]
    if found.only_on_base:
        named = ", ".join(found.only_on_base[:_MOST_NAMED])
        notes.append(f"merge the base in to work on its ready tickets, such as {named}")
    if found.passed_over:
        named = ", ".join(found.passed_over[:_MOST_NAMED])
        notes.append(f'urgent, and ready too: {named}; sort ["priority"] takes such work first')
    problems = [*found.problems, *(found.card.warnings if found.card else ())]
    return answer | ({"notes": notes} if notes else {}) | warnings(problems)


def _agenda(workspace: Workspace, given: Mapping[str, Any], limit: int, offset: int) -> Answer:
    """One page of all four lists, in which each card says which it is in."""
    usable = {"agenda", "kind", "tag", "where", "priority"}
    if other := min((name for name in given if given[name] and name not in usable), default=None):
        raise InvalidInputError(f"an agenda takes no {other}", f"leave out {other}, or agenda")
    filters = _filters(given)
    chosen = {
        name: filters[name] for name in ("kind", "tags", "where", "priority") if name in filters
    }
    found = workspace.agenda(given["agenda"], **chosen)
    rows = [(name, card) for name, cards in found.lists().items() for card in cards]
    answer = page("cards", rows, lambda r: {"agenda": r[0], **Card.to_json(r[1])}, limit, offset)
    return answer | warnings(found.problems)


def _written(workspace: Workspace, card: FullCard) -> Answer:
    """The card less its text, which the agent has already and would pay for again."""
    answer = card.to_json() | _file(workspace, card)
    del answer["body"], answer["comments"]
    answer.pop("boxes", None)
    return answer | warnings(card.warnings)


def _all_written(cards: Sequence[FullCard]) -> Answer:
    problems = [problem for card in cards for problem in card.warnings]
    return {"cards": list(map(Card.to_json, cards))} | warnings(problems)


def _file(workspace: Workspace, card: FullCard) -> Answer:
    """`path` is the same in every worktree, so this tells an agent which one it has reached."""
    if not card.is_here:
        return {"file": None}
    root = stores_of(workspace)[0].boards(card.project)[0].root
    return {"file": os.path.normpath(os.path.join(root, card.path))}


def _changes(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as the library takes them."""
    changes = {}
    for name, value in given.items():
        if field := ARGUMENTS.get(name):
            changes[str(field.argument)] = typed_items(field, value) if field.many else value
        elif name == "untag":
            changes[name] = split_commas(",".join(value))
        else:
            changes["fields" if name == "set" else name] = value
    return changes


def _filters(given: Mapping[str, Any]) -> dict[str, Any]:
    filters = dict(given)
    filters["assignees"] = filters.pop("assignee", ())
    for name, argument in (("status", "status"), ("kind", "kind"), ("tag", "tags")):
        filters[argument] = split_commas(",".join(filters.pop(name, ())))
    filters["where"] = {key: _wanted(value) for key, value in given.get("where", {}).items()}
    return filters


def _wanted(value: Any) -> list[str]:
    """One value or a list, as text. Null asks for cards without the key."""
    items = value if isinstance(value, list) and value else [value]
    return [", ".join(as_texts(item)) for item in items]


TOOLS = (
    Tool(
        ticket_create,
        "adds",
        {**_FIELDS, "quick": flag("Read #tag p1 friday !due in title."), **_PLACE},
        ("title",),
    ),
    Tool(
        ticket_create_many,
        "adds",
        {
            "tickets": objects(
                "ticket_create's arguments; a ref names one for parent, blocked_by."
            ),
            **_PLACE,
        },
        ("tickets",),
    ),
    Tool(
        ticket_tick,
        "adds",
        {**_ID, "boxes": numbers("Their n in ticket_show."), "undo": flag("Clear them."), **_PLACE},
        ("id", "boxes"),
    ),
    Tool(
        ticket_list,
        "reads",
        {
            "search": text("Words to find, in comments too."),
            "status": texts("Any of these."),
            **_FILTERS,
            "open": flag("Not closed."),
            "agenda": text("today, tomorrow, week or month."),
            "closed_since": text("A day."),
            "ready": flag("What ticket_next could choose."),
            **ALL_BRANCHES,
            **PAGING,
            **_PLACE,
        },
    ),
    Tool(
        ticket_show,
        "reads",
        {**_ID, **ALL_BRANCHES, "related": flag("Add children and blocks."), **_PLACE},
        ("id",),
    ),
    Tool(ticket_graph, "reads", {"id": text("A ticket."), "offset": PAGING["offset"], **_PLACE}),
    Tool(
        ticket_comment,
        "adds",
        {
            **_ID,
            "body": text("Markdown."),
            "re": number("The n of the comment it answers.", 1),
            "author": _FIELDS["author"],
            **_PLACE,
        },
        ("id", "body"),
    ),
    Tool(
        ticket_close,
        "replaces",
        {
            **_ID,
            "resolution": text("wont-fix, if not completed."),
            "duplicate_of": text("The original's id."),
            "message": text("A last comment."),
            "end_series": flag("Stop it repeating."),
            **_PLACE,
        },
        ("id",),
    ),
    Tool(
        ticket_edit,
        "replaces",
        {
            **_ID,
            **_FIELDS,
            "also": texts("More ids to change alike."),
            "block_on": texts("Blockers to add."),
            "unblock": texts("Blockers to remove."),
            "untag": texts("Tags to remove."),
            "unset": texts("Fields to remove."),
            "rename": flag("Name the file after the title."),
            "if_version": text("The version you read; refuses any other."),
            "force": flag("Take over another's claim."),
            **_PLACE,
        },
        ("id",),
    ),
    Tool(
        ticket_next,
        "replaces",
        {
            "claim": flag("false only looks."),
            "mine": flag("Yours first; never another's."),
            "local": flag("Claim without the remote."),
            **_FILTERS,
            **_PLACE,
        },
    ),
)
