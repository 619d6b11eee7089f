import os

import pytest

import dibs
from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, NotFoundError
from dibs.model.board import Patch, Place
from tests.support.vaults import note


def changed_by(notes, action, *args):
    before = notes.snapshot()
    action(*args)
    return sorted(path for path, data in notes.snapshot().items() if before.get(path) != data)


@pytest.mark.parametrize(
    ("place", "order", "changed"),
    [
        (Place(), "zabcde", ["p/z.md"]),
        (Place(after="e"), "abcdez", []),
        (Place(after="a"), "azbcde", ["p/.board.json"]),
        (Place(before="d"), "abczde", ["p/.board.json"]),
    ],
)
def test_a_move_between_ties_writes_no_other_note(notes, place, order, changed):
    for name in "abcdez":
        notes.write(f"p/{name}.md", "")
    assert changed_by(notes, notes.project().place, "z", None, place) == changed
    assert notes.ids() == list(order)


def test_a_broken_order_file_is_named_and_never_written(notes):
    for name in "abz":
        notes.write(f"p/{name}.md", "")
    notes.write("p/.board.json", '{"todo": 1}')
    assert notes.ids() == list("abz")
    assert notes.problems() == [("unreadable", "warning", "p/.board.json", None)]
    notes.refusal(FileError, notes.project().place, "z", None, Place(after="a"))


def test_a_neighbour_that_shares_its_id_is_not_listed(notes):
    for name, task_id in zip("abcde", "aabcd", strict=True):
        notes.write(f"p/{name}.md", note(f"id: {task_id}"))
    notes.write("p/z.md", "")
    notes.write("p/f.md", "")
    notes.refusal(DuplicateIdError, notes.project().place, "z", None, Place(before="b"))


def test_a_task_put_beside_another_joins_its_column(notes):
    notes.write("p/a.md", note("status: Waiting", "position: 10"))
    notes.write("p/b.md", note("status: Waiting", "position: 20"))
    notes.write("p/c.md", "")
    project = notes.project()
    notes.refusal(InvalidInputError, project.place, "c", "done", Place(after="a"))
    notes.refusal(InvalidInputError, project.place, "c", None, Place(after="c"))
    notes.refusal(NotFoundError, project.place, "c", None, Place(after="x"))
    assert changed_by(notes, project.place, "c", None, Place(after="a")) == ["p/c.md"]
    assert notes.read("p/c.md") == note("status: Waiting", "position: 15")


def test_a_status_must_be_a_column_or_one_that_a_task_stands_in(notes):
    notes.write(
        "p/index.md", note("buckets:", "- name: shipped", "- {name: ideas, is_default: true}")
    )
    notes.write("p/a.md", note("status: On hold"))
    project = notes.project()
    assert project.create(Patch(title="T"), "b").status == "ideas"
    error = notes.refusal(InvalidInputError, project.update, "b", Patch(status="done"))
    assert error.hint == "use one of: shipped, ideas, On hold"
    assert project.update("b", Patch(status="on-hold")).column == "On hold"


@pytest.fixture
def moving(notes):
    notes.write("p/My note.md", note("id: a", "project_id: p # was", "attachments: [1.png, 2.png]"))
    notes.write("p/attachments/a/1.png", "one")
    notes.write("p/attachments/a/2.png", "two")
    return lambda: notes.vault().move_task("p", "a", notes.project("q"), Patch(status="done"))


MOVED = {
    "q/My note.md": note(
        "id: a", "project_id: q # was", "attachments: [1.png, 2.png]", "status: done"
    ).encode(),
    "q/attachments/a/1.png": b"one",
    "q/attachments/a/2.png": b"two",
}


def test_a_move_to_another_project_takes_the_attachments_along(notes, moving):
    assert (moving().project, notes.snapshot()) == ("q", MOVED)
    assert os.listdir(notes.path / "p") == []


@pytest.mark.parametrize("failing", range(4))
def test_a_move_that_is_cut_short_leaves_one_task_and_can_be_run_again(
    notes, moving, monkeypatch, failing
):
    calls = iter(range(9))

    def cut_short(real):
        def call(*args):
            if next(calls) == failing:
                raise KeyboardInterrupt
            real(*args)

        return call

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "rename", cut_short(os.rename))
        patch.setattr(os, "replace", cut_short(os.replace))
        moving()
    assert notes.ids("p") + notes.ids("q") == ["a"]
    moving()
    assert notes.snapshot() == MOVED


@pytest.mark.parametrize(
    ("path", "text", "error"),
    [
        ("q/A.md", "", DuplicateIdError),
        ("q/other.md", note("id: a"), DuplicateIdError),
        ("q/My note.md", note("id: b"), DuplicateIdError),
        ("q/attachments/a/2.png", "theirs", FileError),
    ],
)
def test_a_move_overwrites_nothing(notes, moving, path, text, error):
    notes.write(path, text)
    notes.refusal(error, moving)


def test_a_move_never_replaces_text_that_stands_in_position(notes):
    person = note("type: person", "position: Senior Engineer")
    for name in "acdez":
        notes.write(f"p/{name}.md", "")
    notes.write("p/b.md", person)
    project = notes.project()
    refusal = notes.refusal(FileError, project.place, "b", None, Place())
    assert refusal.message.startswith("p/b.md: has text in `position`")

    project.place("z", None, Place(after="b"))
    project.place("a", None, Place(before="d"))
    assert notes.ids() == list("bzcade")
    assert notes.read("p/b.md") == person


@pytest.mark.parametrize("moving", ["e1", "Child"])
def test_a_child_keeps_its_parent_when_either_moves(notes, moving):
    notes.write("p/Epic.md", note("id: e1"))
    notes.write("p/Child.md", note("parent: e1"))
    notes.write("q/index.md", "")
    notes.vault().move_task("p", moving, "q", Patch())
    assert dibs.open(notes, vault=".").show("Child").parent == "Epic"


@pytest.mark.parametrize("in_the_way", ["q/attachments/b/x.png", "q/Two.md", "r/Two.md"])
def test_no_task_moves_if_one_of_several_cannot(notes, in_the_way):
    notes.write("p/a.md", "")
    notes.write("p/Two.md", note("id: b", "attachments: [x.png]"))
    notes.write("p/attachments/b/x.png", "")
    notes.write("q/index.md", "")
    notes.write(in_the_way, note("id: c"))
    ids = ["a", "b", "c"] if in_the_way.startswith("r") else ["a", "b"]
    edit = dibs.open(notes, vault=".").edit
    notes.refusal((FileError, DuplicateIdError), edit, ids, to_project="q")
