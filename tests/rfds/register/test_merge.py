import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dibs.git.command import Git
from dibs.model.records import Sides
from dibs.rfds.register import edit
from dibs.rfds.register.merge import conflict_sides, merge
from dibs.rfds.register.reading import read_register
from tests.support.rfds import array_register, row_register, usd_rows

SLUGS = {1000: "a", 1001: "b", 1002: "c"}
FORMS = [row_register(SLUGS), array_register(SLUGS, {1003: 1000})]


def changed(text, *steps):
    register = read_register(text, "")
    for action, serial, *slug in steps:
        if action == "add":
            register = edit.add_row(register, "allocated", serial, {"slug": edit.text_cell(*slug)})
        elif action == "retitle":
            register = edit.set_cell(register, register.rows[serial], "slug", edit.text_cell(*slug))
        elif action == "delete":
            record = {"recorded_in": edit.number_cell(1000)}
            register = edit.move_row(register, register.rows[serial], "deleted", serial, record)
        else:
            register = (
                edit.freeze(register, "Now") if action == "freeze" else edit.upgrade(register)
            )
    return register.text


def merged(base, ours, theirs):
    return merge("SERIALS.usda", Sides(base, ours, theirs, Git(".").merge_text))


def summary(text):
    return {
        n: (scope, v.get("recorded_in") or v["slug"]) for n, (scope, v) in usd_rows(text).items()
    }


STEPS = [
    *(("add", serial, f"new-{serial}") for serial in range(1004, 1009)),
    ("retitle", 1000, "other"),
    ("delete", 1001),
    ("delete", 1002),
    ("freeze", 0),
    ("upgrade", 0),
]


@settings(max_examples=150)
@given(st.sampled_from(FORMS), *[st.lists(st.sampled_from(STEPS), unique=True, max_size=4)] * 2)
def test_changes_to_different_rows_merge_the_same_either_way(base, mine, yours):
    ours, theirs = changed(base, *mine), changed(base, *yours)
    both = changed(base, *dict.fromkeys(mine + yours))
    for result in (merged(base, ours, theirs), merged(base, theirs, ours)):
        assert not result.conflicted
        assert summary(result.text) == summary(both)
        assert ("decommissioned" in result.text) == ("decommissioned" in both)


def test_comments_and_other_values_of_both_sides_survive():
    def annotated(serial):
        text = changed(FORMS[0], ("add", serial, "new"))
        extra = f'\n                    custom string level = "L{serial}"  # in {serial}'
        return text.replace('"new"', f'"new"{extra}')

    result = merged(FORMS[0], annotated(1004), annotated(1005))
    assert not result.conflicted
    assert all(f'"L{serial}"  # in {serial}' in result.text for serial in (1004, 1005))


def test_a_register_that_both_sides_started_gets_both_rows():
    result = merged("", row_register({1000: "a"}), row_register({1001: "b"}))
    assert (result.text, result.conflicted) == (row_register({1000: "a", 1001: "b"}), False)


@pytest.mark.parametrize("base", FORMS)
@pytest.mark.parametrize(
    ("mine", "yours", "way_out"),
    [
        ([("add", 1004, "x")], [("add", 1004, "y")], "dibs refresh"),
        ([("add", 1004, "x")], [("add", 1004, "y"), ("delete", 1004)], "dibs refresh"),
        ([("retitle", 1001, "x")], [("retitle", 1001, "y")], "keep the right one"),
        ([("retitle", 1001, "x")], [("delete", 1001)], "keep the right one"),
    ],
)
def test_one_serial_changed_in_two_ways_is_a_conflict_and_never_fused(base, mine, yours, way_out):
    ours, theirs = ("add", 1007, "ours"), ("add", 1008, "theirs")
    result = merged(base, changed(base, *mine, ours), changed(base, *yours, theirs))
    assert result.conflicted
    assert way_out in result.notes[0]
    kept, other = map(summary, conflict_sides(result.text))
    assert kept == summary(changed(base, *mine, ours, theirs))
    assert other == summary(changed(base, *yours, ours, theirs))
