from dataclasses import FrozenInstanceError, replace

import pytest
from pydantic import TypeAdapter

import dibs

AS_RELEASED = ("T-0000001", "tickets", "Export", "Done", "done", "bug", (), None, None, ())
AS_RELEASED += (False, None, "docs/ticket/0000001-export.md", {}, {})


@pytest.mark.parametrize("vault", [None, "."])
def test_cards_from_a_list_are_as_whole_and_as_frozen_as_constructed_ones(repo, vault):
    workspace = dibs.open(repo, vault=vault)
    full = workspace.show(workspace.add("Export stalls").id)
    for card in (full, workspace.list()[0]):
        assert vars(card) == vars(replace(card))
        with pytest.raises(FrozenInstanceError):
            card.title = "Another"


def test_a_card_that_is_made_without_a_stage_has_that_of_its_column():
    assert dibs.Card(*AS_RELEASED).stage == "closed"
    full = dibs.FullCard(*AS_RELEASED, "Text", (), "1f")
    assert (full.stage, full.body, full.version) == ("closed", "Text", "1f")
    assert dibs.BoardColumn("tickets", None, "todo", "Todo", None, 0, ()).stage == "open"


def test_a_library_that_reads_the_annotations_can_serialise_a_full_card(repo):
    workspace = dibs.open(repo)
    card = workspace.add("Export stalls")
    dumped = TypeAdapter(dibs.FullCard).dump_python(workspace.show(card.id), mode="json")
    assert (dumped["version"], dumped["stage"]) == (card.version, "open")
