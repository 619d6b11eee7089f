import pytest

import dibs


@pytest.fixture
def tickets(folder, monkeypatch):
    monkeypatch.setenv("DIBS_AUTHOR", "Ada")
    folder.write("dibs.toml", "")
    return dibs.open(folder)


@pytest.fixture(params=["tickets", "tasks"])
def board(request, folder, tickets):
    """The ticket folder, and then a vault's project."""
    if request.param == "tickets":
        return tickets
    folder.write("dibs.toml", '[vault]\ndir = "vault"\n')
    folder.write("vault/work/index.md", "---\ntype: project\n---\n")
    return dibs.open(folder).project("work")


@pytest.fixture
def refusal(folder):
    """The message with which an action is refused; checks that it wrote nothing."""

    def refusal(action, *args, **options):
        before = folder.snapshot()
        with pytest.raises(dibs.InvalidInputError) as caught:
            action(*args, **options)
        assert caught.value.hint
        assert folder.snapshot() == before
        return caught.value.message

    return refusal
