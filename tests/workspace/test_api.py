import dataclasses
import hashlib
import inspect
import pickle
from typing import get_type_hints

import pytest

import dibs
from dibs.model.fields import FIELDS


def test_every_exported_name_is_listed_and_has_hints_that_resolve():
    assert set(dibs.__all__) <= set(dir(dibs))
    for value in (getattr(dibs, name) for name in dibs.__all__):
        members = vars(value).values() if inspect.isclass(value) else ()
        functions = (member.fget if isinstance(member, property) else member for member in members)
        for each in (value, *filter(inspect.isfunction, functions)):
            get_type_hints(each)
    assert get_type_hints(dibs.Workspace.check)["return"] is dibs.CheckReport


@pytest.mark.parametrize("method", [dibs.Workspace.add, dibs.Workspace.edit])
def test_add_and_edit_take_every_declared_argument(method):
    declared = {field.argument for field in FIELDS if field.argument}
    assert declared <= inspect.signature(method).parameters.keys()


def test_with_kept_file_names_a_retitle_renames_nothing_until_asked(repo):
    repo.write("dibs.toml", '[tickets]\nfile_names = "keep"\n')
    workspace = dibs.open(repo)
    card = workspace.add("Export stalls")
    assert workspace.edit(card.id, title="Export hangs").path == card.path
    assert workspace.check(strict=True).problems == ()
    renamed = workspace.edit(card.id, rename=True)
    assert renamed.path == card.path.replace("stalls", "hangs")
    assert sorted(repo.snapshot()) == ["dibs.toml", renamed.path]


def test_a_notes_file_is_not_renamed_after_its_title(folder):
    workspace = dibs.open(folder, vault=".")
    with pytest.raises(dibs.InvalidInputError, match="only a ticket's file"):
        workspace.edit(workspace.add("Plan").id, rename=True)


def test_a_version_is_text_however_the_card_was_made(repo):
    workspace = dibs.open(repo)
    card = workspace.add("Export stalls")
    version = hashlib.blake2b((repo.path / card.path).read_bytes(), digest_size=8).hexdigest()
    assert pickle.loads(pickle.dumps(card)).version == version
    assert dataclasses.asdict(workspace.show(card.id))["version"] == version
    assert workspace.show(card.id) == card
    assert dataclasses.replace(card, version="mine").version == "mine"
