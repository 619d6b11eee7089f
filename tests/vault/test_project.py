import pytest

from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, NotFoundError
from dibs.model.board import Patch
from dibs.vault.manifest import DEFAULT_BUCKETS, Bucket
from tests.support.vaults import note

INDEX = note(
    "name: Trip  # ours",
    "buckets:",
    "- name: ideas   # loose",
    "  is_default: true",
    "  owner: sam",
    "- {name: booked, max_tasks: 3}",
    "owner: bo",
    body="\nOur notes.\n",
)


def test_a_project_made_with_a_manifest_exists_without_tasks_and_can_be_deleted(notes):
    values = {"title": "Acme: plans", "description": "Two\nlines", "done_clean_period": 7}
    manifest = notes.project("Work:Acme").create_manifest(values)
    assert {key: getattr(manifest, key) for key in values} == values
    assert (manifest.created_at, manifest.buckets) == ("2026-12-01T09:15:00Z", DEFAULT_BUCKETS)
    project = notes.vault().project("Work:Acme")
    notes.refusal(DuplicateIdError, project.create_manifest, {})
    project.delete_project()
    assert [project.name for project in notes.vault().projects()] == ["Work"]


@pytest.mark.parametrize("path", ["a.md", "photo.png", "deeper/a.md", "index.md"])
def test_deleting_a_project_never_loses_a_file_or_text(notes, path):
    notes.write(f"p/{path}", "Some text")
    notes.refusal(InvalidInputError, notes.project().delete_project)


def test_the_manifest_is_edited_in_place(notes):
    notes.write("p/index.md", INDEX.replace("\n", "\r\n"))
    project = notes.project()
    assert project.update_manifest({"title": "Lisbon", "archived": True}).archived
    project.update_manifest({"archived": False, "description": None})
    project.update_bucket("Booked", {"max_tasks": None, "is_default": True})
    project.update_bucket("ideas", {"color": "#f80"})
    assert project.add_bucket({"title": "On hold!"}) == Bucket("on-hold", "On hold!", position=3000)
    assert notes.read("p/index.md") == note(
        "name: Lisbon  # ours",
        "buckets:",
        "- name: ideas   # loose",
        "  is_default: false",
        "  owner: sam",
        '  color: "#f80"',
        "- {name: booked, max_tasks: null, is_default: true}",
        "- name: on-hold",
        "  title: On hold!",
        "  position: 3000",
        "owner: bo",
        body="\nOur notes.\n",
    ).replace("\n", "\r\n")


def test_only_a_change_to_the_manifest_creates_it(notes):
    project = notes.project()
    project.create(Patch(title="T"), "a")
    project.update_manifest({"archived": False})
    project.update_bucket("todo", {"title": "To Do"})
    assert list(notes.snapshot()) == ["p/a.md"]
    project.update_bucket("done", {"position": 1})
    assert [column.name for column in project.columns()][:2] == ["done", "backlog"]


def test_a_bucket_is_deleted_only_when_empty_and_the_rest_keep_their_order(notes):
    notes.write(
        "p/index.md", note("buckets:", "- name: a", "- {name: b, position: 2500}", "- name: c")
    )
    notes.write("p/n.md", note("status: C"))
    project = notes.project()
    notes.refusal(InvalidInputError, project.delete_bucket, "c")
    notes.refusal(NotFoundError, project.delete_bucket, "z")
    project.delete_bucket("a")
    assert [column.name for column in project.columns()] == ["b", "c"]


def test_buckets_may_be_bare_names(notes):
    notes.write("p/index.md", note("buckets: [now, later, Now]"))
    assert [column.name for column in notes.project().columns()] == ["now", "later"]
    assert notes.problems() == [("invalid-value", "warning", "p/index.md", 2)]
    assert notes.project().update_bucket("later", {"max_tasks": 2}).max_tasks == 2


def test_bad_manifest_values_are_refused(notes):
    notes.write("p/index.md", INDEX)
    project = notes.project()
    for changes in ({"archived": "yes"}, {"title": " "}, {"done_clean_period": -1}, {"id": "q"}):
        notes.refusal(InvalidInputError, project.update_manifest, changes)
    for changes in ({"name": "other"}, {"max_tasks": 1.5}, {"position": float("inf")}):
        notes.refusal(InvalidInputError, project.update_bucket, "ideas", changes)
    notes.refusal(InvalidInputError, project.add_bucket, {})
    notes.refusal(DuplicateIdError, project.add_bucket, {"title": "IDEAS"})


def test_a_broken_manifest_is_named_gives_the_defaults_and_is_never_written(notes):
    notes.write("p/index.md", note("title: T", "buckets: [@"))
    project = notes.project()
    assert project.manifest().buckets == DEFAULT_BUCKETS
    assert [(p.path, p.line) for p in project.scan().problems] == [("p/index.md", 3)]
    notes.refusal(FileError, project.add_bucket, {"title": "T"})
    notes.refusal(FileError, project.delete_project)


def test_an_attachment_is_saved_listed_read_and_deleted(notes):
    notes.write("p/a b.md", "")
    project = notes.project()
    project.save_attachment("a b", "C:\\pictures\\Café.png", b"old")
    card = project.save_attachment("a b", "../../Cafe\u0301.png", b"")
    assert card.details["attachments"] == ["Café.png"]
    assert sorted(notes.snapshot()) == ["p/a b.md", "p/attachments/a b/Café.png"]
    assert project.read_attachment("a b", "Café.png") == b""
    assert project.delete_attachment("a b", "Café.png").details["attachments"] == []
    assert not (notes.path / "p/attachments").exists()


def test_an_attachments_name_reaches_no_other_file(notes):
    notes.write("p/a.md", "")
    project = notes.project()
    project.save_attachment("a", "x.png", b"x")
    for name in ("", "..", ".hidden", "a\nb", "nul.txt", "x" * 256, "X.PNG"):
        notes.refusal(InvalidInputError, project.save_attachment, "a", name, b"")
    for name in ("../../a.md", "..", "", "y.png"):
        notes.refusal(NotFoundError, project.read_attachment, "a", name)
        notes.refusal(NotFoundError, project.delete_attachment, "a", name)
    notes.refusal(FileError, project.save_attachment, "a", "big", bytes(2**24 + 1))


@pytest.mark.parametrize("link", ["attachments", "attachments/a", "attachments/a/x"])
def test_attachments_never_follow_a_symlink_out_of_the_vault(notes, folder, link):
    folder.write("attachments/a/x", "secret")
    notes.write("p/a.md", "")
    (notes.path / "p" / link).parent.mkdir(parents=True, exist_ok=True)
    (notes.path / "p" / link).symlink_to(folder.path / link)
    notes.refusal(FileError, notes.project().read_attachment, "a", "x")
    notes.refusal(FileError, notes.project().save_attachment, "a", "x", b"mine")
    assert folder.snapshot() == {"attachments/a/x": b"secret"}
