from dataclasses import FrozenInstanceError, replace

import pytest

import dibs


@pytest.mark.parametrize("vault", [None, "."])
def test_cards_from_a_list_are_as_whole_and_as_frozen_as_constructed_ones(repo, vault):
    workspace = dibs.open(repo, vault=vault)
    full = workspace.show(workspace.add("Export stalls").id)
    for card in (full, workspace.list()[0]):
        assert vars(card) == vars(replace(card))
        with pytest.raises(FrozenInstanceError):
            card.title = "Another"
