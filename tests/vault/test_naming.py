"""Closing a note reads only the notes that may name it."""

import pytest

import dibs


@pytest.mark.parametrize(
    ("name", "parent"),
    [
        ("Big plan", '"[[big\n  plan]]"'),
        ("Big plan", '"[it](Big%20plan.md)"'),
        ("Ada's plan", "'[[Ada''s plan]]'"),
        ("Cafe\u0301 plan", '"[[Caf\\u00e9 plan]]"'),
        ("Caf\u00e9 plan", '"[[Cafe\u0301 plan]]"'),
        ("计划", '"[[\\u8ba1\\u5212]]"'),
    ],
)
def test_an_open_child_is_found_however_it_spells_its_parent(folder, name, parent):
    folder.write(f"work/{name}.md", "---\nstatus: todo\n---\n")
    folder.write("work/Step.md", f"---\nstatus: todo\nparent: {parent}\n---\n")
    [closed] = dibs.open(folder, vault=".").close(name)
    assert [warning.code for warning in closed.warnings] == ["open-children"]
