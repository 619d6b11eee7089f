"""Searching, linking, the index, the graph, and what `check` says of a plain folder."""

import sys

import pytest

import dibs
from tests.support.rfds import adr, codes, problems, readme, refusal, rfds, start_site, write_site


@pytest.fixture
def adrs(repo):
    repo.write("doc/adr/0001-poll.md", adr(1, "Poll", body="The Straße is\nlong. Use ask\\_user."))
    repo.write("doc/adr/0002-push.md", adr(2, "Push | pull", "Proposed", "A LONG wait."))
    return repo


def numbers(found):
    return [rfd.number for rfd in found]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("long", ["0001", "0002"]),
        (["wait", "Long"], ["0002"]),
        ("STRASSE long", ["0001"]),
        ("ask_user", ["0001"]),
        ("0002-push", ["0002"]),
        ("wait straße", []),
        (".*", []),
    ],
)
def test_a_search_finds_the_documents_that_have_all_the_words(adrs, words, found):
    assert numbers(rfds(adrs).search(words)) == found


def test_a_search_reads_every_file_gives_a_passage_and_names_what_it_cannot_read(folder):
    start_site(folder, "Retry", "Other")
    folder.write("rfd/1000-retry/DETAILS.md", "# Jitter\n\n" + "word " * 400 + "adds jitter.\n")
    folder.write("rfd/1001-other/notes.md", b"jitter \xff")
    found = rfds(folder).search("jitter retry")
    assert (numbers(found), found[0].passage) == (["1000"], "…" + "word " * 6 + "adds jitter.")
    assert [problem.path for problem in found.problems] == ["rfd/1001-other/notes.md"]
    refusal(folder, rfds(folder).search, " ")


def test_a_state_narrows_a_list_and_a_search_and_a_mistyped_one_is_named(adrs):
    site = rfds(adrs)
    assert numbers(site.list(state="accepted,Proposed")) == ["0001", "0002"]
    assert numbers(site.search("long", state=["PROPOSED"])) == ["0002"]
    assert (site.list(state="rejected"), site.list(state="rejected").problems) == ([], [])
    assert site.list(state="acepted").problems[0].hint == "did you mean accepted?"


def test_a_search_for_cards_says_when_documents_match_too(adrs):
    said = adrs.dibs("search", "long", "wait", "--json")
    assert said.stdout == "[]\n"
    assert "ADRs match too" in said.stderr
    assert "dibs rfd search long wait" in said.stderr
    assert adrs.dibs("search", "nowhere").stderr == ""


def test_a_search_for_cards_loads_no_reader_where_there_are_no_documents(repo):
    dibs.open(repo).add("Poll")
    loaded = repo.dibs("search", "poll", env={"PYTHONVERBOSE": "1"}).stderr
    assert "import 'dibs.rfds.places'" in loaded
    assert "import 'dibs.rfds.layout'" not in loaded


def test_a_link_is_written_at_both_ends_and_only_once(adrs):
    site = rfds(adrs)
    assert site.link(2, "Amends", "ADR-1").links == (("amends", "0001"),)
    assert "Proposed\n\nAmends [1. Poll](0001-poll.md)\n\n##" in adrs.read("doc/adr/0002-push.md")
    assert "\nAmended by [2. Push | pull](0002-push.md)\n" in adrs.read("doc/adr/0001-poll.md")
    before = adrs.snapshot()
    site.link(1, "amended by", 2)
    assert adrs.snapshot() == before
    assert "did you mean amends" in refusal(adrs, site.link, 2, "ammends", 1)
    assert "itself" in refusal(adrs, site.link, 2, "amends", "0002")
    assert "no ADR 9" in refusal(adrs, site.link, 2, "amends", 9)


def test_two_documents_cannot_supersede_each_other(adrs):
    rfds(adrs).link(2, "supersedes", 1)
    for wrong in ((1, "supersedes", 2), (2, "superseded-by", 1)):
        assert "ADR 0002 supersedes ADR 0001 already" in refusal(adrs, rfds(adrs).link, *wrong)


def test_a_retitle_reaches_the_text_of_a_link_by_reference(adrs):
    text = "[{0}][P], [1. {0}][p], [Poll][other]\n\n[p]: doc/adr/0001-{1}.md\n"
    adrs.write("NOTES.md", text.format("Poll", "poll"))
    rfds(adrs).retitle(1, "Ask")
    assert adrs.read("NOTES.md") == text.format("Ask", "ask")


def test_a_link_joins_the_field_or_the_key_that_is_there(folder):
    head = "# RFD 00{}: T\n\n- **Status**: {}\n"
    folder.write("rfd/001-a.md", head.format(1, "Accepted") + "- **Extended by**: [RFD 002]\n")
    folder.write("rfd/002-b.md", head.format(2, "Superseded") + "- **Superseded by**: [RFD 003]\n")
    folder.write("rfd/003-c.md", "---\nstatus: draft\nextends:\nsupersedes:\n  - 2\n---\n# C\n")
    rfds(folder).link(3, "extends", 1)
    rfds(folder).link(3, "supersedes", 1)
    assert folder.read("rfd/001-a.md") == head.format(1, "Superseded") + (
        "- **Superseded by**: [RFD 003](003-c.md)\n"
        "- **Extended by**: [RFD 002], [RFD 003](003-c.md)\n"
    )
    assert "extends: RFD 001\nsupersedes:\n  - 2\n  - RFD 001\n" in folder.read("rfd/003-c.md")


def test_a_link_keeps_a_full_readme_within_its_limit(folder):
    write_site(folder, {1000: "a", 1001: "b"})
    folder.write("rfd/1000-a/README.md", readme(1000, "a", "line\n" * 35 + "end"))
    assert rfds(folder).link(1000, "required-by", 1001).links == (("required-by", "1001"),)
    assert "\n**Requires:** RFD 1000\n" in folder.read("rfd/1001-b/README.md")
    assert codes(folder) == []


TABLE = (
    "| ADR | Title | State |\n| --- | --- | --- |\n"
    "| 0001 | [Poll](doc/adr/0001-poll.md) | Accepted |\n"
    "| 0002 | [Push \\| pull](doc/adr/0002-push.md) | Proposed |\n"
)


def test_an_index_is_kept_between_its_markers_and_check_says_when_it_is_stale(adrs):
    site, example = rfds(adrs), "# Ours\n\n```\n<!-- dibs rfd index -->\n```\n"
    assert site.index() == TABLE.replace("doc/adr/", "")
    adrs.write("README.md", example.replace("\n", "\r\n"))
    site.index(write="README.md")
    written = f"{example}\n<!-- dibs rfd index -->\n\n{TABLE}\n<!-- /dibs rfd index -->\n"
    assert adrs.read("README.md") == written.replace("\n", "\r\n")
    adrs.write("README.md", written.replace("| --- |", "| ------ |") + "After.\n")
    site.retitle(2, "Push | all")
    assert codes(adrs) == []
    site.state(2, "Rejected")
    (stale,) = problems(adrs)
    assert (stale.code, stale.path, stale.line) == ("stale-index", "README.md", 7)
    site.index(write="README.md")
    assert adrs.read("README.md").endswith("Rejected |\n\n<!-- /dibs rfd index -->\nAfter.\n")
    assert codes(adrs) == []


def test_an_index_is_not_written_where_text_could_be_lost_or_a_row_missing(adrs):
    adrs.write("README.md", "<!-- dibs rfd index -->\nOurs.\n")
    assert "one pair" in refusal(adrs, rfds(adrs).index, write="README.md")
    assert "outside" in refusal(adrs, rfds(adrs).index, write="../index.md")
    refusal(adrs, rfds(adrs).index, write="doc")
    adrs.write("doc/adr/0003-c.md", b"\xff")
    assert "0003-c.md" in refusal(adrs, rfds(adrs).index, write="INDEX.md")


def test_the_graph_has_one_arrow_for_a_relation_whichever_ends_state_it(adrs):
    rfds(adrs).link(2, "supersedes", 1)
    adrs.write("doc/adr/0003-c.md", adr(3, "C", "Accepted\n\nRequired by ADR 2 and ADR 9"))
    graph = rfds(adrs).graph()
    assert graph.edges == (("0002", "0001", "supersedes"), ("0002", "0003", "requires"))
    assert 'n2 -->|"supersedes"| n1' in graph.to_mermaid()
    assert "class n1 faint" in graph.to_mermaid()
    assert adrs.dibs("rfd", "graph", "--format", "dot").stdout == graph.to_dot()


def test_a_markdown_link_is_a_citation(folder):
    folder.write("rfd/0001/README.md", "# RFD 1 A\n")
    folder.write("rfd/0002/README.md", "# RFD 2 B\n\nSee [the first](../0001/).\n")
    folder.write("rfd/0003/README.md", "# RFD 3 C\n\nIt costs 0001, [or less](../0002).\n")
    assert [mention.id for mention in rfds(folder).show(1).cited_by] == ["RFD 0002"]


@pytest.mark.parametrize(
    ("status", "body", "found"),
    [
        ("Accepted", "[a](0009-gone.md) ![b](img/b.png)", ["broken-link"] * 2),
        ("Accepted", "As ADRs 1 and 9 say.", ["unknown-rfd"]),
        ("Accepted\n\nAmends: 9", "", ["unknown-rfd"]),
        ("Accepted\n\nAmends [1. Poll](0001-poll.md)", "", ["one-sided-relation"]),
        ("Acepted", "", ["misspelt-state"]),
        ("Inactive", "RFC 2119, RFD 1015, `ADR 9`, <!-- ADR 9 [a](b) -->", []),
        ("Parked", "[ADR 9](https://example.org) [a](#b) [c](0001-poll.html) [d](/e) [f](.)", []),
    ],
)
def test_check_warns_of_what_names_nothing_is_one_sided_or_is_misspelt(adrs, status, body, found):
    adrs.write("doc/adr/0003-c.md", adr(3, "C", status, body))
    reported = problems(adrs)
    assert [problem.code for problem in reported] == found
    assert all(
        p.severity == "warning" and p.path == "doc/adr/0003-c.md" and p.line for p in reported
    )


def test_the_hints_of_check_mend_what_it_found(adrs):
    adrs.write("doc/adr/0003-c.md", adr(3, "C", "Acepted\n\nSupersedes ADR 1"))
    for problem in problems(adrs):
        adrs.dibs(*problem.hint.partition(": dibs ")[2].split())
    assert [rfd.state for rfd in rfds(adrs).list()] == ["Superseded", "Proposed", "Accepted"]
    assert codes(adrs) == []


def test_an_adr_is_called_an_adr(adrs):
    made = adrs.json("rfd", "new", "Both", "--supersedes", "1", "--supersedes", "2")
    assert (made["label"], len(made["links"])) == ("ADR 0003", 2)
    assert adrs.dibs("rfd", "list").stdout.count("Superseded") == 2
    shown = adrs.dibs("rfd", "show", "1").stdout
    assert shown.startswith("ADR 0001 Poll\n")
    assert "Superseded by: ADR 0003\nCited by: ADR 0003 Both\n" in shown
    card = dibs.open(adrs).add("Big", implements="ADR 9")
    assert dibs.open(adrs).promote(card.id).ticket.details["promoted_to"] == "ADR 0004"
    assert [p.message for p in dibs.open(adrs).check().problems] == [
        "cites ADR 9, and there is none"
    ]


def test_edit_opens_the_document_even_if_it_cannot_be_read(adrs):
    adrs.write("doc/adr/0001-poll.md", "<<<<<<< a\n=======\n>>>>>>> b\n")
    editor = adrs.write("editor.py", "import sys\nopen(sys.argv[1], 'w').write('# Mended\\n')\n")
    assert "doc/adr/0001-poll.md" in adrs.refused("rfd", "edit", "1", code=2)
    edited = adrs.json("rfd", "edit", "1", env={"EDITOR": f'"{sys.executable}" "{editor}"'})
    assert edited["title"] == "Mended"


def test_an_index_is_judged_only_against_the_folder_of_its_own_settings(adrs):
    adrs.write("part/dibs.toml", "[rfds]\n")
    adrs.write("part/doc/adr/0001-other.md", adr(1, "Other"))
    part = adrs.path / "part"
    for place in (adrs, part):
        rfds(place).index(write="README.md")
    assert (codes(adrs), codes(part)) == ([], [])
    rfds(part).state(1, "Rejected")
    assert (codes(adrs), codes(part)) == ([], ["stale-index"])
