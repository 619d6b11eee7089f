"""The agenda over every board, and quick add."""

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.model import agenda as sorting
from dibs.model.board import Patch
from dibs.model.fields import DUE, PLANNED, PRIORITY, field_named
from dibs.model.query import Query
from dibs.model.quick import understand
from dibs.workspace.cards import Cards


def agenda(cards: Cards, span: str, query: Query) -> sorting.Agenda:
    stores, project, today = cards.stores, cards.project, clock.today()
    boards = stores.boards(project) if project else stores.all_boards()
    found = cards.find(query, boards=[each for each in boards if project or not each.archived])
    return sorting.sort_out(found, span, today, found.problems)


def with_quick_title(patch: Patch) -> Patch:
    """`patch` with what its title says taken out of it. What was given by name counts first."""
    quick = understand(patch.title or "", clock.today())
    if not quick.title:
        raise InvalidInputError(
            f"{patch.title!r:.80} leaves no title", "add some words, or leave out --quick"
        )
    said = {PRIORITY: quick.priority, PLANNED: quick.planned_date, DUE: quick.due_date}
    given = set(map(field_named, patch.fields))
    fields = {field.name: value for field, value in said.items() if value and field not in given}
    tags = (*quick.tags, *patch.add_tags)
    return patch._replace(title=quick.title, add_tags=tags, fields={**fields, **patch.fields})
