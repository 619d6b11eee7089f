"""jp's current form: labels for kinds, `.labels.json` and `.epoch`."""

import json

import pytest

import dibs
from tests.support.tickets import FOLDER, put_ticket, ticket_names

VOCABULARY = {
    "type": {"description": "What it is", "values": ["bug", "question", "task"], "max": 2},
    "package": {"values": ["net_io"], "retired": ["old_io"]},
    "draft": {"description": "A label without a value"},
    "review": {"values": [], "type": "date"},
}
HEAD = "# Retry\n\n- **Status**: Todo\n- **Authors**: Ada\n- **Date**: 2026-12-01\n"


def put(repo, bare, *labels):
    path = f"{FOLDER}/{bare}-retry.md"
    repo.write(path, HEAD + "".join(f"- **Label**: {label}\n" for label in labels))
    return path


def codes(repo):
    return [(problem.code, problem.severity) for problem in dibs.open(repo).check().problems]


def test_a_ticket_without_a_kind_is_sound_and_its_labels_are_unescaped(repo):
    put(repo, "1s0abcd", r"package=net\_io", "type=bug")
    repo.dibs("check", "--strict")
    assert "Retry" in repo.dibs("list", "--kind", "bug", "--tag", "package=net_io").stdout
    repo.dibs("site", repo.path.with_name("site"))


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ((), None),
        (("type",), None),
        (("Type=Question",), "question"),
        (("type=follow-up", "type=bug"), "bug"),
    ],
)
def test_a_label_gives_the_kind(folder, labels, kind):
    put(folder, "0000001", *labels)
    assert [card.kind for card in dibs.open(folder).list()] == [kind]


def test_a_kind_field_outranks_a_label(folder):
    put_ticket(folder, "0000001", Label="type=feature")
    assert dibs.open(folder).show("0000001").kind == "bug"


def test_an_edit_keeps_the_tickets_form_and_its_escapes(folder):
    path = put(folder, "0000001", r"package=net\_io", "type=bug")
    workspace = dibs.open(folder)
    assert workspace.edit("0000001", kind="feature", tags="package=net_io").kind == "feature"
    assert folder.read(path) == HEAD + "- **Label**: package=net\\_io\n- **Label**: type=feature\n"
    with pytest.raises(dibs.InvalidInputError):
        workspace.edit("0000001", kind="epic")
    workspace.edit("0000001", untag="package=net_io", fields={"Kind": None})
    assert folder.read(path) == HEAD


@pytest.mark.parametrize("tag", [r"a\_b", "a\\\\b", r"c:\temp", "end\\"])
def test_a_backslash_in_a_tag_reads_back_as_it_was_typed(folder, tag):
    workspace = dibs.open(folder)
    assert workspace.add("One", tags=[tag]).tags == (tag,)
    assert workspace.edit(workspace.add("Two").id, tags=[tag]).tags == (tag,)


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({}, []),
        ({"kind": "Question"}, ["Label**: type=question"]),
        (
            {"kind": "bug", "tags": "PACKAGE=Net_IO"},
            ["Label**: type=bug", "Label**: package=net_io"],
        ),
        ({"kind": "feature"}, ["Kind**: Feature"]),
    ],
)
def test_a_new_ticket_is_written_in_the_folders_style(folder, options, lines):
    folder.write(f"{FOLDER}/.labels.json", json.dumps(VOCABULARY))
    text = folder.read(dibs.open(folder).add("Retry", **options).path)
    assert [line[4:] for line in text.splitlines()[2:] if line not in HEAD] == lines
    assert codes(folder) == []


@pytest.mark.parametrize(
    ("vocabulary", "allowed", "others"),
    [
        (
            VOCABULARY,
            [r"package=NET\_io", "package=old_io", "draft", "review=2027-01-01"],
            ["package", "type=epic", "draft=yes", "ui"],
        ),
        ({"active": {"cli": "…"}, "retired": {"tui": "…"}}, ["cli", "tui"], ["active", "web"]),
        ({}, ["anything"], []),
    ],
)
def test_check_warns_of_labels_that_are_not_listed(folder, vocabulary, allowed, others):
    folder.write(f"{FOLDER}/.labels.json", "\ufeff" + json.dumps(vocabulary))
    put(folder, "0000001", *allowed, *others)
    problems = dibs.open(folder).check().problems
    assert sorted(problem.message.split("'")[1] for problem in problems) == sorted(others)
    assert codes(folder) == [("unknown-label", "warning")] * len(others)


@pytest.mark.parametrize("text", ["{", "[]", '{"type": 1}', '{"type": {"values": "bug"}}'])
def test_a_broken_list_of_labels_is_named_and_stops_nothing(folder, text):
    folder.write(f"{FOLDER}/.labels.json", text)
    assert dibs.open(folder).add("One").kind == "chore"
    assert codes(folder) == [("bad-labels", "warning")]


@pytest.mark.parametrize("text", ["2026-12-01", "\ufeffA preamble\r\n 2026-12-01 \r\n\r\n"])
def test_ids_count_from_the_folders_epoch(folder, text):
    folder.write(f"{FOLDER}/.epoch", text)
    # 09:15 is 6,660 buckets into the day.
    assert dibs.open(folder).add("One").id.startswith("T-006g4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\n", "is empty"), ("2026-08-10\nsoon", "'soon'"), ("2026-02-30", "2026-02-30")],
)
def test_a_bad_epoch_stops_add_and_nothing_else(folder, text, cause):
    put_ticket(folder, "0000001")
    folder.write(f"{FOLDER}/.epoch", text)
    workspace = dibs.open(folder)
    with pytest.raises(dibs.DibsError, match=rf"\.epoch.*{cause}"):
        workspace.add("One")
    assert len(ticket_names(folder)) == 1
    assert workspace.edit("0000001", title="New").title == "New"
    assert (workspace.list().problems, codes(folder)) == ([], [("bad-epoch", "warning")])


def test_init_writes_the_epoch_in_force_into_an_existing_folder_once(repo):
    repo.dibs("init")
    assert not (repo.path / FOLDER).exists()
    put_ticket(repo, "0000001")
    assert ".epoch" in repo.dibs("init").stdout
    assert repo.read(f"{FOLDER}/.epoch").splitlines()[-1] == "2026-08-10"
    repo.write(f"{FOLDER}/.epoch", "2026-11-01\n")
    repo.dibs("init")
    assert repo.read(f"{FOLDER}/.epoch") == "2026-11-01\n"


def test_init_leaves_no_untracked_file_in_a_clone_that_joins_a_team(repo):
    dibs.open(repo).init(team=True)
    put_ticket(repo, "0000001")
    repo.commit()
    clone = repo.clone("clone")
    before = clone.snapshot()
    assert dibs.open(clone).init() and clone.snapshot() == before


def test_a_folder_begun_after_2031_gets_ids_as_the_refusal_says(repo, monkeypatch):
    monkeypatch.setenv("DIBS_NOW", "2033-05-06T00:00:07Z")
    assert ".epoch file: dibs init" in repo.refused("add", "One")
    repo.dibs("init")
    assert dibs.open(repo).add("One").id.startswith("T-00001")


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ({"package": "NET_io"}, "12"),
        ({"package": "cli"}, "2"),
        ({"package": ""}, "3"),
        ({"type": "bug", "package": "net_io"}, "1"),
        ({"draft": "true"}, "3"),
        ({"due": ""}, "123"),
    ],
)
def test_a_label_is_found_by_its_key(folder, where, found):
    put(folder, "0000001", r"package=net\_io", "type=bug")
    put(folder, "0000002", "package=net_io", "package=cli")
    put(folder, "0000003", "draft", "due")
    listing = dibs.open(folder).list(where=where)
    assert ("".join(card.id[-1] for card in listing), listing.problems) == (found, [])


def test_a_board_has_a_lane_for_each_value_of_a_label(folder):
    put(folder, "0000001", r"package=net\_io", "package=cli")
    shown = folder.dibs("board", "--group-by", "package")
    assert shown.stderr == ""
    assert shown.stdout.index("cli") < shown.stdout.index("net_io")
    assert shown.stdout.count("T-0000001") == 2
