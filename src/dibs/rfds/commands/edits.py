"""Changes to one RFD: its title, its state, and its end."""

import os

from dibs.core import files
from dibs.core.errors import InvalidInputError, NotFoundError, did_you_mean
from dibs.core.text import typed_line, typed_title
from dibs.formats.citations import rewrite
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.yaml.keys import find_key, with_value
from dibs.model.plan import Plan, command_line
from dibs.rfds import numbers, planning
from dibs.rfds.commands.allocation import Numbering
from dibs.rfds.document import additions, relinking, states, templates
from dibs.rfds.document import head as document
from dibs.rfds.layout import DETAILS, SKILL, Entry, Layout, join
from dibs.rfds.register import edit as register_edit
from dibs.rfds.register.reading import ALLOCATED, DELETED, Register, Row
from dibs.rfds.store import RfdStore


def retitle(store: RfdStore, reference: int | str, title: str) -> str:
    title = typed_title(title)

    def make(plan: Plan) -> None:
        layout = planning.begin(plan, store.layout())
        old = _find(plan, store, layout, reference)
        # One that has no number is cited by its name, which therefore stays.
        new = layout.entry(old.digits, title, old) if old.digits else old
        old_title = document.title_of(layout.read_main(old)[1], old.digits, old.slug)
        _retitle_files(plan, layout, relinking.Renaming(old, new), old_title, title)
        if not layout.plain:
            register, row = _row_of(store, layout, old)
            slug = register_edit.text_cell(new.slug)
            planning.write_register(plan, register_edit.set_cell(register, row, "slug", slug))
        _rewrite_links(plan, layout, relinking.Renaming(old, new), old_title or old.slug, title)
        if new.path != old.path:
            move(plan, layout, old, new)
            planning.vacate(plan, old.path)

    command = command_line("rfd", "retitle", reference, title)
    return str(planning.run(store.home, command, make).report["number"])


def set_state(store: RfdStore, reference: int | str, state: str) -> str:
    def make(plan: Plan) -> None:
        layout = store.layout()
        path = layout.main_file(_find(plan, store, layout, reference))
        word = _typed_state(state, plain=layout.plain)
        change = additions.with_state if layout.plain else document.with_state
        planning.edit(plan, path, lambda text: change(text, word))

    command = command_line("rfd", "state", reference, state)
    return str(planning.run(store.home, command, make).report["number"])


def delete(store: RfdStore, reference: int | str, recorded_in: int | str | None) -> str:
    def make(plan: Plan) -> None:
        layout = planning.begin(plan, store.layout())
        entry = _document_or_row(store, layout, reference)
        plan.report["number"] = entry.id
        if layout.plain:
            if entry.digits:
                Numbering(store.home, layout, None).issue(entry.number)
            if entry.is_file:
                plan.remove(entry.path)
            else:
                _remove_folder(plan, entry)
            plan.report["folder"] = layout.absolute(layout.folder)
            return
        register, row = _row_of(store, layout, entry)
        record = {"recorded_in": register_edit.number_cell(_record(store, entry, recorded_in))}
        retired = register_edit.move_row(register, row, DELETED, row.serial, record)
        planning.write_register(plan, retired)
        _remove_folder(plan, entry)

    options = ["--recorded-in", recorded_in] if recorded_in else []
    command = command_line("rfd", "delete", reference, *options, "--yes")
    with store.home.lock():
        report = planning.run(store.home, command, make).report
        if "folder" in report:  # even empty, it says where the next document goes
            files.make_folder(report["folder"])
    return str(report["number"])


def _remove_folder(plan: Plan, entry: Entry) -> None:
    for path in plan.files_below(entry.path):
        plan.remove(path)
    planning.vacate(plan, entry.path)


def move(plan: Plan, layout: Layout, old: Entry, new: Entry) -> None:
    if os.path.isdir(layout.absolute(old.path)):
        plan.move_folder(old.path, new.path)
    else:
        plan.move(old.path, new.path)


def _find(plan: Plan, store: RfdStore, layout: Layout, reference: int | str) -> Entry:
    entry = store.find(layout, reference)
    path, text = layout.read_main(entry)
    refuse_conflict_markers(text, path)
    plan.report["number"] = entry.id
    return entry


def _document_or_row(store: RfdStore, layout: Layout, reference: int | str) -> Entry:
    """A serial whose folder was removed by hand still has to be retired."""
    try:
        return store.find(layout, reference)
    except NotFoundError:
        if layout.plain:
            raise
        arc, digits = numbers.split_reference(reference)
        for register in store.registers(layout):
            row = register.rows.get(int(digits))
            if row and row.slug and row.state == ALLOCATED and arc in ("", register.arc):
                return Entry(digits, row.slug, join(layout.folder, f"{digits}-{row.slug}"))
        raise


def _row_of(store: RfdStore, layout: Layout, entry: Entry) -> tuple[Register, Row]:
    for register in store.registers(layout):
        row = register.rows.get(entry.number)
        if row and row.state == ALLOCATED:
            return register, row
    message = f"RFD {entry.digits} has a folder, but no row under Allocated"
    raise NotFoundError(message, "see how to mend that: dibs check")


def _record(store: RfdStore, entry: Entry, recorded_in: int | str | None) -> int:
    hint = f"name the RFD that says why: dibs rfd delete {entry.digits} --recorded-in NUMBER"
    if recorded_in is None:
        raise InvalidInputError("a deleted serial keeps a row, with the RFD that records why", hint)
    digits = numbers.split_reference(recorded_in)[1]
    if not numbers.is_site_number(digits) or digits == entry.digits:
        raise InvalidInputError(f"RFD {digits} can't record the end of RFD {entry.digits}", hint)
    layout = store.layout()
    if any(register.site == int(digits[0]) for register in store.registers(layout)):
        store.find(layout, digits)
    return int(digits)


def _typed_state(state: str, *, plain: bool) -> str:
    word = typed_line(state, "state")
    if plain and word:
        return word
    if word.lower() in states.STATES:
        return word.lower()
    nearest = did_you_mean(word.lower(), states.STATES)
    hint = f"did you mean {nearest}?" if nearest else f"use one of: {', '.join(states.STATES)}"
    raise InvalidInputError(f"{word!r} is not a state", hint)


def _retitle_files(
    plan: Plan, layout: Layout, change: relinking.Renaming, old_title: str, title: str
) -> None:
    old, new = change

    def retitled(text: str) -> str:
        return document.with_title(text, old.digits, title, old.slug)

    def renamed_skill(text: str) -> str:
        """A skill's heading and name are its own, unless they still follow the RFD's."""
        heading = document.find_heading(text, slug=old.slug)
        if heading and heading.whole.of(text) == old_title:
            text = heading.whole.replaced(text, title)
        name = find_key(text, "name")
        if not name or name.text != templates.skill_name(old.slug):
            return text
        return with_value(text, name, templates.skill_name(new.slug))

    planning.edit(plan, layout.main_file(old), retitled)
    if not layout.plain:
        planning.edit(plan, join(old.path, DETAILS), retitled)
        planning.edit(plan, join(old.path, SKILL), renamed_skill)


def _rewrite_links(
    plan: Plan, layout: Layout, change: relinking.Renaming, old_title: str, title: str
) -> None:
    finder = relinking.Relinker([change], layout.exists)
    is_moved = change.old.path != change.new.path
    for path in relinking.files_holding(plan.home, relinking.spellings(change.old)):
        if text := plan.read_text_file(path):
            changes = [*finder.edits(text, path, path)] if is_moved else []
            if old_title:
                changes += relinking.title_edits(text, finder.links(text, path), old_title, title)
            plan.write(path, rewrite(text, changes))
