import pytest

from tests.support.rfds import adr, codes, refusal, rfds

JP = "# RFD 041: Old\n\n- **Status**: Implemented\n- **Authors**: Bo\n- **Date**: 2026-01-05\n"
MADR = '---\nstatus: "accepted"\ndate: 2026-01-05\n---\n\n# Old\n\n## Context\n\nWhy.\n'
MADR_2 = "# Old\n\n* Status: accepted\n* Date: 2026-01-05\n\n## Context\n\nWhy.\n"
STYLES = {
    "doc/adr/0002-old.md": (
        adr(2, "Old"),
        "# 3. New\n\nDate: 2026-12-01\n\n## Status\n\nProposed\n",
    ),
    "docs/rfd/041-old.md": (
        JP,
        "# RFD 042: New\n\n- **Status**: Draft\n- **Authors**: Ada\n- **Date**: 2026-12-01\n",
    ),
    "docs/decisions/0009-old.md": (MADR, "---\nstatus: proposed\ndate: 2026-12-01\n---\n\n# New\n"),
    "docs/adr/9-old.md": (MADR_2, "# New\n\n* Status: proposed\n* Date: 2026-12-01\n"),
}


@pytest.mark.parametrize("path", STYLES)
def test_a_new_document_follows_the_folders_style(folder, path):
    old, opening = STYLES[path]
    folder.write(path, old)
    digits = path.rpartition("/")[2].partition("-")[0]
    made = rfds(folder).new("New")
    number = str(int(digits) + 1).zfill(len(digits))
    assert (made.number, made.oid, made.path) == (
        number,
        None,
        path.replace(f"{digits}-old", f"{number}-new"),
    )
    assert folder.read(made.path).startswith(opening)
    assert rfds(folder).list()[-1] == made
    assert codes(folder) == []


@pytest.mark.parametrize("path", STYLES)
def test_superseding_marks_the_old_one_which_stays_crlf(folder, path):
    old = STYLES[path][0].replace("\n", "\r\n")
    folder.write(path, old)
    site = rfds(folder)
    made = site.new('New [or "not"]', supersedes=site.list()[0].number)
    lines = zip(old.split("\r\n"), folder.read(path).split("\r\n"), strict=True)
    (changed,) = [after for before, after in lines if before != after]
    assert made.number in changed
    assert site.list()[0].state.lower() == "superseded"
    assert [mention.path for mention in site.show(site.list()[0].number).cited_by] == [made.path]
    assert "\n" not in folder.read(made.path).replace("\r\n", "")


@pytest.mark.parametrize(
    ("name", "template", "made"),
    [
        (
            "doc/adr/templates/template.md",
            "# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n## Ours\n",
            "# 1. DATE & \\1\n\nDate: 2026-12-01\n\n## Status\n\nProposed\n\n## Ours\n",
        ),
        (
            "docs/rfd/000-design-template.md",
            "<!-- Hints -->\n\n# RFD NNN: TITLE\n\n- **Status**: Draft\n- **Authors**: AUTHOR\n",
            "<!-- Hints -->\n\n# RFD 001: DATE & \\1\n\n- **Status**: Draft\n- **Authors**: Ada\n",
        ),
        (
            "docs/decisions/adr-template.md",
            '---\nstatus: "{open | closed}"\ndate: {YYYY-MM-DD of today}\n---\n# {a title}\n',
            '---\nstatus: "proposed"\ndate: 2026-12-01\n---\n# DATE & \\1\n',
        ),
    ],
)
def test_a_template_is_filled_in_and_takes_no_number(folder, name, template, made):
    folder.write(name, template)
    assert folder.read(rfds(folder).new("DATE & \\1").path) == made
    assert len(rfds(folder).list()) == 1


@pytest.mark.parametrize("path", STYLES)
@pytest.mark.parametrize(
    "title", ["12 factors", "3. Try again", "RFD 7: again", "Status: done", "no"]
)
def test_a_title_that_looks_like_a_number_or_a_field_is_kept(folder, path, title):
    folder.write(path, STYLES[path][0])
    made = rfds(folder).new(title)
    assert title in folder.read(made.path)
    assert rfds(folder).list()[-1] == made
    assert made.state.lower() in ("draft", "proposed")


def test_dates_subfolders_and_other_files_take_no_number(folder):
    folder.write(".adr-dir", "notes/decisions\r\n")
    for name in (
        "0007-a.md",
        "2026-03-04-b.md",
        "0100-drafts/0200-c.md",
        "0300-d.png",
        "README.md",
    ):
        folder.write(f"notes/decisions/{name}", "# Title\n")
    assert rfds(folder).new("E").path == "notes/decisions/0008-e.md"


def test_with_nothing_set_up_the_first_rfd_makes_its_folder(repo):
    assert rfds(repo).list() == []
    assert rfds(repo).new("First").path == "docs/rfd/001-first.md"
    assert rfds(repo).new("Second").state == "prediscussion"


def test_a_retitle_leaves_another_folders_file_of_that_name_alone(repo):
    for where in ("doc/adr", "lib/adr"):
        repo.write(f"{where}/0001-a.md", adr(1, "A"))
        repo.write(f"{where}/README.md", "[A](0001-a.md) https://example.org/0001-a.md\n")
    rfds(repo).retitle(1, "B")
    assert repo.read("doc/adr/0001-b.md") == adr(1, "B")
    assert repo.read("doc/adr/README.md") == "[B](0001-b.md) https://example.org/0001-a.md\n"
    assert "0001-b" not in repo.read("lib/adr/README.md")


def test_any_word_is_a_state_and_a_deleted_number_stays_used(repo):
    repo.write("docs/decisions/0001-a.md", MADR)
    assert rfds(repo).state(1, "on hold").state == "on hold"
    assert repo.read("docs/decisions/0001-a.md") == MADR.replace("accepted", "on hold")
    rfds(repo).delete(1)
    assert rfds(repo).new("B").path == "docs/decisions/0002-b.md"
    assert "need a register" in refusal(repo, rfds(repo).new, "C", details=True)


@pytest.mark.parametrize(
    "head",
    [
        "| Status | Date | Author |\n|---|---|---|\n| %s | 2026 | Bo |\n",
        "## Status\n\n~~Proposed~~ %s\n",
        "## Status\n\n2026-03-04: _%s_\n",
        "## Status: %s\n",
        "Status\n------\n\n%s\n",
        "## Status\n\nSupersedes [1. A](0001-a.md)\n\nAmended by [3. C](0003-c.md)\n\n%s\n",
    ],
)
def test_a_state_is_found_and_changed_among_what_stands_around_it(folder, head):
    path = "doc/adr/0002-b.md"
    folder.write(path, "# B\n\n" + head % "Accepted")
    assert rfds(folder).list()[0].state == "Accepted"
    assert rfds(folder).state(2, "Rejected").state == "Rejected"
    assert folder.read(path) == "# B\n\n" + head % "Rejected"
    made = rfds(folder).new("C", supersedes=2)
    assert [rfd.state for rfd in rfds(folder).list()] == ["Superseded", "Proposed"]
    assert "0002-b.md" in folder.read(made.path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# A\n\n## Status\n\nAccepted by Bo\n", "\nRejected (was: Accepted by Bo)\n"),
        ("---\nstatus: accepted, for now\n---\n# A\n", "status: Rejected, for now\n"),
        ("# A\n\n## Status\n\nrejected by Bo\n", "\nRejected by Bo\n"),
    ],
)
def test_a_new_state_loses_nothing_that_was_said_of_the_old(folder, old, new):
    folder.write("doc/adr/0001-a.md", old)
    assert rfds(folder).state(1, "Rejected").state == "Rejected"
    assert new in folder.read("doc/adr/0001-a.md")


@pytest.mark.parametrize("choices", ["[open | done | see [ADR-5](5.md)] <!-- a -->", "open | done"])
def test_a_templates_choice_of_states_becomes_one_state(folder, choices):
    folder.write("docs/adr/template.md", f"# [title]\n\n* Status: {choices}\n")
    assert folder.read(rfds(folder).new("A").path) == "# A\n\n* Status: proposed\n"


@pytest.mark.parametrize("name", ["0007-a.rst", "ADR-007-a.adoc", "0007/figure.png"])
def test_a_number_under_a_name_that_is_not_listed_is_named_and_stays_taken(repo, name):
    for other in (name, "2026_review.md", "adr-2026-03-04-notes.md", "0900_figure.png"):
        repo.write(f"doc/adr/{other}", "# A\n")
    (problem,) = rfds(repo).list().problems
    assert (problem.path, codes(repo)) == (f"doc/adr/{name.partition('/')[0]}", ["bad-number"])
    assert rfds(repo).new("B").number == "0008"
    assert "left out" in refusal(repo, rfds(repo).adopt, site=1, name="acme", pen=32473)


def test_a_retitle_follows_a_link_that_is_percent_encoded(repo):
    repo.write("doc/adr/0001-größe x.md", adr(1, "A"))
    repo.write("README.md", "[A](doc/adr/0001-gr%C3%B6%C3%9Fe%20x.md)\n")
    rfds(repo).retitle(1, "B")
    assert repo.read("README.md") == "[B](doc/adr/0001-b.md)\n"


@pytest.mark.parametrize(
    "text",
    [
        "- Start Date: 2024-01-01\n\n## Summary\n\nQueues.\n\n# Drawbacks\n\nMore parts.\n",
        "# Summary\n\nCache.\n\n# Motivation\n\nSpeed.\n",
        "# 1. Introduction\n\nWhy.\n",
    ],
)
def test_a_sections_heading_is_not_the_title_and_is_never_overwritten(folder, text):
    folder.write("doc/adr/0005-use-queues.md", text)
    assert rfds(folder).list()[0].title == "use-queues"
    made = rfds(folder).retitle(5, "Queue it")
    assert (made.title, folder.read(made.path)) == ("Queue it", f"# Queue it\n\n{text}")
    assert rfds(folder).state(5, "Accepted").state == "Accepted"


HISTORY = "# D\n\n## Status\n\nProposed 2024-01-01\nAccepted 2024-02-01\n"


@pytest.mark.parametrize(
    ("text", "state", "after"),
    [
        ("# A\n\n**Date**: 2024-01-01 | **Status**: Accepted\n", "Accepted", None),
        ("# A\n\nDate: 2024-01-01 · Status: Accepted · By: Bo\n", "Accepted", None),
        ("# A\n\n**Status:** Accepted **Date:** 2024-01-01\n", "Accepted", None),
        ("# A\n\n**Status**:\nAccepted\n", "Accepted", None),
        ("# A\n\n## Status\n\n**Status:** Accepted\n", "Accepted", None),
        ("---\nstage: accepted\n---\n# B\n", "accepted", None),
        ("---\nstage: 2\n---\n# B\n\n## Status\n\nAccepted\n", "Accepted", None),
        (
            "# C\n\n**Status**: Superseded by\nADR-002\n",
            "Superseded",
            "# C\n\n**Status**: Rejected (was: Superseded by\nADR-002)\n",
        ),
        (HISTORY, "Accepted", HISTORY + "Rejected 2026-12-01\n"),
        (
            "# D\n\n## Status\n\n* **Accepted** on 2024-02-01, by all\n* Draft on 2024-01-01\n",
            "Accepted",
            "# D\n\n## Status\n\n* **Rejected** on 2026-12-01\n"
            "* **Accepted** on 2024-02-01, by all\n* Draft on 2024-01-01\n",
        ),
        ("# A\n\n2024-01-01 | Status: Accepted  Author: Bo\n", "Accepted", None),
        *(
            (f"# D\n\n{lines}", "Accepted", f"# D\n\n{lines}{added}\n")
            for lines, added in {
                "## Status\n\nDraft Jan 5, 2024\nAccepted Feb 1, 2024\n": "Rejected 2026-12-01",
                "- Status:\n  - 2024-01-01 Draft\n  - 2024-02-01 Accepted\n": (
                    "  - 2026-12-01 Rejected"
                ),
                "## Status\n\n| Date | Status | By |\n|-|-|-|\n| 2024-01-01 | Accepted | Bo |\n": (
                    "| 2026-12-01 | Rejected | |"
                ),
            }.items()
        ),
        ("# D\n\n## Status\n\nAccepted 2024-01-01\n\nUpdated 2024-05-01\n", "Accepted", None),
        (
            "---\nstatus: accepted\n---\n# E\n\nStatus: Accepted\n",
            "Accepted",
            "---\nstatus: rejected\n---\n# E\n\nStatus: Rejected\n",
        ),
    ],
)
def test_a_state_is_read_and_changed_as_people_write_it(folder, text, state, after):
    folder.write("doc/adr/0001-a.md", text)
    assert rfds(folder).list()[0].state == state
    assert rfds(folder).state(1, "Rejected").state == "Rejected"
    assert folder.read("doc/adr/0001-a.md") == (after or text.replace(state, "Rejected"))


@pytest.mark.parametrize(
    ("template", "made"),
    [
        ("# 0. Keep records\n\n## Status\n\nImplemented\n", "# 1. A\n\n## Status\n\nProposed\n"),
        ("# T\n\nDate: 2016-02-12\n", "# A\n\nDate: 2026-12-01\n\nStatus: Proposed\n"),
        ("# ADR {ADR-NUMBER}: {TITLE}\n\nStatus: WIP\n", "# ADR 0001: A\n\nStatus: WIP\n"),
        ("# T\n\nStatus: draft / accepted\n", "# A\n\nStatus: proposed\n"),
    ],
)
def test_a_new_document_starts_as_proposed_whatever_its_template_says(folder, template, made):
    folder.write("doc/adr/0000-adr-template.md", template)
    assert folder.read(rfds(folder).new("A").path) == made


def test_the_general_template_is_used_unless_another_is_named(folder):
    names = ("adr-security-template.md", "adr-template-bare.md", "adr-template.md")
    for name in (*names, "templates/guide.md"):
        folder.write(f"doc/adr/{name}", f"# TITLE\n\nFrom {name}\n")
    site = rfds(folder)
    chosen = {None: names[2], "Security": names[0], "bare": names[1], names[1]: names[1]}
    for name, file in {**chosen, "guide": "templates/guide.md"}.items():
        assert f"From {file}\n" in folder.read(site.new("A", template=name).path)
    assert "security, bare" in refusal(folder, site.new, "A", template="other")


def test_a_retitle_changes_the_text_of_links_only_where_it_was_the_title(repo):
    repo.write("doc/adr/0001-poll.md", adr(1, "Poll"))
    labels = ("Poll", "1. Poll", "ADR-0001: Poll", "why we Poll")
    repo.write("README.md", "".join(f"[{label}](doc/adr/0001-poll.md#x)\n" for label in labels))
    repo.write("doc/adr/README.md", "[Poll](https://example.org/0001-poll.md)\n")
    rfds(repo).retitle(1, "Push [all]")
    new = "Push \\[all\\]"
    labels = (new, f"1. {new}", f"ADR-0001: {new}", "why we Poll")
    assert repo.read("README.md") == "".join(f"[{x}](doc/adr/0001-push-all.md#x)\n" for x in labels)
    assert repo.read("doc/adr/README.md") == "[Poll](https://example.org/0001-poll.md)\n"


def test_front_matter_has_the_title_where_each_section_has_a_top_heading(folder):
    text = "---\ntitle: %s\n---\n# Checklist\n\n# Rollout\n"
    folder.write("doc/adr/0001-a.md", text % "Real")
    assert rfds(folder).list()[0].title == "Real"
    assert folder.read(rfds(folder).retitle(1, "Other").path) == text % "Other"
