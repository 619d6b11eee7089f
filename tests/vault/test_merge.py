import json

import pytest

from dibs.git.command import Git
from dibs.model.records import Sides
from tests.support.vaults import note


@pytest.fixture
def merge(notes):
    records, git = notes.vault().records(), Git(str(notes.path))
    return lambda *texts: records.merge("p/n.md", Sides(*texts, git.merge_text))


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("a: 1\nb: 1", "a: 2\nb: 1", "a: 1\nb: 2 # why", "a: 2\nb: 2 # why"),
        ("a: 1\n# why\nb: 1", "# why\nb: 1", "a: 1\n# why not\nb: 2", "# why not\nb: 2"),
        ("a: 1\nb: 1", "b: 1\na: 1", "a: 2\nb: 1", "b: 1\na: 2"),
        ("a: 1", "a: 1\nb: x", "a: 1\nb: x", "a: 1\nb: x"),
        ("status: todo", "status: done", "status: todo # why", "status: done # why"),
        ("tags: [a, b]", "tags: [b, c]", "tags: [a]", "tags: [c]"),
        ("tags: [a]", "tags: [a, b]", "tags: [] # why", "tags: [b] # why"),
        ("tags:\n- a\nz: 1", "z: 1", "tags:\n- a\n- b\nz: 1", "tags:\n- b\nz: 1"),
        ("blocked_by: [a]", "blocked_by: []", "blocked_by: [a, b]", "blocked_by: [b]"),
        ("status: todo", "status: done", "status: In Progress", "status: done"),
        ("status: open", "status: completed", "status: doing", "status: completed"),
        ("deps: [a]", "deps: [a, b]", "deps: []", "deps: [b]"),
        (
            "blockedBy:\n- uid: '[[a]]'\n- uid: b",
            "blockedBy:\n- uid: '[[a]]'\n- uid: b\n- uid: c",
            "blockedBy:\n- uid: '[[a]]'",
            "blockedBy:\n- uid: '[[a]]'\n- uid: c",
        ),
        (
            "complete_instances: [2027-01-01]",
            "complete_instances: [2027-01-01, 2027-01-08]",
            "complete_instances: []",
            "complete_instances: [2027-01-08]",
        ),
        (
            "dateModified: 2026-01-01T00:00:00.000+11:00",
            "dateModified: 2026-01-02T09:00:00.000+11:00",
            "dateModified: 2026-01-02T08:00:00Z",
            "dateModified: 2026-01-02T08:00:00Z",
        ),
        ("position: 1", "position: 30", "position: 4", "position: 4"),
        (
            "updated_at: 2026-01-01T00:00:00Z",
            "updated_at: 2026-01-02T09:00:00+05:00",
            "updated_at: '2026-01-02T08:00:00Z'",
            "updated_at: '2026-01-02T08:00:00Z'",
        ),
        ("a: |+\n  x\n\nb: 1", "a: |+\n  y\n\nb: 1", "a: |+\n  x\n\nb: 2", "a: |+\n  y\n\nb: 2"),
    ],
)
def test_changes_that_have_a_rule_merge_the_same_either_way(merge, base, ours, theirs, result):
    for one, other in ((ours, theirs), (theirs, ours)):
        assert merge(note(base), note(one), note(other))[:2] == (note(result), False)


def test_both_sides_may_give_a_plain_note_its_first_keys_and_edit_its_text(merge):
    ours = note("status: done", "tags: [a]", body="One!\n\nTwo\n")
    theirs = note("tags:", "  - b", "priority: high", body="One\n\nTwo!\n")
    expected = note("status: done", "tags: [a, b]", "priority: high", body="One!\n\nTwo!\n")
    assert merge("One\n\nTwo\n", ours, theirs)[:2] == (expected, False)


def test_one_field_changed_in_two_ways_conflicts_around_that_line_only(merge):
    merged = merge(*(note(f"a: {a}", f"status: {s}", "b: 1") for a, s in ("1x", "2y", "1z")))
    conflict = ("<<<<<<< ours", "status: y", "=======", "status: z", ">>>>>>> theirs")
    assert merged[:2] == (note("a: 2", *conflict, "b: 1"), True)


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("tags: [a]", "tags: [a, b] # mine", "tags: [a, c] # yours"),
        ("status: todo", "status: in-progress", "status: review"),
        ("status: todo", "status: done", "status: archive"),
        ("owner: a", "z: 1", "owner: yours"),
        ("position: 1", "position: 2", "position: yours"),
    ],
)
def test_no_text_is_dropped(merge, base, ours, theirs):
    merged = merge(note(base), note(ours), note(theirs))
    assert merged.conflicted and ours in merged.text and theirs in merged.text


def test_front_matter_in_braces_is_left_to_git(merge):
    assert merge(note("{a: 1}"), note("{a: 2}"), note("{a: 1, b: 1}")) is None


def test_ticks_of_neighbouring_boxes_are_both_kept(merge):
    base, ours, theirs, both = (
        note("a: 1", body=f"- [{a}] Read\n- [{b}] Write\n") for a, b in ("  ", "x ", " x", "xx")
    )
    assert merge(base, ours, theirs)[:2] == (both, False)


def test_a_change_inside_a_blockers_entry_is_never_dropped(merge):
    base, ours = "blockedBy:\n- uid: a", "blockedBy:\n- uid: b"
    theirs = "blockedBy:\n- uid: a\n  gap: P1D"
    for one, other in ((ours, theirs), (theirs, ours)):
        merged = merge(note(base), note(one), note(other))
        assert merged.conflicted and "gap: P1D" in merged.text


def test_a_merge_goes_by_the_stages_that_the_project_states(notes, merge):
    notes.write(
        "p/index.md", note("buckets: [a, {name: b, stage: active}, {name: c, stage: closed}]")
    )
    assert merge(*(note(f"status: {word}") for word in "abc"))[:2] == (note("status: c"), False)


def test_two_orders_merge_without_a_conflict(notes):
    texts = (
        '{"todo": ["a", "b"]}',
        '{"todo": ["b", "a"]}',
        '{"todo": ["a", "b", "c"], "x": ["d"]}',
    )
    merged = notes.vault().records().merge("p/.board.json", Sides(*texts, None))
    assert (json.loads(merged.text), merged.conflicted) == (
        {"todo": ["b", "a", "c"], "x": ["d"]},
        False,
    )
