import pytest

import dibs
from tests.support.vaults import note


@pytest.fixture
def workspace(notes):
    for path, title in {
        "p/a": "Pay in/out Café",
        "p/b": "Twice",
        "q/c": "Twice",
        "q/d": "a",
    }.items():
        notes.write(f"{path}.md", note(f"title: {title}"))
    return dibs.open(notes, vault=".")


def test_a_task_answers_to_its_exact_title(notes, workspace):
    assert [card.id for card in workspace.close("Pay in/out Cafe\u0301")] == ["a"]
    notes.refusal(dibs.NotFoundError, workspace.start, "pay in/out café")


def test_an_id_comes_before_a_title(workspace):
    assert workspace.show("a").path == "p/a.md"


def test_a_title_that_two_have_names_neither(notes, workspace):
    error = notes.refusal(dibs.InvalidInputError, workspace.delete, "Twice")
    assert error.details == ("b  p/b.md", "c  q/c.md")
    assert workspace.project("q").show("Twice").id == "c"
    notes.write("q/e.md", "# Twice\n")
    notes.refusal(dibs.InvalidInputError, workspace.project("q").close, "Twice")
