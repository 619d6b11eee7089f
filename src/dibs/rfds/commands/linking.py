"""Relations between two documents, written at both ends."""

from typing import NamedTuple

from dibs.core.errors import InvalidInputError
from dibs.core.paths import TreePath
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.model.plan import Plan, command_line
from dibs.rfds import planning
from dibs.rfds.document import additions, fields, relations, states
from dibs.rfds.document import head as document
from dibs.rfds.document.relations import REVERSE, SUPERSEDED_BY, SUPERSEDES
from dibs.rfds.layout import Entry, Layout
from dibs.rfds.store import RfdStore, stated_links
from dibs.rfds.values import Link


class End(NamedTuple):
    """A document, which may be yet to be written."""

    entry: Entry
    path: TreePath
    title: str


def link(store: RfdStore, one: int | str, relation: str, other: int | str) -> str:
    relation = relations.typed_relation(relation)

    def make(plan: Plan) -> None:
        layout = store.layout()
        first, second = (read_end(store, layout, each) for each in (one, other))
        if first.entry == second.entry:
            raise InvalidInputError(
                f"{layout.label(first.entry)} can't be linked to itself", "name two documents"
            )
        if relation in (SUPERSEDES, SUPERSEDED_BY):
            pair = (first, second) if relation == SUPERSEDES else (second, first)
            _refuse_mutual_succession(layout, *pair)
        plan.report["number"] = first.entry.id
        plan_end(plan, store, layout, first, relation, second)
        plan_end(plan, store, layout, second, REVERSE[relation], first)

    command = command_line("rfd", "link", one, relation, other)
    return str(planning.run(store.home, command, make).report["number"])


def _refuse_mutual_succession(layout: Layout, later: End, earlier: End) -> None:
    """Two numbers in the wrong order would otherwise leave neither document in force."""
    for end, relation, other in ((earlier, SUPERSEDES, later), (later, SUPERSEDED_BY, earlier)):
        if Link(relation, other.entry.id) in stated_links(layout, layout.read(end.path), end.path):
            raise InvalidInputError(
                f"{layout.label(earlier.entry)} supersedes {layout.label(later.entry)} already",
                f"if that is wrong, take it out of both first: dibs rfd edit {end.entry.id}",
            )


def read_end(store: RfdStore, layout: Layout, reference: int | str) -> End:
    entry = store.find(layout, reference)
    path, text = layout.read_main(entry)
    refuse_conflict_markers(text, path)
    return End(entry, path, document.title_of(text, entry.digits, entry.slug) or entry.slug)


def plan_end(
    plan: Plan, store: RfdStore, layout: Layout, end: End, relation: str, other: End
) -> None:
    """Have one document state a relation to another, unless it does already."""

    def change(text: str) -> str:
        if Link(relation, other.entry.id) in stated_links(layout, text, end.path):
            return _marked(text, plain=layout.plain) if relation == SUPERSEDED_BY else text
        if layout.plain:
            return with_relation(layout, text, end.path, relation, other)
        return _in_site(text, relation, layout.label(other.entry), store.readme_lines)

    planning.edit(plan, end.path, change)


def with_relation(layout: Layout, text: str, path: TreePath, relation: str, other: End) -> str:
    written = additions.link(layout, text, path, other.entry, other.title)
    citation = additions.citation(layout, other.entry, path)
    if relation != SUPERSEDED_BY:
        return additions.with_relation(text, relation, written, citation)
    state = states.find_state(text)
    in_a_field = bool(state and state.style == states.FIELD) and _has_successor_fields(layout)
    return additions.superseded(text, written, citation, in_a_field=in_a_field)


def _has_successor_fields(layout: Layout) -> bool:
    """Whether the folder says `Superseded by` in a field of its own, and not in the state."""
    pattern = relations.key_pattern(SUPERSEDED_BY)
    return any(fields.find_field(text, pattern) for _, _, text in layout.texts())


def _marked(text: str, *, plain: bool) -> str:
    state = states.find_state(text)
    word = state.word if state else ""
    if word.lower().startswith(("super", "replaced", "moved")):
        return text
    if not plain:
        return document.with_state(text, "moved")
    return additions.with_state(text, "superseded" if word.islower() else "Superseded")


def _in_site(text: str, relation: str, label: str, most_lines: int) -> str:
    said = f"({relations.phrase(relation).lower()} {label})"
    if relation == SUPERSEDED_BY:
        return document.with_state(text, f"moved {said}")
    longer = additions.with_relation(text, relation, label, label)
    state = states.find_state(text)
    # On the state's own line, if more lines would take the README over its limit.
    if state and longer.count("\n") > most_lines >= text.count("\n"):
        return document.with_state(text, f"{state.value} {said}", whole=True)
    return longer
