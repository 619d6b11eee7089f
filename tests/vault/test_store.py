import os

import pytest

from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, NotFoundError
from dibs.model.board import Patch
from dibs.vault.store import Vault
from tests.support.vaults import note


def paths(vault):
    return [card.path for project in vault.projects() for card in project.scan()]


def test_folders_are_projects_and_notes_are_tasks(notes):
    for path in (
        *("Inbox.md", "Work/Plan.md", "Work/Acme/Plan.MD", "Work/pictures/a.png", "empty/a.txt"),
        *("Work/INDEX.md", "Work/ReadMe.md", "Work/.draft.md", "Work/docs/index.md"),
        *(".trash/a.md", "Work/attachments/x/a.md", "node_modules/a/b.md", "odd.md/a.md"),
    ):
        notes.write(path, "")
    before = notes.snapshot()
    vault = notes.vault()
    names = ["_root", "empty", "odd.md", "Work", "Work:Acme"]
    assert [project.name for project in vault.projects()] == names
    assert paths(vault) == ["Inbox.md", "odd.md/a.md", "Work/Plan.md", "Work/Acme/Plan.MD"]
    assert vault.project("Work:Acme").title == "Acme"
    assert vault.check() == []
    assert notes.snapshot() == before


def test_no_two_folders_get_one_name(notes):
    for path in ("a.md", "_root/a.md", "a/b/a.md", "a:b/a.md"):
        notes.write(path, "")
    vault = notes.vault()
    folders = {project.name: project.folder for project in vault.projects()}
    assert folders == {"_root": "", "_root~2": "_root", "a": "a", "a:b": "a/b", "a:b~2": "a:b"}


def test_a_folder_called_tickets_gives_way_to_the_ticket_folder(notes):
    notes.write("tickets/a.md", "")
    assert notes.vault().project("vault:tickets").name == "tickets"
    beside = Vault(str(notes.path), {}, beside_tickets=True)
    assert beside.project("vault:tickets").get("a").project == "vault:tickets"


def test_a_missing_vault_or_project_is_a_clear_error(notes):
    notes.write("Work/a.md", "")
    assert "mkdir" in notes.refusal(NotFoundError, Vault, str(notes.path / "no"), {}).hint
    notes.refusal(InvalidInputError, Vault, str(notes.path / "Work/a.md"), {})
    assert "Work" in notes.refusal(NotFoundError, notes.vault().project, "wrok").hint


def test_a_new_project_appears_with_its_first_task(notes):
    project = notes.project("Work:New one")
    assert list(notes.path.iterdir()) == [] and len(project.scan()) == 0
    project.create(Patch(title="T"), "t")
    notes.project("_root").create(Patch(title="T"), "t")
    assert sorted(notes.snapshot()) == ["Work/New one/t.md", "t.md"]


@pytest.mark.parametrize(
    "name",
    ["", "..", "a:..", "a/b", "a:", ".git", "attachments", "CON", "x" * 256, "work", "file", "a\n"],
)
def test_a_project_that_would_be_hidden_or_lie_elsewhere_is_refused(notes, name):
    notes.write("Work/a.md", "")
    notes.write("file", "")
    notes.refusal(InvalidInputError, notes.vault().new_project, name)


@pytest.mark.parametrize("glob", ["Diary", "Diary/", "Diary/*", "/Diary/**", "**/Diary/**", "Dia*"])
def test_exclude_takes_globs(notes, glob):
    for path in ("Diary/a.md", "Diary/2026/a.md", "p/a.md", "p/a.excalidraw.md"):
        notes.write(path, "")
    vault = notes.vault(exclude=[glob, "*.excalidraw.md"])
    assert [project.name for project in vault.projects()] == ["p"]
    assert paths(vault) == ["p/a.md"]
    notes.refusal(InvalidInputError, vault.project("p").create, Patch(title="T"), "b.excalidraw")


def test_obsidians_templates_are_left_out_by_default(notes):
    notes.write(".obsidian/templates.json", '{"folder": "Meta/[T]"}')
    notes.write(".obsidian/plugins/templater-obsidian/data.json", "[broken")
    notes.write("Meta/[T]/daily.md", "")
    assert paths(notes.vault()) == []
    assert paths(notes.vault(exclude=[])) == ["Meta/[T]/daily.md"]


def test_require_keeps_other_notes_off_the_board_but_their_names_taken(notes):
    notes.write("p/task.md", note("bucket: done"))
    notes.write("p/diary.md", "Dear diary")
    notes.write("p/odd diary.md", note("mood: @"))
    notes.write("p/odd task.md", note("status: @"))
    project = notes.project(require="status")
    assert notes.ids(require="status") == ["task"]
    assert [problem.path for problem in project.scan().problems] == ["p/odd task.md"]
    assert not project.has("diary")
    notes.refusal(DuplicateIdError, project.create, Patch(title="T"), "diary")
    notes.refusal(InvalidInputError, notes.project(require="owner").create, Patch(title="T"))


def test_a_new_task_has_six_keys_and_goes_to_the_end_of_its_column(notes):
    notes.write("p/old.md", note("position: 1500"))
    card = notes.project().create(Patch(title="Buy milk", body="Oat", fields={"due_date": None}))
    assert notes.read(card.path) == note(
        "type: task",
        f"id: {card.id}",
        "title: Buy milk",
        "status: todo",
        "position: 2500",
        'created_at: "2026-12-01T09:15:00Z"',
        body="\nOat\n",
    )
    assert len(card.id) == 26 and card.path == f"p/{card.id}.md"


def test_ulids_are_in_order_within_a_millisecond_and_never_come_back(notes):
    made = []
    for name in "pqpqpqpq":
        made.append(notes.project(name).create(Patch(title="T")).id)
        notes.project(name).delete(made[-1])
    assert made == sorted(set(made))


def test_a_slug_that_is_taken_or_reserved_gets_a_suffix(notes):
    notes.write("p/Größe.md", note("id: GROESSE"))
    project = notes.project(new_ids="slug")
    assert project.create(Patch(title="Buy milk!")).id == "buy-milk"
    for title, slug in {"Buy milk": "buy-milk", "Größe": "groesse", "Log": "log"}.items():
        assert project.create(Patch(title=title)).id[:-4] == f"{slug}-"


@pytest.mark.parametrize(
    "task_id",
    ["", ".", "..", "a/b", "a\\b", "a\0", ".a", "INDEX", "readme", "log", "nul.txt", "語" * 85],
)
def test_an_id_that_cannot_name_a_file_is_refused_and_finds_nothing(notes, task_id):
    notes.write("p/index.md", "")
    notes.refusal(InvalidInputError, notes.project().create, Patch(title="T"), task_id)
    notes.refusal(NotFoundError, notes.project().delete, task_id)


@pytest.mark.parametrize("task_id", ["café", "CAFE\u0301", "declared", "Declared"])
def test_an_id_that_is_taken_in_any_case_or_composition_is_refused(notes, task_id):
    notes.write("p/cafe\u0301.md", note("id: declared"))
    notes.refusal(DuplicateIdError, notes.project().create, Patch(title="T"), task_id)


def test_a_note_is_saved_where_it_is_unless_names_are_to_follow_ids(notes):
    notes.write("p/My note.md", note("id: x"))
    notes.write("p/a.md", note("id: b"))
    notes.write("p/b.md", note("id: c"))
    assert notes.project().update("x", Patch(status="done")).path == "p/My note.md"
    assert not notes.project().has("My note")
    renaming = notes.project(file_names="id")
    assert renaming.update("x", Patch(status="todo")).path == "p/x.md"
    assert renaming.update("b", Patch(status="done")).path == "p/a.md"
    assert sorted(notes.snapshot()) == ["p/a.md", "p/b.md", "p/x.md"]
    assert notes.read("p/b.md") == note("id: c")


def test_two_files_with_one_id_are_both_listed_and_neither_is_written(notes):
    for name in ("DUP", "DUP copy"):
        notes.write(f"p/{name}.md", note("id: DUP"))
    project = notes.project()
    assert notes.ids() == ["DUP", "DUP"]
    assert [(p.code, p.severity) for p in project.scan().problems] == [("duplicate-id", "warning")]
    assert ("duplicate-id", "error", "p/DUP copy.md", None) in notes.problems()
    error = notes.refusal(DuplicateIdError, project.update, "DUP", Patch(status="done"))
    assert error.details == ("p/DUP.md", "p/DUP copy.md")
    assert "dibs refresh" in error.hint and "DUP copy.md" in error.hint
    notes.refusal(DuplicateIdError, project.delete, "DUP")


def test_a_symlink_out_of_the_vault_is_neither_read_nor_written(notes, folder):
    outside = folder.write("secret.md", note("id: secret"))
    notes.write("p/a.md", "")
    (notes.path / "p/link.md").symlink_to(outside)
    (notes.path / "p/index.md").symlink_to(outside)
    (notes.path / "away").symlink_to(folder.path)
    project = notes.project()
    assert paths(notes.vault()) == ["p/a.md"] and not project.has("secret")
    assert [path for _, _, path, _ in notes.problems()] == ["away", "p/index.md", "p/link.md"]
    notes.refusal(FileError, project.update, "link", Patch(status="done"))
    notes.refusal(FileError, project.update_manifest, {"title": "T"})
    notes.refusal(InvalidInputError, notes.vault().new_project, "away:deeper")
    assert folder.snapshot() == {"secret.md": note("id: secret").encode()}


def test_a_file_whose_name_cannot_be_an_id_is_named(notes):
    notes.write("p/a\\b.md", "")
    notes.write(os.fsdecode(b"p/caf\xe9.md"), "")
    listing = notes.project().scan()
    assert (len(listing), len(listing.problems)) == (0, 2)


def test_a_skipped_folder_is_no_project_and_takes_no_task(notes):
    for path in ("docs/ticket/02wt0kx-a.md", "docs/ticket/old/b.md", "docs/tickets/c.md"):
        notes.write(path, "# Text\n")
    skip = [str(notes.path / "docs/ticket"), str(notes.path.parent / "elsewhere")]
    vault = Vault(str(notes.path), {}, skip=skip)
    assert [project.name for project in vault.projects()] == ["docs", "docs:tickets"]
    assert not vault.records().holds("docs/ticket/02wt0kx-a.md")
    notes.refusal(InvalidInputError, vault.new_project, "docs:ticket")
