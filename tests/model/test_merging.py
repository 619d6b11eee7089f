"""A field that is declared later merges by its rule, in tickets and in notes."""

import os

import pytest

from dibs.git.command import Git
from dibs.model.fields import Field, Key
from dibs.model.records import Sides
from dibs.model.value_types import DAY, NUMBER, TEXT, TIME, choice
from dibs.tickets import values
from dibs.tickets.merge.ticket import merge_ticket
from dibs.vault import keys
from dibs.vault.merge import merge_tasks
from tests.support.tickets import ticket_text
from tests.support.vaults import note


def ticket_with(value):
    return ticket_text().replace("- **Kind**", f"- **Size**: {value}\n- **Kind**")


def note_with(value):
    return note(f"size: [{value}]" if "," in value else f"size: {value}")


@pytest.mark.parametrize(
    ("merge", "written"), [(merge_ticket, ticket_with), (merge_tasks, note_with)]
)
@pytest.mark.parametrize(
    ("rule", "kind", "versions", "result"),
    [
        ("agree", NUMBER, ("5", "8", "3"), None),
        ("lowest", NUMBER, ("5", "10", "9"), "9"),
        ("lowest", NUMBER, ("5", "10", "some"), None),
        ("lowest", choice("small", "medium", "large"), ("large", "medium", "small"), "small"),
        ("latest", DAY, ("2026-01-09", "2026-01-02", "2026-01-03"), "2026-01-03"),
        (
            "latest",
            TIME,
            ("2026-01-01T00:00Z", "2026-01-02T09:00+05:00", "2026-01-02T08:00Z"),
            "2026-01-02T08:00Z",
        ),
        ("furthest stage", TEXT, ("todo", "done", "in-progress"), "done"),
        ("items", TEXT, ("a, b, c", "a, b", "b, c, d"), "b, d"),
    ],
)
def test_a_new_field_merges_by_its_rule(monkeypatch, merge, written, rule, kind, versions, result):
    field = Field("size", "Size", kind, Key("Size"), Key("size"), rule == "items", rule)
    for table in (values._BY_KEY, keys.BY_KEY, keys.BY_NAME):
        monkeypatch.setitem(table, "size", field)
    base, one, other = map(written, versions)
    for sides in ((one, other), (other, one)):
        merged = merge(Sides(base, *sides, Git(os.curdir).merge_text))
        if result:
            assert merged[:2] == (written(result), False)
        else:
            assert merged.conflicted and all(value in merged.text for value in versions[1:])
