import pytest

import dibs
from tests.support.tickets import put_ticket


@pytest.mark.parametrize("vault", [None, "."])
def test_a_day_word_is_stored_as_its_day(folder, vault):
    workspace = dibs.open(folder, vault=vault)
    card = workspace.add("Export", due="tomorrow")
    assert card.due_date == "2026-12-02"
    assert workspace.edit(card.id, fields={"due_date": "+1w"}).due_date == "2026-12-08"
    assert "2026-12-08" in folder.read(card.path)


@pytest.mark.parametrize("vault", [None, "."])
@pytest.mark.parametrize(
    "change", [{"priority": "bogus"}, {"due": "soon"}, {"fields": {"due_date": "soon"}}]
)
def test_a_field_refuses_what_it_cannot_hold(folder, vault, change):
    workspace = dibs.open(folder, vault=vault)
    card = workspace.add("Export")
    with pytest.raises(dibs.InvalidInputError):
        workspace.edit(card.id, **change)
    assert workspace.show(card.id) == card


@pytest.mark.parametrize(("key", "text"), [("Priority", "bogus"), ("due", "soon")])
def test_a_tickets_own_text_under_a_fields_key_is_kept_with_one_warning(repo, key, text):
    workspace = dibs.open(repo)
    card = workspace.add("Export", fields={key: text})
    assert (card.priority, card.due_date, card.extra) == (None, None, {key: text})
    assert [warning.code for warning in card.warnings] == ["invalid-value"]
    assert workspace.edit(card.id, tags="later").warnings == ()
    assert [(p.code, p.severity, p.line) for p in workspace.check().problems] == [
        ("invalid-value", "warning", 8)
    ]
    assert len(workspace.list(where={key: text})) == len(workspace.list(priority="none")) == 1
    assert len(workspace.list(where={key: ""})) == 0


@pytest.mark.parametrize("vault", [None, "."])
def test_a_due_day_is_stored_without_its_time(folder, vault):
    card = dibs.open(folder, vault=vault).add("Export", due="2026-12-24T10:17:00Z")
    assert card.due_date == "2026-12-24"
    assert "10:17" not in folder.read(card.path)


@pytest.mark.parametrize(
    "lines", ["- **Labels**: export, UI\n", "- **Label**: export\n- **Label**: UI\n"]
)
def test_a_tags_case_can_be_changed_where_it_stands(folder, lines):
    path = put_ticket(folder, "0000001")
    before = folder.read(path) + lines
    folder.write(path, before)
    workspace = dibs.open(folder)
    assert workspace.edit("T-0000001", tags="EXPORT").tags == ("export", "UI")
    workspace.edit("T-0000001", fields={"tags": ["Export", "ui"]})
    assert folder.read(path) == before.replace("export", "Export").replace("UI", "ui")
    assert workspace.edit("T-0000001", untag="ui", tags="Ui").tags == ("Export", "Ui")


@pytest.mark.parametrize("vault", [None, "."])
@pytest.mark.parametrize(("tag", "typed"), [("#hash", "hash"), ("hash", "#Hash")])
def test_a_tag_is_found_and_removed_with_or_without_its_hash(folder, vault, tag, typed):
    workspace = dibs.open(folder, vault=vault)
    card = workspace.add("Export", tags=tag)
    assert len(workspace.list(tags=typed)) == 1
    assert workspace.edit(card.id, untag=typed).tags == ()
