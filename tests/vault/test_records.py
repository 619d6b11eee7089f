import pytest

from dibs.formats.citations import rewrite
from dibs.model.plan import Plan, run_plan
from dibs.model.records import Renumbering
from dibs.vault.store import Vault
from tests.support.vaults import note


def renumber(notes, path, **settings):
    records, made = notes.vault(**settings).records(), []

    def make(plan):
        made.append(records.renumber(plan, path, (), dry_run=False))

    run_plan(records.home, "refresh", make, dry_run=False)
    return made[0]


def test_records_are_named_from_the_top_of_the_repository_and_by_project(repo):
    repo.write("notes/p/a.md", note("id: x", "status: done"))
    repo.write("notes/q/x.md", note("status: [@"))
    repo.write("notes/q/diary.md", "")
    records = Vault(str(repo.path / "notes"), {"require": "status"}).records()
    assert records.working_records() == {"p/x": ["notes/p/a.md"], "q/x": ["notes/q/x.md"]}
    paths = ["notes/p/a.md", "notes/q/x.md", "notes/q/diary.md"]
    assert [records.record_id(path, repo.read(path)) for path in paths] == ["p/x", "q/x", None]
    others = ["a.md", "notes2/a.md", "notes/p/index.md", "notes/.trash/a.md", "notes/p/a.png"]
    assert list(filter(records.holds, paths + others)) == paths


def test_a_copy_gets_a_new_id_keeps_its_name_and_has_its_own_attachments(notes):
    notes.write("p/DUP.md", note("id: DUP", "attachments: [both, first]"))
    notes.write("p/DUP copy.md", note("id: DUP # why", "attachments: [both, second]"))
    for name in ("both", "first", "second"):
        notes.write(f"p/attachments/DUP/{name}", b"\xff" + name.encode())
    new = renumber(notes, "p/DUP copy.md").new
    assert notes.read("p/DUP copy.md") == note(f"id: {new} # why", "attachments: [both, second]")
    assert {path: data for path, data in notes.snapshot().items() if "attachments" in path} == {
        f"p/attachments/{owner}/{name}": b"\xff" + name.encode()
        for owner, name in (("DUP", "both"), ("DUP", "first"), (new, "both"), (new, "second"))
    }


def test_links_to_attachments_follow_them(notes):
    text = "![](attachments/a%20b/1.png) ![[p/attachments/a b/1.png|90]] ![[1.png]] [](a%20b/1.png)"
    notes.write("p/a b.md", "")
    notes.write("p/attachments/a b/1.png", "")
    records = notes.vault().records()
    change = records.renumber(Plan(records.home, "refresh"), "p/a b.md", (), dry_run=True)
    expected = text.replace("a%20b", change.new, 1).replace("a b", change.new)
    assert rewrite(text, records.citations(change, "p/other.md", text)) == expected


def test_a_note_named_after_its_id_is_renamed_and_keeps_its_title(notes):
    notes.write("p/plan.md", "Text\r\n")
    change = renumber(notes, "p/plan.md", new_ids="slug")
    assert change.new[:-4] == "plan-"
    assert notes.snapshot() == {f"p/{change.new}.md": b"---\r\ntitle: plan\r\n---\r\nText\r\n"}


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("p/a.md", "[[My plan]] ![[my PLAN.md#Top|x]]", "[[N]] ![[N.md#Top|x]]"),
        ("p/a.md", "| [[ p/My plan \\|x]] |", "| [[ p/N \\|x]] |"),
        (
            "p/a.md",
            "[x](My%20plan.md#top) [y](<./My plan.md> 'y')",
            "[x](N.md#top) [y](<./N.md> 'y')",
        ),
        ("z/a.md", "[x]: ../p/My%20plan.md\n[[p/My plan]]", "[x]: ../p/N.md\n[[p/N]]"),
        ("p/a.md", note("blocked_by: [My plan, My plans]"), note("blocked_by: [N, My plans]")),
        (
            "p/a.md",
            note("blocked_by:", "  - My plan", "a: My plan"),
            note("blocked_by:", "  - N", "a: My plan"),
        ),
        (
            "p/a.md",
            "My plan [[My plans]] [[q/My plan]] [x](https://example.org/My%20plan.md)",
            None,
        ),
        ("q/a.md", note("blocked_by: [My plan]", body="[[My plan]] [x](My%20plan.md)"), None),
    ],
)
def test_only_links_that_lead_to_the_renamed_file_are_citations(notes, source, before, after):
    notes.write("p/My plan.md", "")
    notes.write("q/My plan.md", "")
    records = notes.vault().records()
    change = Renumbering("My plan", "N", "p/My plan.md", "p/N.md")
    assert rewrite(before, records.citations(change, source, before)) == (after or before)
    assert any(needle.lower() in before.lower() for needle in records.needles(change))
