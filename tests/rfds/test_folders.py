"""Which folder is read, and which of its names are documents."""

import pytest

import dibs
from tests.support.rfds import adr, codes, readme, refusal, rfds


def paths(place):
    return [rfd.path for rfd in rfds(place).list()]


def warnings(place):
    return [problem.code for problem in rfds(place).list().problems]


@pytest.mark.parametrize(
    "where", ["ADR", "docs/architecture/adr", "Docs/Architecture_Decisions", "a/b/c/d/e/f/rfcs"]
)
def test_a_usual_place_is_found_at_any_depth_and_in_any_case(repo, where):
    repo.write(f"{where}/0007-use-queues.md", adr(7, "Use queues"))
    assert rfds(repo).new("Use caches").path == f"{where}/0008-use-caches.md"
    assert "adopt" in " ".join(rfds(repo).init(site=1, name="acme", pen=32473).notes)


@pytest.mark.parametrize(
    "path",
    [
        "node_modules/x/docs/adr/0001-a.md",
        "tests/data/adr/0001-a.md",
        "ignored/adr/0001-a.md",
        "library/docs/adr/0001-a.md",
        "text/01-chapter.md",
        "docs/0001-setup.md",
        "notes/decisions/2024-01-05-a.md",
    ],
)
def test_other_peoples_documents_a_book_and_a_vault_are_not_taken(repo, path):
    repo.write(".gitignore", "ignored/\n")
    repo.write("library/.git", "gitdir: elsewhere\n")
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write(path, "# A\n")
    assert (paths(repo), warnings(repo)) == ([], [])


@pytest.mark.parametrize(
    ("path", "label"),
    [("doc/arch/adr-001.md", "ADR 001"), ("docs/adr/ADR-20240105-a.md", "ADR-20240105-a")],
)
def test_a_name_that_says_what_it_is_is_found_and_says_so_once(repo, path, label):
    repo.write(path, "# A\n")
    assert [rfd.label for rfd in rfds(repo).list()] == [label]


def test_the_first_places_stay_first_and_the_others_are_named(repo):
    for path in ("ADR/0001-a.md", "docs/rfd/adr-001-a.md", "docs/decisions/0001-a.md"):
        repo.write(path, adr(1, "A"))
    repo.write(".log4brains.yml", "project:\n  adrFolder: ./ADR\n")
    assert (paths(repo), warnings(repo)) == (["docs/decisions/0001-a.md"], ["several-folders"])
    made = repo.dibs("rfd", "new", "B")
    assert made.stdout == "0002 docs/decisions/0002-b.md\n"
    assert "ADR, docs/rfd too" in made.stderr


def test_among_equal_places_a_new_document_waits_for_a_setting(repo):
    for where in ("api", "web"):
        repo.write(f"{where}/adr/0001-a.md", adr(1, "A"))
    assert warnings(repo) == ["several-folders"]
    assert "web/adr" in refusal(repo, rfds(repo).new, "B")
    repo.write("dibs.toml", '[rfds]\ndir = "web/adr"\n')
    assert (rfds(repo).new("B").path, warnings(repo)) == ("web/adr/0002-b.md", [])


def test_a_folder_that_only_shares_a_usual_name_does_not_start_a_second_series(repo):
    repo.write("rfd/main.py", "")
    repo.write("docs/architecture/adr/0001-a.md", adr(1, "A"))
    assert rfds(repo).new("B").path == "docs/architecture/adr/0002-b.md"


def test_log4brains_names_its_folder_and_its_documents_take_no_number(repo):
    repo.write(".log4brains.yml", "---\r\nproject:\r\n  adrFolder: ./notes/why # here\r\n")
    made = rfds(repo).new("Use queues")
    assert (made.number, made.date) == ("20261201-use-queues", "2026-12-01")
    assert made.path == "notes/why/20261201-use-queues.md"
    assert "already" in refusal(repo, rfds(repo).new, "Use queues")
    assert "no number" in refusal(repo, rfds(repo).new, "Other", reserve=True)
    assert "did you mean" in refusal(repo, rfds(repo).show, "20261201-use-queue")
    assert rfds(repo).retitle(made.label, "Use streams").path == made.path
    card = dibs.open(repo).add("Build it", body=f"As {made.label} says.")
    assert [mention.id for mention in rfds(repo).show(made.path).cited_by] == [card.id]
    assert dibs.open(repo).promote(card.id).rfd.number == "20261201-build-it"
    assert [ticket.id for ticket in rfds(repo).show("20261201-build-it").tickets] == [card.id]
    assert dibs.open(repo).promote(card.id).rfd.number == "20261201-build-it"
    assert dibs.open(repo).check().problems == ()
    assert rfds(repo).delete(made.number) == made.number
    repo.write(".log4brains.yml", "project: [\n")
    assert ".log4brains.yml" in refusal(repo, rfds(repo).list)


def test_drafts_are_listed_as_drafts_and_take_no_number(folder):
    folder.write("docs/rfd/001-a.md", "# RFD 001: A\n\n- **Status**: Accepted\n")
    folder.write("docs/rfd/drafts/D07-b.md", "# RFD D07: B\n\n- **Extends**: [RFD 001]\n")
    folder.write("docs/rfd/drafts/200-c.md", "# C\n\nStatus: Proposed\n")
    folder.write("docs/rfd/drafts/README.md", "# About drafts\n")
    assert folder.dibs("rfd", "list", "--state", "draft").stdout == (
        "200-c\tProposed, draft\tC\nD07-b\tDraft\tB\n"
    )
    assert rfds(folder).show("RFD D07").links == (("extends", "001"),)
    assert (rfds(folder).new("D").number, codes(folder)) == ("002", [])


def test_what_stands_beside_a_document_is_no_second_one(folder):
    for name in ("0007-a.md", "0007-a/README.md", "0007_notes.md", "2024/README.md", "404.md"):
        folder.write(f"doc/adr/{name}", "# A\n")
    assert (paths(folder), codes(folder)) == (["doc/adr/0007-a.md"], ["bad-number"])


def test_a_sites_folders_are_read_without_their_register_but_get_no_new_number(folder):
    folder.write("rfd/1000-a/README.md", readme(1000, "A"))
    assert (paths(folder), warnings(folder)) == (["rfd/1000-a/README.md"], ["missing-row"])
    assert "no register" in refusal(folder, rfds(folder).new, "B")


NAMES = ["ADR{:03}-{}.md", "adr-{:03}-{}.md", "{:04}_{}.md", "{:04}-{}/README.md"]


@pytest.mark.parametrize("name", NAMES)
def test_a_clash_is_found_and_mended_under_every_form_of_name(repo, name):
    def path(number, slug):
        return f"docs/ADR/{name.format(number, slug)}"

    repo.write(path(1, "a"), "# ADR 1: A\n")
    repo.commit()
    clone = repo.clone("clone")
    rfds(repo).new("Theirs")
    repo.commit()
    clone.git("switch", "--quiet", "-c", "work")
    rfds(clone).new("Ours")
    clone.write("NOTES.md", f"See ADR 2, in [it]({path(2, 'ours')}).\n")
    clone.commit()
    clone.git("fetch", "--quiet")
    assert "ADR 0" in clone.dibs("check", "--base", "origin/main", code=1).stdout
    clone.dibs("refresh", "--base", "origin/main")
    assert clone.read(path(3, "ours")).startswith("# ADR 3: Ours\n")
    assert clone.read("NOTES.md") == f"See ADR 3, in [it]({path(3, 'ours')}).\n"


def test_a_clash_of_folders_that_have_only_a_number_is_mended(repo):
    repo.write("rfd/0001/README.md", "---\nstate: draft\n---\n\n# RFD 1 Use queues\n")
    repo.commit()
    clone = repo.clone("clone")
    rfds(repo).new("Theirs", body="Their reasons.")
    repo.commit()
    clone.git("switch", "--quiet", "-c", "work")
    rfds(clone).new("Ours", body="Our reasons.")
    clone.write("rfd/0002/plot.txt", "ours\n")
    clone.write("NOTES.md", "RFD 2 is [here](rfd/0002/README.md); 0002 and bin/0002/ are not.\n")
    clone.commit()
    clone.git("fetch", "--quiet")
    clone.dibs("refresh", "--base", "origin/main")
    clone.commit()
    clone.git("merge", "--quiet", "--no-edit", "origin/main")
    assert [rfd.title for rfd in rfds(clone).list()] == ["Use queues", "Theirs", "Ours"]
    assert clone.read("rfd/0003/plot.txt") == "ours\n"
    assert clone.read("NOTES.md") == (
        "RFD 3 is [here](rfd/0003/README.md); 0002 and bin/0002/ are not.\n"
    )


@pytest.mark.parametrize("name", ["ADR{:03}-{}.md", "{:04}/README.md"])
def test_a_number_on_another_branch_is_taken_and_the_driver_is_given_the_form(repo, name):
    repo.write(f"adr/{name.format(1, 'a')}", adr(1, "A"))
    repo.commit()
    repo.git("switch", "--quiet", "-c", "other")
    repo.write(f"adr/{name.format(5, 'b')}", adr(5, "B"))
    repo.commit()
    repo.git("switch", "--quiet", "main")
    made = rfds(repo).new("C")
    assert made.path == f"adr/{name.format(6, 'c')}"
    repo.dibs("init")
    assert repo.git("check-attr", "merge", made.path).endswith("dibs")


@pytest.mark.parametrize("name", ["ADR{:03}-{}.md", "{:04}/README.md", "{:04}-{}/README.md"])
def test_every_form_of_name_can_be_adopted(repo, name):
    first, second = (f"docs/adr/{name.format(n, slug)}" for n, slug in ((1, "a"), (2, "b")))
    up = "../" * first.count("/")
    repo.write(first, adr(1, "A", body=f"See ADR 2 and [the notes]({up}NOTES.md)."))
    repo.write(second, adr(2, "B"))
    repo.write("docs/adr/2024-01-05-minutes.md", "# Minutes\n")
    repo.write("NOTES.md", f"[B]({second})\n")
    assert "minutes.md" in rfds(repo).adopt(site=1, name="acme", pen=32473).notes[-1]
    assert paths(repo) == ["rfd/1001-a/README.md", "rfd/1002-b/README.md"]
    assert "See RFD 1002 and [the notes](../../NOTES.md)." in repo.read("rfd/1001-a/README.md")
    assert (repo.read("NOTES.md"), codes(repo)) == ("[B](rfd/1002-b/README.md)\n", [])


@pytest.mark.parametrize("name", ["0007-a.adoc", "ACME-ADR-Api-0007-a.md"])
def test_no_second_series_starts_beside_documents_that_cannot_be_listed(repo, name):
    repo.write(f"docs/architecture/adr/{name}", "A\n")
    assert warnings(repo) == ["bad-number"]
    assert rfds(repo).new("B").path == "docs/architecture/adr/0008-b.md"


def test_no_second_series_starts_beside_documents_that_are_sorted_by_state(repo):
    repo.write("rfcs/accepted/0002-a.md", "# A\n")
    repo.write("rfcs/implemented/0001-b.md", "# B\n")
    assert (rfds(repo).list()[0].label, warnings(repo)) == ("RFC 0002", ["several-folders"])
    assert "rfcs/implemented" in refusal(repo, rfds(repo).new, "C")


@pytest.mark.parametrize(
    "name",
    ["archive/0005-b.md", "Superseded/5-b.md", "drafts/0005-b.md", "0005-b.mdx", "DR-005-b.md"],
)
def test_a_number_that_is_not_listed_is_not_given_again(folder, name):
    folder.write("docs/adr/0001-a.md", adr(1, "A") + "\nSee ADR 5.\n")
    for other in (name, "drafts/404-pages.md", "9999-template.md"):
        folder.write(f"docs/adr/{other}", "# B\n")
    assert rfds(folder).new("C").path == "docs/adr/0006-c.md"
    assert "unknown-rfd" not in codes(folder)


@pytest.mark.parametrize("where", ["active-rfcs", "docs/03-adr", ".github/adr"])
def test_no_second_series_starts_beside_a_place_with_a_nearly_usual_name(folder, where):
    folder.write(f"{where}/0001-a.md", adr(1, "A"))
    assert rfds(folder).new("B").path == f"{where}/0002-b.md"
