"""Links lead where Obsidian's do: for blockers, and when a note moves to another project."""

import pytest

from dibs import open as open_workspace
from dibs.core.errors import InvalidInputError
from dibs.model.board import Patch
from dibs.vault.resolver import Resolver
from tests.support.vaults import note

FILES = "Top.md p/Top.md p/Gate.md p/Plan.md p/sub/Deep.md q/Deep.md b/Plan.md img/a.png q/v1.2.md"
DONE = note("status: done")


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("gate", "p/Gate.md"),
        ("Gate.md", "p/Gate.md"),
        ("Deep", "p/sub/Deep.md"),
        ("Plan", "p/Plan.md"),
        ("B/plan", "b/Plan.md"),
        ("../b/Plan", "b/Plan.md"),
        ("Top", "Top.md"),
        ("./Top", "p/Top.md"),
        ("sub/Deep", "p/sub/Deep.md"),
        ("vault/q/Deep", "q/Deep.md"),
        ("a.png", "img/a.png"),
        ("v1.2", "q/v1.2.md"),
        ("/Gate", None),
        ("ub/Deep", None),
        ("../../Top", None),
    ],
)
def test_a_link_leads_where_obsidians_does(notes, link, path):
    for file in FILES.split():
        notes.write(file, "")
    assert Resolver(notes.vault().layout).resolve(link, "p") == path


@pytest.mark.parametrize(
    ("entry", "path", "shown"),
    [
        ('"[[gate]]"', "p/Gate.md", "Gate"),
        ('"[[Deep#Part|it]]"', "p/sub/Deep.md", "Deep"),
        ('"[[b/Plan]]"', "b/Plan.md", "b/Plan"),
        ('"[Dig, then](Dig%20bed.md)"', "p/Dig bed.md", "Dig bed"),
        ('{uid: "[[Far]]", reltype: FINISHTOSTART}', "q/Far.md", "Far"),
        ("app-x1y2", "p/archive/app-x1y2--dig.md", "app-x1y2--dig"),
    ],
)
def test_a_blocker_blocks_until_the_note_that_it_leads_to_is_closed(notes, entry, path, shown):
    notes.write("p/Plan.md", DONE)
    notes.write("p/n.md", note(f"blocked_by: [{entry}]"))
    for text, waiting_on in (("", (shown,)), (DONE, ())):
        notes.write(path, text)
        project = notes.project()
        for card in (project.get("n"), *(c for c in project.scan() if c.id == "n")):
            assert (card.blocked_by, card.waiting_on) == ((shown,), waiting_on)
        assert notes.problems() == []


def test_a_blocker_in_another_project_has_that_projects_stage(notes):
    notes.write("q/index.md", note("buckets: [a, {name: z, stage: closed}]"))
    notes.write("q/Far.md", note("status: z"))
    assert not notes.card(note('blocked_by: "[[Far]]"')).blocked


def test_an_id_that_several_other_projects_have_names_none_of_them(notes):
    for project in "qr":
        notes.write(f"{project}/setup.md", DONE)
    assert notes.card(note("blocked_by: [setup]")).blocked


def test_a_blocker_that_names_nothing_is_a_warning_while_it_holds_a_task_up(notes):
    notes.write("p/Plant.md", note("blocked_by: [Dig]"))
    notes.write("p/Old.md", note("status: done", "blocked_by: [Dig]"))
    assert notes.problems() == [("unknown-blocker", "warning", "p/Plant.md", None)]


def test_beans_name_each_other_by_their_own_ids(notes):
    notes.write("p/a1--dig.md", note("# a1", "status: todo", "blocking:", "    - b2"))
    notes.write("p/b2--plant.md", note("# b2", "status: todo", "parent: c3"))
    notes.write("p/c3--garden.md", note("# c3", "status: todo"))
    dibs = open_workspace(notes, vault=".")
    for card in (dibs.show("b2--plant"), dibs.list()[1]):
        assert (card.waiting_on, card.parent) == (("a1--dig",), "c3--garden")
    assert notes.problems() == []

    dibs.edit("a1--dig", parent="c3--garden")
    assert "\nparent: c3\n" in notes.read("p/a1--dig.md")
    kept = dibs.edit("b2--plant", unblock=["a1--dig"])
    assert [warning.code for warning in kept.warnings] == ["still-blocked"]
    dibs.close("a1--dig")
    assert not dibs.show("b2--plant").blocked


UID = 'blockedBy:\n  - uid: "[[{}]]"\n    reltype: FINISHTOSTART'


@pytest.mark.parametrize(
    ("before", "given", "after"),
    [
        ("a: b", ["[[Gate]]"], 'a: b\nblocked_by:\n  - "[[Gate]]"'),
        ("blocked_by: [Gate]", ["[[Gate]]"], 'blocked_by: ["[[Gate]]"]'),
        ('blocked_by: ["[[gate|it]]"]', ["Gate", "Wall"], 'blocked_by: ["[[gate|it]]", Wall]'),
        (UID.format("Gate"), ["Wall"], UID.format("Wall")),
        (UID.format("Gate"), ["Gate"], UID.format("Gate")),
        ('blockedBy: ["[[Gate]]"]', ["Gate", "Wall"], 'blockedBy: ["[[Gate]]", "[[Wall]]"]'),
        ("deps: []", ["Gate"], "deps: [Gate]"),
        ("deps: [Gate]\nblocked_by: [Wall]", ["Wall"], "deps: []\nblocked_by: [Wall]"),
    ],
)
def test_blockers_stay_as_typed_and_new_ones_are_like_them(notes, before, given, after):
    for name in ("Gate", "Wall"):
        notes.write(f"p/{name}.md", "")
    assert notes.edited(note(before), fields={"blocked_by": given}) == note(after)


@pytest.mark.parametrize("example", [UID.format("Gate"), "deps: [Gate]"])
def test_a_first_blocker_is_written_as_the_projects_are(notes, example):
    notes.write("p/Gate.md", "")
    notes.write("p/other.md", note(example))
    assert notes.edited(note("a: b"), fields={"blocked_by": ["Gate"]}) == note("a: b", example)


def test_a_task_cannot_be_made_to_block_itself_by_a_link(notes):
    notes.write("p/n.md", "")
    patch = Patch(fields={"blocked_by": "[[N]]"})
    notes.refusal(InvalidInputError, notes.project().update, "n", patch)


def test_links_pictures_and_blockers_follow_a_note_to_another_project(notes):
    for path in ("p/img/a b.png", "p/attachments/g/x.png", "p/Wall.md", "q/r/Wall.md"):
        notes.write(path, "")
    body = "![](img/a%20b.png) ![](attachments/g/x.png) [[Wall]] [w](https://example.com/a)\n"
    notes.write("p/Gate.md", note("id: g", "blocked_by: [Wall]", body=body))
    links = "[[Gate]] [[p/Gate#Top|it]] [it](Gate.md#top) ![](attachments/g/x.png) `[[p/Gate]]`\n"
    notes.write("p/Paint.md", note("blocked_by: [g]", body=links))
    notes.write("q/Same.md", note("blocked_by: [Gate]", body="[[Gate]]\n"))

    notes.vault().move_task("p", "g", "q:r", Patch())

    assert notes.read("q/r/Gate.md") == note(
        "id: g",
        'blocked_by: ["[[p/Wall]]"]',
        body=body.replace("img/", "../../p/img/").replace("[[Wall", "[[p/Wall"),
    )
    assert notes.read("p/Paint.md") == note(
        'blocked_by: ["[[Gate]]"]',
        body="[[Gate]] [[q/r/Gate#Top|it]] [it](../q/r/Gate.md#top) "
        "![](../q/r/attachments/g/x.png) `[[p/Gate]]`\n",
    )
    assert notes.read("q/Same.md") == note("blocked_by: [Gate]", body="[[Gate]]\n")
    assert notes.project().get("Paint").blockers[0].id == "g"
    assert notes.problems() == []


def test_a_link_that_the_moved_note_would_capture_keeps_its_own(notes):
    notes.write("p/Plan.md", "")
    notes.write("q/deeper/Plan.md", "")
    notes.write("q/n.md", "[[Plan]]\r\n")
    notes.vault().move_task("p", "Plan", "q", Patch())
    assert (notes.path / "q/n.md").read_bytes() == b"[[q/deeper/Plan]]\r\n"
