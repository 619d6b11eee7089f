import shutil

import pytest

import dibs
from tests.support.rfds import (
    adr,
    array_register,
    codes,
    problems,
    readme,
    rfds,
    row_register,
    start_site,
    write_site,
)

SLUGS = {1000: "a", 1001: "b"}
A = "rfd/1000-a"
NAMES_DETAILS = readme(1000, "a", "See DETAILS.md.")

REJECTED = [
    ("bad-number", {"rfd/1002/README.md": readme(1002, "c")}),
    ("bad-number", {"rfd/1002_c/README.md": readme(1002, "c")}),
    ("missing-row", {"rfd/1002-c/README.md": readme(1002, "c")}),
    ("missing-row", {"rfd/2000-c/README.md": readme(2000, "c")}),
    ("missing-folder", {"SERIALS.usda": row_register({**SLUGS, 1002: "c"})}),
    ("slug-mismatch", {"SERIALS.usda": row_register({1000: "a", 1001: "other"})}),
    ("retired-serial", {"SERIALS.usda": row_register({1000: "a"}, deleted=[1001])}),
    ("duplicate-id", {"rfd/1000-twin/README.md": readme(1000, "twin")}),
    ("duplicate-id", {"SERIALS.usda": row_register(SLUGS, deleted=[1001])}),
    ("foreign-serial", {"SERIALS.usda": row_register({**SLUGS, 2000: "c"})}),
    ("duplicate-site", {"SERIALS-z.usda": row_register(SLUGS, name="z")}),
    ("bad-register", {"SERIALS.usda": "#usda 1.0\n"}),
    ("bad-register", {"pen-32473.usda": row_register(SLUGS)}),
    ("bad-number", {"rfd/107c-c/README.md": readme("107c", "c")}),
    ("bad-number", {"rfd/123-c/README.md": readme(123, "c")}),
    ("bad-number", {"rfd/0123-c/README.md": readme("0123", "c")}),
    ("bad-number", {"rfd/1002-c.md": readme(1002, "c")}),
    ("bad-heading", {f"{A}/README.md": readme(1001, "a")}),
    ("bad-heading", {f"{A}/README.md": readme(1000, "")}),
    ("bad-heading", {f"{A}/README.md": "Words first.\n\n" + readme(1000, "a")}),
    ("bad-heading", {f"{A}/README.md": NAMES_DETAILS, f"{A}/DETAILS.md": "# RFD 1000: a\n"}),
    ("bad-state", {f"{A}/README.md": readme(1000, "a", state="accepted")}),
    ("bad-state", {f"{A}/README.md": "# RFD 1000: a\n\n```\n**State:** moved\n```\n"}),
    ("readme-too-long", {f"{A}/README.md": readme(1000, "a", "line\n" * 36 + "end")}),
    ("details-not-named", {f"{A}/DETAILS.md": "# RFD 1000 details: a\n"}),
    ("bad-skill", {f"{A}/SKILL.md": "---\nname: Not_Kebab\ndescription: When.\n---\n"}),
    ("bad-skill", {f"{A}/SKILL.md": "---\nname: a\ndescription:\nother: x\n---\n"}),
    ("conflict-markers", {f"{A}/README.md": readme(1000, "a", "<<<<<<< x\n=======\n>>>>>>> y")}),
    ("unreadable", {f"{A}/README.md": b"# RFD 1000: \xe9\n"}),
    ("unknown-rfd", {f"{A}/README.md": readme(1000, "a", "As RFD\n1500 says.")}),
    ("unknown-rfd", {f"{A}/notes.md": "RFD 7000 is nobody's.\n"}),
]
ACCEPTED = [
    {f"{A}/README.md": readme(1000, "a", "line\n" * 35 + "end")},
    {
        f"{A}/README.md": readme(1000, "a", "line\n" * 50),
        "dibs.toml": "[rfds]\nreadme_lines = 60\n",
    },
    {f"{A}/README.md": "\ufeff" + readme(1000, "a").replace("\n", "\r\n")},
    {f"{A}/README.md": "---\nkey: x\n---\n\n#  RFD 1000: a \n**State**: Discussion  "},
    {f"{A}/README.md": readme(1000, "a", "RFD 1001, RFD 0001, RFD 1.\n\n```\nRFD 1999\n```")},
    {f"{A}/SKILL.md": "---\nname: 'a'\ndescription: >\n  When it rains.\n---\n"},
    {"rfd/2026-03-04-minutes/README.md": "Minutes\n", "rfd/README.md": "Index\n"},
    {"SERIALS.usda": array_register(SLUGS, {1002: 1000})},
    {"rfd/1000-before-its-retitle/.DS_Store": b"\0"},
]


@pytest.mark.parametrize(("code", "files"), REJECTED)
def test_each_rule_rejects_its_input(folder, code, files):
    write_site(folder, SLUGS)
    for name, text in files.items():
        folder.write(name, text)
    (problem,) = problems(folder)
    assert (problem.code, problem.severity) == (
        code,
        "warning" if code == "unknown-rfd" else "error",
    )
    assert problem.hint
    assert (folder.path / problem.path).exists()


@pytest.mark.parametrize("files", ACCEPTED)
def test_what_breaks_no_rule_passes(folder, files):
    write_site(folder, SLUGS)
    for name, text in files.items():
        folder.write(name, text)
    assert problems(folder) == []


def test_a_folder_needs_a_readme_or_an_index(folder):
    write_site(folder, SLUGS)
    (folder.path / A / "README.md").rename(folder.path / A / "index.md")
    assert codes(folder) == []
    (folder.path / A / "index.md").rename(folder.path / A / "notes.md")
    assert codes(folder) == ["missing-readme"]


def test_a_project_in_a_subfolder_has_its_own_register_and_history(repo):
    inner = type(repo)(repo.path / "handbook")
    inner.write("dibs.toml", '[rfds]\ndir = "docs/rfd"\n')
    assert rfds(start_site(inner)).new("A").path == "handbook/docs/rfd/1000-a/README.md"
    repo.commit()
    assert codes(inner, "main") == []
    inner.write("SERIALS.usda", row_register({}))
    assert codes(inner, "main") == ["missing-row", "serial-gone"]


def test_a_register_with_no_rows_yet_is_fine(folder):
    assert codes(start_site(folder)) == []


def test_rfds_at_the_top_share_it_with_other_folders(folder):
    folder.write("SERIALS.usda", row_register({1000: "a"}))
    folder.write("1000-a/README.md", readme(1000, "a"))
    folder.write("3d-models/README.md", "Meshes\n")
    assert codes(folder) == []
    assert rfds(folder).new("B").path == "1001-b/README.md"


def test_a_tickets_citations_and_fields_are_checked(repo):
    start_site(repo, "A")
    card = dibs.open(repo).add("Do it", body="RFD 1000, and\nRFD 1007.", implements="1008")
    found = [p for p in dibs.open(repo).check().problems if p.code == "unknown-rfd"]
    assert [(p.path, p.message[:14]) for p in found] == [
        (card.path, "cites RFD 1008"),
        (card.path, "cites RFD 1007"),
    ]


def test_two_plain_files_of_one_number_clash_whatever_their_width(folder):
    folder.write("doc/adr/0002-a.md", adr(2, "A"))
    assert codes(folder) == []
    folder.write("doc/adr/2-b.md", adr(2, "B"))
    assert codes(folder) == ["duplicate-id"]


@pytest.fixture
def branch(repo):
    write_site(repo, SLUGS, row_register(SLUGS, deleted=[1002])).commit()
    repo.git("switch", "-qc", "work")
    return repo


def test_a_renumbering_is_a_serial_that_went_missing(branch):
    shutil.rmtree(branch.path / "rfd")
    slugs = {1000: "a", 1003: "b"}
    write_site(branch, slugs, row_register(slugs, deleted=[1002])).commit()
    assert codes(branch) == []
    assert codes(branch, "main") == ["serial-gone"]


@pytest.mark.parametrize("scope", ["Deleted", "Unused"])
def test_a_retired_serial_is_never_allocated_again(repo, scope):
    register = row_register(SLUGS, deleted=[1002]).replace('"Deleted"', f'"{scope}"')
    write_site(repo, SLUGS, register).commit()
    write_site(repo, {**SLUGS, 1002: "c"})
    assert codes(repo, "main") == ["serial-reused"]


def test_a_site_frozen_at_the_merge_base_takes_no_serial(repo):
    rfds(write_site(repo, SLUGS)).freeze(1)
    repo.commit()
    rfds(repo).unfreeze(1)
    assert codes(repo, "main") == []
    rfds(repo).new("C")
    assert codes(repo, "main") == ["frozen-site"]


def test_a_register_that_is_gone_is_missed_but_one_that_is_renamed_is_not(branch):
    branch.git("mv", "SERIALS.usda", "SERIALS-acme.usda")
    assert codes(branch, "main") == []
    branch.git("rm", "-rqf", ".")
    assert [p.code for p in dibs.open(branch).check().problems] == ["register-gone"]


def test_a_new_arc_loses_every_oid(branch):
    branch.write("SERIALS.usda", branch.read("SERIALS.usda").replace("32473", "32474"))
    assert codes(branch, "main") == ["serial-gone"]


def test_serials_that_the_base_added_since_are_not_missing(branch):
    branch.git("switch", "-q", "main")
    rfds(branch).new("C")
    branch.commit()
    branch.git("switch", "-q", "work")
    assert codes(branch, "main") == []


def test_a_serial_that_the_base_set_aside_since_is_a_clash(branch):
    rfds(branch).new("C")
    branch.commit()
    branch.git("switch", "-q", "main")
    branch.write("SERIALS.usda", row_register(SLUGS, deleted=[1002, 1003]))
    branch.commit()
    branch.git("switch", "-q", "work")
    assert codes(branch, "main") == ["duplicate-id"]
