"""Other programs' keys are read, edited where they stand, and written as the project has them."""

import pytest

from dibs.model.board import Patch
from tests.support.vaults import note

UID = ("blockedBy:", '  - uid: "[[Dig]]"', "    reltype: FINISHTOSTART")


def test_tasknotes_keys_are_read_and_stay_in_extra(notes):
    card = notes.card(note("due: 2027-03-04T17:00", "scheduled: 2027-03-01", *UID, "deps: [a]"))
    assert (card.due_date, card.details["planned_date"]) == ("2027-03-04", "2027-03-01")
    assert card.blocked_by == ("Dig", "a")
    assert card.extra["due"] == "2027-03-04T17:00"


def test_jotters_key_counts_before_a_borrowed_one(notes):
    assert notes.card(note("due: 2027-01-01", "due_date: 2027-02-02")).due_date == "2027-02-02"


@pytest.mark.parametrize(
    ("before", "fields", "after"),
    [
        ("due: 2027-03-04", {"due_date": "2027-05-06"}, "due: 2027-05-06"),
        ("due: '2027-03-04'", {"due_date": "2027-05-06"}, "due: '2027-05-06'"),
        ("due: 2027-03-04T17:00", {"due_date": "2027-05-06"}, "due: 2027-05-06T17:00"),
        ("due: 2027-03-04T17:00", {"due_date": "2027-05-06T08:00"}, "due: 2027-05-06T08:00"),
        ("scheduled: 2027-03-04", {"planned_date": "2027-W10"}, "planned_date: 2027-W10"),
        ("due: 2027-03-04\na: b", {"due_date": None}, "a: b"),
        ("due: when it rains", {"due_date": None}, "due: when it rains"),
        ("paid: false", {"paid": "true"}, "paid: true"),
        ("paid: false", {"paid": "partly"}, "paid: partly"),
        ('paid: "false"', {"paid": "true"}, 'paid: "true"'),
        ("cost: 3", {"cost": "4.5"}, "cost: 4.5"),
        ("cost: 3", {"cost": "007"}, 'cost: "007"'),
        ("cost: much", {"cost": "4"}, 'cost: "4"'),
        ("seen: 2027-01-01", {"seen": "2027-02-02"}, "seen: 2027-02-02"),
        ("with: [a]", {"with": "[[b, c]], d"}, 'with: ["[[b, c]]", d]'),
    ],
)
def test_a_value_is_edited_where_it_stands_and_keeps_its_type(notes, before, fields, after):
    assert notes.edited(note(before), fields=fields) == note(after)


@pytest.mark.parametrize(
    ("neighbour", "written"),
    [
        ("scheduled: 2027-01-01", "scheduled: 2027-05-06"),
        ("dateModified: 2027-01-01T10:00:00Z", "scheduled: 2027-05-06"),
        ("scheduled: never", 'planned_date: "2027-05-06"'),
        ("plannedDate: 2027-01-01", 'planned_date: "2027-05-06"'),
    ],
)
def test_a_new_key_is_spelt_as_the_projects_other_notes_have_it(notes, neighbour, written):
    notes.write("p/other.md", note(neighbour))
    assert notes.edited(note("a: b"), fields={"planned_date": "2027-05-06"}) == note(
        "a: b", written
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2025-12-31T15:34:27.967+11:00", "2027-03-01T09:00:00.000+00:00"),
        ("2025-12-31T15:34:27Z", "2027-03-01T09:00:00Z"),
        ("2025-12-31T15:34", "2027-03-01T09:00:00"),
        ("2025-12-31", "2027-03-01"),
        ("last spring", "last spring"),
    ],
)
def test_an_edit_refreshes_date_modified_in_its_own_form(notes, monkeypatch, old, new):
    monkeypatch.setenv("DIBS_NOW", "2027-03-01T09:00:00Z")
    notes.write("p/n.md", note(f"dateModified: {old}"))
    notes.project().update("n", Patch(title="T"))
    assert notes.read("p/n.md") == note(f"dateModified: {new}", "title: T")
