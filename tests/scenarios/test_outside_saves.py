"""An editor saves a card's file after dibs has read it, and before dibs replaces it."""

import os
import time

import pytest

import dibs


@pytest.fixture
def saving(monkeypatch):
    """Appends a line to a file at the moment that dibs next syncs its own new bytes."""

    def arm(file):
        sync = os.fsync

        def save_then_sync(descriptor):
            if any(name.startswith(".tmp_dibs") for name in os.listdir(file.parent)):
                monkeypatch.setattr(os, "fsync", sync)
                file.write_bytes(file.read_bytes() + b"\nBy hand.\n")
            sync(descriptor)

        monkeypatch.setattr(os, "fsync", save_then_sync)

    return arm


@pytest.mark.parametrize("vault", [None, "."])
@pytest.mark.parametrize(
    ("change", "key", "value"),
    [({"tags": "ui"}, "tags", ("ui",)), ({"title": "Hangs"}, "title", "Hangs")],
)
def test_an_edit_is_made_again_on_top_of_the_save(repo, saving, vault, change, key, value):
    workspace = dibs.open(repo, vault=vault)
    card = workspace.add("Stalls", body="Typed.")
    saving(repo.path / card.path)
    workspace.edit(card.id, **change)
    [after] = workspace.search("by hand")
    assert getattr(after, key) == value


def test_a_comment_is_added_once_below_the_save(repo, saving):
    workspace = dibs.open(repo)
    card = workspace.add("Stalls", body="Typed.")
    saving(repo.path / card.path)
    after = workspace.comment(card.id, "Seen too.")
    assert (after.body, [c.body for c in after.comments]) == ("Typed.\n\nBy hand.", ["Seen too."])


@pytest.mark.parametrize("vault", [None, "."])
def test_a_move_to_a_place_keeps_the_save(repo, saving, vault):
    workspace = dibs.open(repo, vault=vault)
    workspace.add("First", status="done")
    card = workspace.add("Stalls", body="Typed.")
    saving(repo.path / card.path)
    after = workspace.move(card.id, "done", top=True)
    assert (after.column, after.body.split()) == ("done", ["Typed.", "By", "hand."])


@pytest.mark.parametrize("vault", [None, "."])
def test_an_edit_of_one_version_is_refused_instead(repo, saving, vault):
    workspace = dibs.open(repo, vault=vault)
    card = workspace.add("Stalls", body="Typed.")
    saving(repo.path / card.path)
    with pytest.raises(dibs.StaleVersionError):
        workspace.edit(card.id, body="Replaced.", if_version=card.version)
    assert workspace.show(card.id).body.split() == ["Typed.", "By", "hand."]


def test_a_save_through_a_handle_that_was_opened_earlier_is_waited_for(repo, monkeypatch):
    workspace = dibs.open(repo)
    card = workspace.add("Stalls", body="Typed.")
    with (repo.path / card.path).open("a") as editor:
        editor.write("\nBy hand.\n")
        monkeypatch.setattr(time, "sleep", lambda _: editor.close())
        after = workspace.edit(card.id, tags="ui")
    assert (after.body, after.tags) == ("Typed.\n\nBy hand.", ("ui",))


def test_a_handle_that_stays_open_only_delays_a_write(repo):
    workspace = dibs.open(repo)
    card = workspace.add("Stalls")
    with (repo.path / card.path).open("a"):
        assert workspace.edit(card.id, tags="ui").tags == ("ui",)
